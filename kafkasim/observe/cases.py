"""What is noted down about each piece of harm, for findings to explain."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kafkasim.observe.events import FaultStarted
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.events import Event, LogTruncated
from kafkasim_actors.kernel.time import NEVER
from kafkasim_protocol.metadata.records import PartitionRecord


@dataclass
class TimedFault:
    at: int
    event: FaultStarted
    healed_at: int = NEVER


class TimedEvent(NamedTuple):
    at: int
    node: str
    event: Event


@dataclass
class Succession:
    """One leader took over from another, whose `orphans` it does not have."""

    at: int
    old_leader: int
    new_leader: int
    epoch: int
    cut: int
    unclean: str  # Why an unclean election was allowed, if there was one.
    min_isr: int
    replicas: int
    faults: list[TimedFault]
    orphans: RecordSet
    committed: bool  # Some of them were below the high watermark.
    after_deposition: bool = False  # Some were written after the new leader took over.
    discarded: tuple[int, LogTruncated] | None = None


@dataclass
class Misplacement:
    """The first duplicate or late batch in one partition."""

    at: int
    offset: int
    producer: str
    idempotent: bool
    new_epoch: bool
    retry: tuple[int, int] | None  # When, and after which error.
    faults: list[TimedFault]


@dataclass
class Redelivery:
    at: int
    partition: str
    offset: int
    consumer: str
    previous: str
    cause: TimedEvent | None
    faults: list[TimedFault]
    count: int = 0


@dataclass
class Skip:
    at: int
    partition: str
    start: int
    end: int
    deleted: bool  # Retention had taken them.
    cause: TimedEvent | None
    expired: TimedEvent | None
    records: dict[str, RecordSet] = field(default_factory=dict)


@dataclass
class Outage:
    """The latest time that a partition had no leader."""

    at: int
    state: PartitionRecord
    faults: list[TimedFault]
    stale_replicas: list[int]  # Alive, but not safe to elect.
    ended: tuple[int, int] | None = None  # When, and with which leader.


@dataclass
class Unconfirmed:
    """A stretch of acks=0 writes, which ends when the faults in force change."""

    faults: list[TimedFault]
    records: RecordSet = field(default_factory=RecordSet)
    refusal: tuple[int, int, int] | None = None  # The first: when, by which broker, and why.
