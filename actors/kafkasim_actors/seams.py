"""Where a test puts a broken rule in the place of a real one, to see that the checker notices.

Patching a method would not do: compiled code calls its methods directly.
"""

from collections.abc import Mapping
from typing import TypeVar, cast

Rule = TypeVar("Rule")


class Seams:
    """An actor asks for a function or class here, once, and then uses what it was given."""

    def __init__(self, substitutes: Mapping[object, object] | None = None) -> None:
        self._substitutes = substitutes or {}

    def plus(self, substitutes: Mapping[object, object]) -> "Seams":
        return Seams({**self._substitutes, **substitutes})

    def __call__(self, rule: Rule) -> Rule:
        return cast(Rule, self._substitutes.get(rule, rule))
