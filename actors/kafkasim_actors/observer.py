"""What actors let the outside see. An observer only looks: it cannot change a run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from kafkasim_actors.events import Event
from kafkasim_actors.snapshots import LogSnapshot
from kafkasim_protocol.metadata.records import LogRecord
from kafkasim_protocol.metadata.ztree import Tree
from kafkasim_protocol.records.batch import Batch


class SegmentView(Protocol):
    @property
    def base_offset(self) -> int: ...

    @property
    def batches(self) -> Sequence[Batch]: ...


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
    def end_offset(self) -> int: ...

    @property
    def size(self) -> int: ...

    @property
    def segments(self) -> Sequence[SegmentView]: ...

    def batches_from(self, offset: int) -> Iterator[Batch]: ...

    def end_of_epoch(self, epoch: int) -> int: ...

    def snapshot(self) -> LogSnapshot: ...


class RaftLogView(Protocol):
    """A voter's copy of the metadata log, with no way to change it."""

    def holds_durably(self, offset: int, epoch: int) -> bool: ...


class Observer:
    """Changes of state come as events. What happens to every record has a method of its own."""

    def event(self, node: str, event: Event) -> None:
        pass

    def raft_log_opened(self, node: str, log: RaftLogView) -> None:
        pass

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

    def appended(self, log: LogView, batch: Batch) -> None:
        """A leader appended a batch."""

    def refused(self, broker: int, partition: str, batch: Batch, error: int) -> None:
        """A broker turned a batch away."""

    def high_watermark_moved(self, log: LogView) -> None:
        """A leader raised its high watermark."""

    def served(self, log: LogView, end_offset: int) -> None:
        """A leader gave a consumer records up to this offset."""

    def asked_to_delete(self, broker: int, log: LogView, offset: int) -> None:
        """A leader received a DeleteRecords request, which it may yet refuse."""

    def segments_deleted(self, broker: int, log: LogView, before: Sequence[SegmentView]) -> None:
        """Retention changed a log, which had these segments before."""

    def compacted(self, broker: int, log: LogView, before: Sequence[SegmentView]) -> None:
        """The cleaner changed a log, which had these segments before."""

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

    def retried(self, producer: str, partition: str, error: int) -> None:
        pass

    def failed(self, producer: str, count: int, error: str) -> None:
        pass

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

    def assigned(self, consumer: str, group: str, partitions: Sequence[str]) -> None:
        """The gateway saw a real consumer get its partitions."""

    def fetched(self, consumer: str, partition: str, offset: int, batches: Sequence[Batch]) -> None:
        """The gateway gave a real consumer the records that it asked for from `offset`."""

    def committing(self, consumer: str, group: str, partition: str, offset: int) -> None:
        """The gateway saw a real consumer ask to commit an offset."""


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
                setattr(both, name, _in_turn(getattr(first, name), getattr(second, name)))
    return both


def _in_turn(first: Callable[..., None], second: Callable[..., None]) -> Callable[..., None]:
    def hook(*args: object) -> None:
        first(*args)
        second(*args)

    return hook
