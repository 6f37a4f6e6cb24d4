"""Follows what the control plane commits, and checks that it never takes any of it back."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence

from kafkasim.check.cluster import Partition
from kafkasim.check.violations import Violate
from kafkasim_actors.observer import RaftLogView
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.messages.quorum import VoteRequest
from kafkasim_protocol.metadata import zpaths
from kafkasim_protocol.metadata.pending_offsets import BY_A_MARKER
from kafkasim_protocol.metadata.records import (
    BrokerRecord,
    ControllerEpochRecord,
    LogRecord,
    OffsetCommitRecord,
    PartitionRecord,
    UnregisterBrokerRecord,
)
from kafkasim_protocol.metadata.ztree import Tree

_EPOCHS_REMEMBERED = 1000
_BALLOTS_REMEMBERED = 10
_SUBJECT = "the control plane"


class ControlPlaneAudit:
    """`commit` is given each record once, in the order in which they were committed."""

    def __init__(
        self,
        voters: int,
        partitions: Mapping[str, Partition],
        commit: Callable[[LogRecord], None],
        violate: Violate,
    ) -> None:
        self._voters = voters
        self._partitions = partitions
        self._violate = violate
        self._commit = commit
        self._controller = ControllerEpochRecord("", 0)
        # Groups' offsets that are committed and not yet answered for, by the controller that wrote.
        self._unanswered = defaultdict[str, deque[tuple[str, CommittedOffset]]](deque)
        self._in_charge: dict[int, str] = {}  # By epoch.
        self._ballots: dict[int, dict[str, str]] = {}  # By epoch, each voter's candidate.
        self._end_offset = 0
        self._epoch_starts = deque[tuple[int, int]](maxlen=_EPOCHS_REMEMBERED)  # Offset and epoch.
        self.raft_logs: dict[str, RaftLogView] = {}
        self._wiped_logs = defaultdict[str, list[RaftLogView]](list)

    @property
    def zookeeper(self) -> bool:
        return self._controller.zookeeper

    def controller(self) -> str:
        return self._controller.controller

    def took_charge(self, node: str, epoch: int) -> None:
        if (first := self._in_charge.setdefault(epoch, node)) != node:
            detail = f"{first} and {node} were both active in epoch {epoch}"
            self._violate("one_controller_per_epoch", _SUBJECT, detail)
        if len(self._in_charge) > _EPOCHS_REMEMBERED:
            del self._in_charge[min(self._in_charge)]

    def voted(self, node: str, request: VoteRequest) -> None:
        """Raft's two rules for a vote, which hold whether or not the candidate goes on to win."""
        if request.pre_vote:
            return
        log, vote = self.raft_logs[node], f"{node} voted for {request.candidate}"
        if (request.last_epoch, request.end_offset) < (log.last_epoch, log.end_offset):
            self._violate(
                "quorum_votes_are_sound", _SUBJECT, f"{vote}, whose log is behind its own"
            )
        first = self._ballots.setdefault(request.epoch, {}).setdefault(node, request.candidate)
        if first != request.candidate and not self._wiped_logs[node]:
            detail = f"{vote} and for {first} in epoch {request.epoch}"
            self._violate("quorum_votes_are_sound", _SUBJECT, detail)
        if len(self._ballots) > _BALLOTS_REMEMBERED:
            del self._ballots[next(iter(self._ballots))]

    def won_election(self, node: str, epoch: int) -> None:
        votes = list(self._ballots.get(epoch, {}).values()).count(node)
        if epoch in self._ballots and 2 * votes <= self._voters:
            detail = f"{node} won epoch {epoch} with {votes} of {self._voters} votes"
            self._violate("quorum_votes_are_sound", _SUBJECT, detail)

    def wiped(self, nodes: Sequence[str]) -> None:
        """A leader may yet count what a voter had synced, and vouched for, before its disk went."""
        for node in nodes:
            if node in self.raft_logs:
                self._wiped_logs[node].append(self.raft_logs[node])

    def raft_committed(
        self, node: str, offset: int, epoch: int, records: Sequence[LogRecord]
    ) -> None:
        if offset < self._end_offset:
            place = bisect_right(self._epoch_starts, (offset + 1,))
            if place and epoch != (known := self._epoch_starts[place - 1][1]):
                detail = f"entry {offset} was committed in epoch {known}; {node} has one of {epoch}"
                self._violate("committed_metadata_survives", _SUBJECT, detail)
            return
        if epoch < self._controller.epoch:
            self._deposed(node, epoch)
            return
        holders = sum(
            any(copy.holds_durably(offset, epoch) for copy in (log, *self._wiped_logs[voter]))
            for voter, log in self.raft_logs.items()
        )
        if 2 * holders <= self._voters:
            detail = (
                f"{node} committed entry {offset}, which {holders} of {self._voters} voters have"
            )
            self._violate("committed_on_a_majority", _SUBJECT, detail)
        self._end_offset = offset + 1
        if not self._epoch_starts or self._epoch_starts[-1][1] != epoch:
            self._epoch_starts.append((offset, epoch))
        for record in records:
            # A successor may commit an entry before its frozen writer hears that it could have.
            self._apply(self._in_charge.get(epoch, node), record)

    def znode_changed(self, client: str, tree: Tree, path: str) -> None:
        present = path in tree.nodes
        record = zpaths.record_at(tree, path) if present else zpaths.record_of_deletion(path)
        if not present and path.startswith(f"{zpaths.BROKER_IDS}/"):
            self._commit(UnregisterBrokerRecord(int(path.rpartition("/")[2])))
        if record is None:
            return
        # Any broker may register itself, or claim the next controller epoch.
        anyones = isinstance(record, BrokerRecord | ControllerEpochRecord)
        if client != self._controller.controller and not anyones:
            terms = (epoch for epoch, node in self._in_charge.items() if node == client)
            self._deposed(client, max(terms, default=0))
        self._apply(client, record)

    def acknowledged(self, node: str, records: Sequence[LogRecord]) -> None:
        for record in records:
            if isinstance(record, OffsetCommitRecord):
                durable = self._answer_for(node, record)
            elif isinstance(record, PartitionRecord):
                partition = self._partitions.get(record.name)
                state = partition.state if partition and partition.state else record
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
        current = self._controller.epoch
        detail = (
            f"a write by {node}, the controller of epoch {epoch}, took effect in epoch {current}"
        )
        self._violate("deposed_controller_is_fenced", _SUBJECT, detail)

    def _apply(self, writer: str, record: LogRecord) -> None:
        if isinstance(record, OffsetCommitRecord) and record.generation != BY_A_MARKER:
            self._unanswered[writer] += ((record.group, offset) for offset in record.offsets)
        elif isinstance(record, ControllerEpochRecord):
            self._controller = record
        self._commit(record)

    def _answer_for(self, writer: str, record: OffsetCommitRecord) -> bool:
        """Whether it is committed. Answers come in order, so those before it will get none."""
        missing = {(record.group, offset) for offset in record.offsets}
        unanswered = self._unanswered[writer]
        while missing and unanswered:
            missing.discard(unanswered.popleft())
        return not missing
