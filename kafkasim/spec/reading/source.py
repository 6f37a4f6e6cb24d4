"""Where a scenario came from, so that a message can point at the line."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from kafkasim.errors import InputError
from kafkasim.spec.reading.document import events
from kafkasim.spec.reading.problems import FieldError, FieldPath


@dataclass(frozen=True)
class Source:
    """All sources are equal, so that scenarios compare by their content alone."""

    origin: str = field(default="", compare=False)
    raw: bytes = field(default=b"", compare=False, repr=False)
    overridden: tuple[FieldPath, ...] = field(default=(), compare=False)

    def error(self, path: FieldPath, cause: str) -> InputError:
        message = str(FieldError(path, cause))
        if any(path[: len(changed)] == changed for changed in self.overridden):
            return InputError(f"--set {message}")
        return self.error_at(self._line(path), message)

    def error_at(self, line: int | None, message: str) -> InputError:
        where = self.origin if line is None else f"{self.origin}, line {line}"
        return InputError(f"{where}: {message}" if where else message)

    def _line(self, path: FieldPath) -> int | None:
        """The line of the field or, if it was not written, of the nearest one around it.

        Parsing again on failure is cheaper than keeping a line for every value.
        """
        line = None
        # JSON's escaped surrogates would stop the YAML parser, so they are defused. If something
        # else stops it, the line found so far still helps.
        with suppress(yaml.YAMLError):
            stream = events(self.raw.replace(rb"\ud", rb"\u0").replace(rb"\uD", rb"\u0"))
            node = next(stream)
            for part in path:
                child = _child(stream, node, part)
                if child is None:
                    break
                line, node = child
        return line


def _child(stream: Iterator[Any], parent: Any, wanted: str | int) -> tuple[int, Any] | None:
    """Advance to one child of `parent`, giving its line and the first event of its value."""
    if not isinstance(parent, yaml.CollectionStartEvent):
        return None
    for index, event in enumerate(stream):
        if isinstance(event, yaml.CollectionEndEvent):
            break
        keyed = isinstance(parent, yaml.MappingStartEvent)
        label = getattr(event, "value", None) if keyed else str(index)
        value = next(stream) if keyed else event
        if label == str(wanted):
            return event.start_mark.line + 1, value
        _skip(stream, value)
    return None


def _skip(stream: Iterator[Any], first: Any) -> None:
    depth = int(isinstance(first, yaml.CollectionStartEvent))
    while depth:
        event = next(stream)
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
