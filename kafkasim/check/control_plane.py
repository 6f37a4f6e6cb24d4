"""Follows what the control plane commits, and checks that it never takes any of it back."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from kafkasim.check.invariants import Invariants
from kafkasim_actors.controller.kraft.raft_log import RaftLog
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.metadata import zpaths
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import (
    ControllerEpochRecord,
    LogRecord,
    OffsetCommitRecord,
    PartitionRecord,
)
from kafkasim_protocol.metadata.ztree import Tree

_EPOCHS_REMEMBERED = 1000
_SUBJECT = "the control plane"


class ControlPlane:
    def __init__(
        self, image: ClusterImage, invariants: Invariants, commit: Callable[[str, LogRecord], None]
    ) -> None:
        self._image = image
        self._violate = invariants.violate
        self._commit = commit
        # Groups' offsets that are committed and not yet answered for, by the controller that wrote.
        self._unanswered = defaultdict[str, deque[tuple[str, CommittedOffset]]](deque)
        self._in_charge: dict[int, str] = {}  # By epoch.
        self._end_offset = 0
        self._epoch_starts = deque[tuple[int, int]](maxlen=_EPOCHS_REMEMBERED)  # Offset and epoch.
        self.voters = 1
        self.raft_logs: dict[str, RaftLog] = {}

    def took_charge(self, node: str, epoch: int) -> None:
        if (first := self._in_charge.setdefault(epoch, node)) != node:
            detail = f"{first} and {node} were both active in epoch {epoch}"
            self._violate("one_controller_per_epoch", _SUBJECT, detail)
        if len(self._in_charge) > _EPOCHS_REMEMBERED:
            del self._in_charge[min(self._in_charge)]

    def raft_committed(
        self, node: str, offset: int, epoch: int, records: Sequence[LogRecord]
    ) -> None:
        if offset < self._end_offset:
            place = bisect_right(self._epoch_starts, (offset + 1,))
            if place and epoch != (known := self._epoch_starts[place - 1][1]):
                detail = f"entry {offset} was committed in epoch {known}; {node} has one of {epoch}"
                self._violate("committed_metadata_survives", _SUBJECT, detail)
            return
        if epoch < self._image.metadata.controller.epoch:
            self._deposed(node, epoch)
            return
        holders = sum(log.holds_durably(offset, epoch) for log in self.raft_logs.values())
        if 2 * holders <= self.voters:
            detail = (
                f"{node} committed entry {offset}, which {holders} of {self.voters} voters have"
            )
            self._violate("committed_on_a_majority", _SUBJECT, detail)
        self._end_offset = offset + 1
        if not self._epoch_starts or self._epoch_starts[-1][1] != epoch:
            self._epoch_starts.append((offset, epoch))
        for record in records:
            # A successor may commit an entry before its frozen writer hears that it could have.
            self._note_offsets(self._in_charge.get(epoch, node), record)
            self._commit(node, record)

    def znode_changed(self, client: str, tree: Tree, path: str) -> None:
        metadata = self._image.metadata
        present = path in tree.nodes
        record = zpaths.record_at(tree, path) if present else zpaths.record_of_deletion(path)
        if path.startswith(zpaths.BROKER_IDS):
            registered = metadata.brokers.get(int(path.rpartition("/")[2]))
            if record := record or (registered and registered._replace(fenced=True)):
                self._commit("zookeeper", record)
        elif isinstance(record, ControllerEpochRecord):
            self._commit(client, record)
        elif record:
            if client != metadata.controller.controller:
                terms = (epoch for epoch, node in self._in_charge.items() if node == client)
                self._deposed(client, max(terms, default=0))
            self._note_offsets(client, record)
            self._commit(client, record)

    def acknowledged(self, node: str, records: Sequence[LogRecord]) -> None:
        for record in records:
            if isinstance(record, OffsetCommitRecord):
                durable = self._answer_for(node, record)
            elif isinstance(record, PartitionRecord):
                state = self._image.metadata.partitions.get(record.name, record)
                durable = (
                    state.topic_id != record.topic_id
                    or state.partition_epoch >= record.partition_epoch
                )
            else:
                continue
            if not durable:
                detail = f"{node} answered for a {type(record).__name__} before it was committed"
                self._violate("acknowledged_is_committed", _SUBJECT, detail)

    def _deposed(self, node: str, epoch: int) -> None:
        current = self._image.metadata.controller.epoch
        detail = (
            f"a write by {node}, the controller of epoch {epoch}, took effect in epoch {current}"
        )
        self._violate("deposed_controller_is_fenced", _SUBJECT, detail)

    def _note_offsets(self, writer: str, record: LogRecord) -> None:
        if isinstance(record, OffsetCommitRecord):
            self._unanswered[writer] += ((record.group, offset) for offset in record.offsets)

    def _answer_for(self, writer: str, record: OffsetCommitRecord) -> bool:
        """Whether it is committed. Answers come in order, so those before it will get none."""
        missing = {(record.group, offset) for offset in record.offsets}
        unanswered = self._unanswered[writer]
        while missing and unanswered:
            missing.discard(unanswered.popleft())
        return not missing
