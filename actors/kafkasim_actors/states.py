"""A state machine's allowed moves, as one table that the code enforces."""

from collections.abc import Collection, Mapping
from enum import Enum
from typing import Generic, TypeVar

State = TypeVar("State", bound=Enum)


class IllegalMove(RuntimeError):
    """A bug in the model. Kafka throws IllegalStateException here."""


class Moves(Generic[State]):
    """For each state, the states that may follow it. Staying put is a move like any other.

    The owner keeps its state in a plain attribute, and assigns it in one place:
    `self.state = MOVES.check(self.state, new)`.
    """

    def __init__(self, table: Mapping[State, Collection[State]]) -> None:
        self._table = table

    def check(self, old: State, new: State) -> State:
        """Return `new`, or raise if it may not follow `old`."""
        if new not in self._table[old]:
            raise IllegalMove(f"{type(old).__name__} cannot move from {old.name} to {new.name}")
        return new
