"""The base of the few values that every record passes through: batches, Produce and Fetch.

Compiled, such a class is a C struct, which is much cheaper to make and to read than a NamedTuple.
The price is that it spells out its fields, so every other message stays a NamedTuple.
"""

from abc import abstractmethod
from functools import cache
from inspect import signature
from typing import Any, Self

from mypy_extensions import mypyc_attr

Message = tuple[Any, ...]


@mypyc_attr(acyclic=True)  # The garbage collector can then leave it alone.
class Native:  # Not an ABC, which would slow the `isinstance` that every frame goes through.
    """It never changes, and stands in for a NamedTuple except that it has no positions."""

    __slots__ = ()

    @abstractmethod
    def fields(self) -> Message:
        """What msgpack is given for it. A static method `read` makes one from what comes back."""

    def _asdict(self) -> dict[str, Any]:
        kind: type = type(self)
        return {name: getattr(self, name) for name in field_names(kind)}

    def _replace(self, **changes: object) -> Self:
        return type(self)(**(self._asdict() | changes))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Native)
            and type(other) is type(self)
            and other.fields() == self.fields()
        )

    def __hash__(self) -> int:
        return hash(tuple(self._asdict().values()))

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({shown})"


@cache
def field_names(cls: Any) -> tuple[str, ...]:
    return tuple(signature(cls).parameters)


def fields_of_each(values: tuple[Native, ...]) -> list[Message]:
    if len(values) == 1:  # The usual case, without the cost of a comprehension.
        return [values[0].fields()]
    return [value.fields() for value in values]
