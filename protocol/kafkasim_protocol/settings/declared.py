"""Reads the declarations in a config dataclass.

A setting is one field: `name: Annotated[type, parser] = default`.
"""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any, get_args

from .names import Kind, is_real, why_unknown
from .values import ConfigError, Parser, as_strings, quote

# Each modelled topic setting, and the broker setting that gives its default.
TOPIC_SYNONYMS = {
    "min.insync.replicas": "min.insync.replicas",
    "unclean.leader.election.enable": "unclean.leader.election.enable",
    "retention.ms": "log.retention.ms",
    "retention.bytes": "log.retention.bytes",
    "segment.bytes": "log.segment.bytes",
    "segment.ms": "log.roll.ms",
    "cleanup.policy": "log.cleanup.policy",
    "delete.retention.ms": "log.cleaner.delete.retention.ms",
    "min.cleanable.dirty.ratio": "log.cleaner.min.cleanable.ratio",
    "min.compaction.lag.ms": "log.cleaner.min.compaction.lag.ms",
    "max.compaction.lag.ms": "log.cleaner.max.compaction.lag.ms",
    "max.message.bytes": "message.max.bytes",
    "flush.messages": "log.flush.interval.messages",
    "flush.ms": "log.flush.interval.ms",
    "message.timestamp.after.max.ms": "log.message.timestamp.after.max.ms",
}
_SYNONYMS = {
    "broker": TOPIC_SYNONYMS,
    "topic": {broker: topic for topic, broker in TOPIC_SYNONYMS.items()},
}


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
            raise ConfigError(name, why_unknown(kind, name, _SYNONYMS.get(kind, {}).get(name)))
    return given


def require_at_most(config: object, low: str, high: str, values: Mapping[str, object]) -> None:
    """Check that setting `low` does not exceed `high`, blaming one that the user gave."""
    small, large = getattr(config, attribute(low)), getattr(config, attribute(high))
    if small <= large:
        return
    if low in values:
        raise ConfigError(low, f"must not exceed {high}, which is {large} (got {small})")
    raise ConfigError(high, f"must be at least {low}, which is {small} (got {large})")
