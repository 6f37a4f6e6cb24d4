"""What actors let the outside see. An observer only looks: it cannot change a run."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from kafkasim_actors.events import Event
from kafkasim_protocol.metadata.records import LogRecord
from kafkasim_protocol.metadata.ztree import Tree
from kafkasim_protocol.records.batch import Batch

if TYPE_CHECKING:
    from kafkasim_actors.controller.kraft.raft_log import RaftLog
    from kafkasim_actors.storage.log import Log


class Observer:
    """Changes of state come as events. What happens to every record has a method of its own."""

    def event(self, node: str, event: Event) -> None:
        pass

    def raft_log_opened(self, node: str, log: "RaftLog") -> None:
        pass

    def committed(self, node: str, offset: int, epoch: int, records: Sequence[LogRecord]) -> None:
        """A voter applied an entry of the quorum's log. Each of them does, at each start."""

    def znode_changed(self, client: str, tree: Tree, path: str) -> None:
        """ZooKeeper wrote or deleted a node for this client."""

    def took_charge(self, node: str, epoch: int) -> None:
        """A controller began to act."""

    def acknowledged(self, node: str, records: Sequence[LogRecord]) -> None:
        """A controller is about to answer for these records."""

    def log_opened(self, broker: int, log: "Log") -> None:
        pass

    def log_deleted(self, broker: int, log: "Log") -> None:
        pass

    def became_leader(self, broker: int, log: "Log", epoch: int) -> None:
        pass

    def appended(self, log: "Log", batch: Batch) -> None:
        """A leader appended a batch."""

    def refused(self, broker: int, partition: str, error: int) -> None:
        """A broker turned a batch away."""

    def high_watermark_moved(self, log: "Log") -> None:
        """A leader raised its high watermark."""

    def served(self, log: "Log", end_offset: int) -> None:
        """A leader gave a consumer records up to this offset."""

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
