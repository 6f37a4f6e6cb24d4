"""What is noted down about each piece of harm, for findings to explain."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from kafkasim.observe.causes import Cause
from kafkasim.observe.events import CommitsLost
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.events import Event, LogTruncated
from kafkasim_protocol.metadata.records import PartitionRecord


class Unclean(Enum):
    """How a replica that may lack committed records came to lead."""

    SETTING = auto()
    REQUEST = auto()
    LAST_KNOWN_LEADER = auto()
    TRUSTED = auto()  # Under ZooKeeper, where nothing notices what a replica has lost.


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
    unclean: Unclean | None
    causes: list[Cause]
    orphans: RecordSet
    committed: bool  # Some of them were below the high watermark.
    sole_copy: bool  # The old leader was the only replica in sync.
    after_deposition: bool = False  # Some were written after the new leader took over.
    discarded: tuple[int, LogTruncated] | None = None


class Rewind(NamedTuple):
    """A group's acknowledged commits went from the offsets topic."""

    at: int
    lost: CommitsLost
    succession: Succession | None  # None if the topic was deleted.
    replicas: int
    causes: list[Cause]


@dataclass
class Misplacement:
    """The first duplicate or late batch in one partition."""

    at: int
    offset: int
    producer: str
    idempotent: bool
    new_epoch: bool
    retry: tuple[int, int] | None  # When, and after which error.
    causes: list[Cause]


@dataclass
class Redelivery:
    at: int
    partition: str
    offset: int
    consumer: str
    previous: str
    trigger: TimedEvent | None
    causes: list[Cause]
    rewind: Rewind | None
    count: int = 0
    fetched: bool = False  # By a real consumer, which may not have processed all that it fetched.


@dataclass
class Skip:
    at: int
    partition: str
    start: int
    end: int
    deleted: bool  # Retention had taken them.
    from_outside: bool  # Somebody who is no member committed the new offset.
    reset: TimedEvent | None
    expired: TimedEvent | None
    rewind: Rewind | None
    died: str  # The consumer that did so with a committed record in hand, if one did.
    causes: list[Cause]
    records: dict[str, RecordSet] = field(default_factory=dict)


@dataclass
class Outage:
    """The latest time that a partition had no leader."""

    at: int
    state: PartitionRecord
    causes: list[Cause]
    stale_replicas: list[int]  # Alive, but not safe to elect.
    fenced_alive: list[int]  # Safe, and running, but out of touch with the control plane.
    previous_leader: int
    ended_at: int | None = None
    next_leader: int | None = None
    passed_over: int | None = None  # Unfenced before the controller knew of its new directory.


@dataclass
class Unconfirmed:
    """A stretch of acks=0 writes, which ends when the faults in force change."""

    at: int
    causes: list[Cause]
    records: RecordSet = field(default_factory=RecordSet)
    refusal: tuple[int, int, int] | None = None  # The first: when, by which broker, and why.


@dataclass
class Failure:
    """One producer's sends that failed in one way."""

    at: int
    until: int
    producer: str
    error: str
    limit: str  # The setting that they met, with its value, if one is to blame.
    state: str  # What kept their partition from taking writes, if anything did.
    where: str  # The first one's partition, or its topic if it had none yet.
    causes: list[Cause]
    count: int = 0
    elsewhere: bool = False  # Not all were for `where`.


class Stall(NamedTuple):
    """Records of one partition waited for a group that was not just slow."""

    partition: str
    since: int
    until: int
    waiting: int
    reason: str  # With {} for the partition.
    held_by: str | None = None  # The producer whose open transaction was in the way.
    first_reason: str | None = None  # If it began for another than the one that lasted longest.


class Doubling(NamedTuple):
    """The first record that a reader of a processor's output found for the second time."""

    at: int
    partition: str
    offset: int
    processor: str
    transactional: bool
    retried: bool  # Its producer wrote one copy twice.
    failure: Failure | None  # Of a send, after which it went back to its commit.
    redelivery: Redelivery | None
    causes: list[Cause]
