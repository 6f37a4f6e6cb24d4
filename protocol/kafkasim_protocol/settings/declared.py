"""Reads the declarations in a config dataclass.

A setting is one field: `name: Annotated[type, parser] = default`.
"""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any, get_args

from kafkasim_protocol.settings.names import Kind, is_real, why_unknown
from kafkasim_protocol.settings.values import ConfigError, Parser, as_strings, quote


def attribute(name: str) -> str:
    return name.replace(".", "_")


@cache
def parsers(config_class: type) -> dict[str, Parser]:
    """The parser of each setting that the class models, by Kafka's name."""
    return {f.name.replace("_", "."): get_args(f.type)[1] for f in fields(config_class)}


def parse_given(kind: Kind, config_class: type, values: Mapping[str, object]) -> dict[str, Any]:
    """Parse the modelled settings among `values` into the class's keyword arguments."""
    modelled = parsers(config_class)
    given = {}
    for name, value in values.items():
        if name in modelled:
            text = as_strings({name: value})[name]
            try:
                given[attribute(name)] = modelled[name](text)
            except ValueError as error:
                raise ConfigError(name, f"{error} (got {quote(text)})") from None
        elif not is_real(kind, name):
            raise ConfigError(name, why_unknown(name, kind))
    return given


def require_at_most(config: object, low: str, high: str, values: Mapping[str, object]) -> None:
    """Check that setting `low` does not exceed `high`, blaming one that the user gave."""
    small, large = getattr(config, attribute(low)), getattr(config, attribute(high))
    if small <= large:
        return
    if low in values:
        raise ConfigError(low, f"must not exceed {high}, which is {large} (got {small})")
    raise ConfigError(high, f"must be at least {low}, which is {small} (got {large})")
