"""What actors let the outside see. An observer only looks: it cannot change a run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from kafkasim_actors.events import Event
from kafkasim_actors.snapshots import LogSnapshot
from kafkasim_protocol.messages.alter_partition import IsrProposal
from kafkasim_protocol.messages.common import TopicIdPartitions
from kafkasim_protocol.messages.fetch import AbortedTransaction
from kafkasim_protocol.messages.quorum import VoteRequest
from kafkasim_protocol.metadata.records import (
    CoordinatorRecord,
    LogRecord,
    PartitionRecord,
    TransactionRecord,
)
from kafkasim_protocol.metadata.ztree import Tree
from kafkasim_protocol.quotas import Entity
from kafkasim_protocol.records.batch import Batch


class RecordId(NamedTuple):
    """A record, however it is retried or renumbered. See `Batch.origin`."""

    partition: str
    origin: str
    serial: int


class SegmentView(Protocol):
    @property
    def base_offset(self) -> int: ...

    @property
    def batches(self) -> Sequence[Batch]: ...

    @property
    def size(self) -> int: ...


class LogView(Protocol):
    """A replica's log as it is at each moment, with no way to change it."""

    @property
    def partition(self) -> str: ...

    @property
    def topic_id(self) -> int: ...

    @property
    def start_offset(self) -> int: ...

    @property
    def high_watermark(self) -> int: ...

    @property
    def last_stable_offset(self) -> int: ...

    @property
    def end_offset(self) -> int: ...

    @property
    def size(self) -> int: ...

    @property
    def preloaded_until(self) -> int: ...

    @property
    def flushed_offset(self) -> int: ...

    @property
    def segments(self) -> Sequence[SegmentView]: ...

    def batches_from(self, offset: int) -> Iterator[Batch]: ...

    def outcome_of(self, batch: Batch) -> str: ...

    def end_of_epoch(self, epoch: int) -> int: ...

    def snapshot(self) -> LogSnapshot: ...


class PositionView(Protocol):
    @property
    def partition(self) -> str: ...


class RecordsView(Protocol):
    """Neighbouring records of one batch, which a consumer has read on to from `since`."""

    @property
    def position(self) -> PositionView: ...

    @property
    def batch(self) -> Batch: ...

    @property
    def since(self) -> int: ...

    @property
    def offset(self) -> int: ...

    @property
    def length(self) -> int: ...

    @property
    def timestamp(self) -> int: ...


class RaftLogView(Protocol):
    """A voter's copy of the metadata log, with no way to change it."""

    @property
    def last_epoch(self) -> int: ...

    @property
    def end_offset(self) -> int: ...

    def holds_durably(self, offset: int, epoch: int) -> bool: ...


