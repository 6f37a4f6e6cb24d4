"""Kafka's SubscriptionState: the partitions that a consumer owns, and its place in each."""

from collections import deque
from collections.abc import Callable, Iterable
from enum import Enum, auto

from mypy_extensions import mypyc_attr

from kafkasim_actors.states import Moves
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.names import NO_LEADER
from kafkasim_protocol.records.batch import Batch


class FetchState(Enum):
    INITIALIZING = auto()
    AWAIT_RESET = auto()
    AWAIT_VALIDATION = auto()
    FETCHING = auto()


# SubscriptionState.FetchStates. A position that awaits a reset has no offset to validate.
_POSITIONED = {FetchState.AWAIT_RESET, FetchState.AWAIT_VALIDATION, FetchState.FETCHING}
MOVES = Moves(
    {
        FetchState.INITIALIZING: _POSITIONED,
        FetchState.AWAIT_RESET: {FetchState.AWAIT_RESET, FetchState.FETCHING},
        FetchState.AWAIT_VALIDATION: _POSITIONED,
        FetchState.FETCHING: _POSITIONED,
    }
)


class Position:
    def __init__(self, partition: str) -> None:
        self.partition = partition
        self.owned = True
        self.state = FetchState.INITIALIZING
        self.offset = -1  # Of the next record to hand to the application.
        self.epoch = -1  # Of the last one handed over.
        self.leader = NO_LEADER
        self.leader_epoch = -1
        self.preferred: int | None = None  # A follower that the leader has sent it to.
        self.preferred_until = 0
        self.source = NO_LEADER  # The broker whose fetch session it was last put in.
        self.waiting = False  # For a lookup's answer, or for a backoff to pass.
        # Batch, offset, count and timestamp. Plain tuples, as there can be one for every record.
        self.buffer: deque[tuple[Batch, int, int, int]] = deque()
        self.skipped_last: Batch | None = None  # A marker or aborted batch that ends the buffer.

    def move_to(self, state: FetchState) -> None:
        self.state = MOVES.check(self.state, state)


class Records:
    """Neighbouring records of one batch, as poll() returns them."""

    def __init__(
        self, position: Position, batch: Batch, since: int, offset: int, length: int, timestamp: int
    ) -> None:
        self.position = position
        self.batch = batch
        self.since = since  # The position before them, which is lower after a gap.
        self.offset = offset
        self.length = length
        self.timestamp = timestamp

    def split(self, count: int) -> "tuple[Records, Records]":
        """The first so many, and the rest."""
        position, batch, rest = self.position, self.batch, self.offset + count
        return (
            Records(position, batch, self.since, self.offset, count, self.timestamp),
            Records(position, batch, rest, rest, self.length - count, self.timestamp),
        )


@mypyc_attr(allow_interpreted_subclasses=True)
class Subscriptions:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.positions: dict[str, Position] = {}
        self.changed: dict[Position, None] = {}  # For the next poll() to act on.

    def assign(self, partitions: Iterable[str]) -> None:
        old = self.positions
        self.positions = {name: old.get(name) or Position(name) for name in partitions}
        for name, position in old.items():
            position.owned = name in self.positions
        self.touch(*old.values(), *self.positions.values())

    def seek(self, position: Position, offset: int, epoch: int) -> None:
        """Go to an offset by other means than reading up to it."""
        position.offset, position.epoch = offset, epoch

    def on_committed(self, offsets: Iterable[CommittedOffset]) -> None:
        """The Java client keeps no note of what it has committed."""

    def seek_to_committed(self) -> None:
        """Forget every position, and all that was fetched from it."""
        partitions = list(self.positions)
        self.assign(())
        self.assign(partitions)

    def touch(self, *positions: Position) -> None:
        for position in positions:
            self.changed[position] = None
        self._on_change()

    def resume(self, *positions: Position) -> None:
        for position in positions:
            position.waiting = False
        self.touch(*positions)

    def all_consumed(self) -> tuple[CommittedOffset, ...]:
        """What auto-commit stores: everything that poll() has returned, processed or not."""
        return tuple(
            CommittedOffset(name, position.offset, position.epoch)
            for name, position in self.positions.items()
            if position.state is FetchState.FETCHING
        )