class Observer:
    """Changes of state come as events. What happens to every record has a method of its own."""

    def event(self, node: str, event: Event) -> None:
        pass

    def raft_log_opened(self, node: str, log: RaftLogView) -> None:
        pass

    def voted(self, node: str, request: VoteRequest) -> None:
        """A voter granted a vote or a pre-vote, which may be to itself."""

    def won_election(self, node: str, epoch: int) -> None:
        """A voter takes itself for the quorum's leader."""

    def committed(self, node: str, offset: int, epoch: int, records: Sequence[LogRecord]) -> None:
        """A voter applied an entry of the quorum's log. Each of them does, at each start."""

    def znode_changed(self, client: str, tree: Tree, path: str) -> None:
        """ZooKeeper wrote or deleted a node for this client."""

    def took_charge(self, node: str, epoch: int) -> None:
        """A controller began to act."""

    def acknowledged(self, node: str, records: Sequence[LogRecord]) -> None:
        """A controller is about to answer for these records."""

    def configured(
        self, broker: int, file: Mapping[str, str], dynamic: Mapping[str, Mapping[str, str]]
    ) -> None:
        """A broker read its settings: its own file, and the dynamic ones that have reached it."""

    def log_opened(self, broker: int, log: LogView) -> None:
        pass

    def log_deleted(self, broker: int, log: LogView) -> None:
        pass

    def became_leader(self, broker: int, log: LogView, epoch: int) -> None:
        pass

    def replica_changed(
        self, broker: int, partition: str, state: PartitionRecord | None, min_isr: int
    ) -> None:
        """What a broker now takes a partition's state to be, or None if it no longer hosts it."""

    def proposed(self, proposal: IsrProposal) -> None:
        """A leader is about to ask the controller for another ISR."""

    def throttled(self, partition: str, follower: int, by: int, rate: int) -> None:
        """The throttle of a broker, which is the leader or that follower, kept records back."""

    def appended(self, log: LogView, batch: Batch) -> None:
        """A leader appended a batch, which may be a transaction's marker."""

    def refused(self, broker: int, partition: str, batch: Batch, error: int) -> None:
        """A broker turned a batch away."""

    def over_quota(
        self, broker: int, client: str, key: str, entity: Entity, bound: int, throttle_ms: int
    ) -> None:
        """A broker stopped reading a client's connection, because of this entity's quota."""

    def gave_up(self, broker: int, partition: str, offset: int, error: int) -> None:
        """A broker failed an acks=all write that had been waiting at this offset."""

    def high_watermark_moved(self, log: LogView) -> None:
        """A leader raised its high watermark."""

    def served(self, log: LogView, end_offset: int) -> None:
        """A leader gave a consumer records up to this offset."""

    def served_committed(
        self, log: LogView, batches: Sequence[Batch], aborted: Sequence[AbortedTransaction]
    ) -> None:
        """A leader gave a read_committed consumer these batches, and told it which to skip."""

    def transaction_changed(self, node: str, record: TransactionRecord) -> None:
        """A coordinator has stored a transactional id's new state, or found it on taking over."""

    def asked_to_delete(self, broker: int, log: LogView, offset: int) -> None:
        """A leader received a DeleteRecords request, which it may yet refuse."""

    def retention_ran(self, broker: int, log: LogView, before: Sequence[SegmentView]) -> None:
        """Retention has looked at a log, which had these segments before."""

    def cleaner_ran(self, broker: int, log: LogView, before: Sequence[SegmentView]) -> None:
        """The cleaner has looked at a log, which had these segments before."""

    def coordinator_wrote(
        self, node: str, shard: str, records: Sequence[CoordinatorRecord]
    ) -> None:
        """A shard is named for its partition of an internal topic, or is "" on the controller."""

    def coordinator_acknowledged(
        self, node: str, shard: str, records: Sequence[CoordinatorRecord]
    ) -> None:
        """A coordinator takes these for committed, and answers whoever still waits for them."""

    def offsets_loaded(
        self, node: str, shard: str, offset_of: Callable[[str, str], int | None]
    ) -> None:
        """A coordinator has read its log. `offset_of` takes a group and a partition."""

    def offsets_fetched(
        self,
        node: str,
        shard: str,
        group: str,
        wanted: Sequence[str] | None,
        offsets: Mapping[str, int],
    ) -> None:
        """A coordinator has looked up a group's commits for a client."""

    def sent(self, producer: str, count: int) -> None:
        """An application handed records to its producer."""

    def acked(
        self,
        producer: str,
        partition: str,
        batch: Batch,
        acks: int,
        sent_at: Sequence[tuple[int, int]],
        in_transit: Callable[[], bool] | None = None,
    ) -> None:
        """A producer told its application that a batch was delivered.

        `sent_at` holds (time, count) pairs. With acks=0 the batch may still be `in_transit`.
        """

    def retried(
        self, producer: str, partition: str, error: int, waiting_since: int | None = None
    ) -> None:
        """An attempt failed, and there will be another. Of a real client that is only a guess, so
        it gives no `waiting_since`, which is when the batch was made.
        """

    def failed(
        self,
        producer: str,
        count: int,
        error: str,
        where: str = "",
        limit: str = "",
        waiting_since: int | None = None,
    ) -> None:
        """`where` is a partition or a topic, and `limit` any setting of its own that it met."""

    def coordinator_answered(self, producer: str) -> None:
        """A transactional producer's call to a coordinator has returned."""

    def transaction_ended(
        self, producer: str, producer_id: int, epoch: int, committed: bool
    ) -> None:
        """A simulated producer has its coordinator's word, and goes on in this epoch."""

    def given_committed(self, consumer: str, partition: str, batch: Batch) -> None:
        """A read_committed consumer's client has kept a transaction's batch for poll()."""

    def copies_to(
        self, processor: str, family: str, group: str, topics: tuple[str, ...], output: str
    ) -> None:
        """A processor has been set up. Its instances share the name `family`."""

    def copied(
        self, processor: str, source: RecordId, offset: int, copy: RecordId, count: int
    ) -> None:
        """A processor gave its producer copies of `count` records, which it read at `offset`."""

    def subscribed(
        self, consumer: str, group: str, topics: tuple[str, ...], pattern: str | None
    ) -> None:
        """A consumer is meant to read these from now on. With neither, it has closed for good."""

    def handed_over(self, consumer: str, group: str, partition: str, offset: int) -> None:
        """A library that commits in the background gave its application a record to work on."""

    def processed(
        self,
        consumer: str,
        group: str,
        partition: str,
        batch: Batch,
        since: int,
        offset: int,
        count: int,
        timestamp: int,
    ) -> None:
        """A consumer finished `count` records from `offset`, having read on from `since`."""

    def processed_at_once(self, consumer: str, group: str, polled: Sequence[RecordsView]) -> None:
        """A consumer that takes no time over records finished all that one poll() gave it."""

    def owns(self, group: str, member_id: str, partitions: TopicIdPartitions) -> None:
        """All that a member of the consumer protocol holds, and its coordinator has heard of."""

    def assigned(self, consumer: str, group: str, partitions: Sequence[str]) -> None:
        """The gateway saw a real consumer get its partitions."""

    def fetched(self, consumer: str, partition: str, offset: int, batches: Sequence[Batch]) -> None:
        """The gateway gave a real consumer the records that it asked for from `offset`."""

    def committing(self, consumer: str, group: str, partition: str, offset: int) -> None:
        """The gateway saw a real consumer ask to commit an offset."""

    def marker_forced(self, producer_id: int) -> None:
        """The gateway saw an operator send a marker, which no coordinator has decided on."""


def together(first: Observer, second: Observer) -> Observer:
    """An observer that tells two. A hook that only one of them has costs no extra call."""
    both = Observer()
    for name, unheard in vars(Observer).items():
        if not name.startswith("_"):
            if getattr(type(second), name) is unheard:
                setattr(both, name, getattr(first, name))
            elif getattr(type(first), name) is unheard:
                setattr(both, name, getattr(second, name))
            else:
                hook = _in_turn(getattr(first, name), getattr(second, name), unheard)
                setattr(both, name, hook)
    return both


def _in_turn(
    first: Callable[..., None], second: Callable[..., None], like: Callable[..., None]
) -> Callable[..., None]:
    """Python takes twice as long to pass on `*args`, so the commonest hooks are spelled out."""

    def with_one(one: object) -> None:
        first(one)
        second(one)

    def with_two(one: object, two: object) -> None:
        first(one, two)
        second(one, two)

    def with_any(*args: object) -> None:
        first(*args)
        second(*args)

    hooks: dict[int, Callable[..., None]] = {1: with_one, 2: with_two}
    return hooks.get(like.__code__.co_argcount - 1, with_any)
