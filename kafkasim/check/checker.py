"""The auditor. It believes no actor, and calls none of the model's rules.

It keeps its own history of each partition, its own picture of what the controllers have committed
and its own reading of the settings. Nothing reads any of that: violations are all that comes out.
"""

from collections.abc import Callable, Mapping, Sequence

from kafkasim.check.capacity import CapacityAudit
from kafkasim.check.cleanup import CleanupAudit
from kafkasim.check.cluster import Brokers, Partition, Replica
from kafkasim.check.commits import CommitAudit
from kafkasim.check.control_plane import ControlPlaneAudit
from kafkasim.check.deletions import DeletionAudit
from kafkasim.check.elections import ElectionAudit
from kafkasim.check.groups import GroupAudit, OwnershipAudit
from kafkasim.check.idempotence import IdempotenceAudit
from kafkasim.check.isr import IsrAudit
from kafkasim.check.recovery import RecoveryAudit
from kafkasim.check.replication import ReplicationAudit
from kafkasim.check.settings import ClusterSettings, Settings
from kafkasim.check.transactions import TransactionAudit
from kafkasim.check.violations import Violations
from kafkasim.observe.events import FaultStarted
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.events import (
    Event,
    GroupJoined,
    LogRestarted,
    LogTruncated,
    NodeDown,
    PartitionsAssigned,
    UncleanElectionRequested,
)
from kafkasim_actors.observer import LogView, Observer, RaftLogView, SegmentView
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_protocol.messages.alter_partition import IsrProposal
from kafkasim_protocol.messages.common import TopicIdPartitions
from kafkasim_protocol.messages.fetch import AbortedTransaction
from kafkasim_protocol.messages.produce import ACKS_ALL
from kafkasim_protocol.messages.quorum import VoteRequest
from kafkasim_protocol.metadata.records import (
    BrokerRecord,
    ConfigRecord,
    CoordinatorRecord,
    CurrentAssignmentRecord,
    GroupRecord,
    LogRecord,
    OffsetCommitRecord,
    PartitionRecord,
    PendingOffsetsRecord,
    RemoveClassicGroupRecord,
    RemoveConsumerGroupRecord,
    RemoveGroupRecord,
    RemoveMemberRecord,
    RemoveTopicRecord,
    TopicRecord,
    TransactionRecord,
    UnregisterBrokerRecord,
)
from kafkasim_protocol.metadata.ztree import Tree
from kafkasim_protocol.names import OFFSETS_TOPIC, topic_of
from kafkasim_protocol.records.batch import Batch

_VERIFICATION = "transaction.partition.verification.enable"


class Checker(Observer):
    """`report` is given the name of each broken invariant, and a sentence that says how."""

    def __init__(
        self, loop: VirtualLoop, scenario: Scenario, report: Callable[[str, str], None]
    ) -> None:
        self._loop = loop
        violate = Violations(report).add
        self._brokers = Brokers()
        self._partitions: dict[str, Partition] = {}
        self._topics: dict[str, list[Partition]] = {}
        self._settings = ClusterSettings(scenario.cluster.config)
        self._control_plane = ControlPlaneAudit(
            scenario.cluster.voters, self._partitions, self._commit, violate
        )
        self._elections = ElectionAudit(self._brokers, self._partitions, self._settings, violate)
        self._isr = IsrAudit(self._brokers, self._settings, violate)
        self._replication = ReplicationAudit(self._brokers, self._settings, violate)
        self._deletions = DeletionAudit(violate)
        self._capacity = CapacityAudit(self._settings, self._partitions, violate)
        self._cleanup = CleanupAudit(violate)
        self._idempotence = IdempotenceAudit(loop, self._settings, violate)
        self._groups = GroupAudit(violate)
        self._commits = CommitAudit(self._partitions, self._control_plane.controller, violate)
        self._ownership = OwnershipAudit(violate)
        self._transactions = TransactionAudit(self._partitions, violate)
        self._recovery = RecoveryAudit(
            scenario.network, self._settings, self._brokers, self._partitions, violate
        )

    def patrol(self, cluster: ClusterSnapshot) -> None:
        self.audit_logs()
        self._recovery.patrol(cluster)
        self._capacity.patrol(cluster)
        if not self._control_plane.zookeeper:
            self._elections.check_leaders(self._partitions.values())
        working = {
            broker
            for broker, node in cluster.brokers.items()
            if node.up
            and not node.frozen
            and node.state
            and not node.state.offline_dirs
            # Until it has registered, a new process leads nothing that the last one did.
            and not self._brokers.died_since_registering(broker)
        }
        for partition in self._partitions.values():
            if (leader := partition.leader) and partition.history.end:
                replica = partition.replicas.get(leader.broker)
                if leader.broker in working and replica and replica.term is leader:
                    self._isr.check_laggards(partition, leader, cluster.now)
                else:
                    leader.awaited = 0

    def audit_logs(self) -> None:
        """Look over every replica, and then forget what is no longer needed."""
        for partition in self._partitions.values():
            leader, history = partition.leader, partition.history
            if leader is None or not history.end:
                continue
            self._replication.check_in_sync_replicas(partition)
            self._replication.compare_replicas(partition)
            self._deletions.check_start_offsets(partition)
            partition.forget_deleted()
            self._transactions.forget_below(partition.name, leader.log.start_offset)
            if len(history.last_batches) > 1:
                history.forget_producers(self._idempotence.expired_before(partition, leader))

    def event(self, node: str, event: Event) -> None:
        match event:
            case NodeDown() if node.startswith("broker-"):
                self._brokers.died(node)
            case FaultStarted() if event.action == "wipe_disk":
                self._control_plane.wiped(event.nodes)
                for partition in self._partitions.values():
                    partition.wiped(event.nodes)
            case UncleanElectionRequested():
                self._elections.unclean_requested.update(event.partitions)
            case LogTruncated() | LogRestarted():
                self._replication.check_in_sync_replicas(self._partitions[event.partition])
            case PartitionsAssigned() if not self._commits.may_have_lost_records(event.group):
                self._groups.assigned(event)
            case GroupJoined():
                self._recovery.rebalances[event.group] += 1
                if not event.members:
                    self._groups.emptied(event.group)

    # The control plane

    def raft_log_opened(self, node: str, log: RaftLogView) -> None:
        self._control_plane.raft_logs[node] = log

    def voted(self, node: str, request: VoteRequest) -> None:
        self._control_plane.voted(node, request)

    def won_election(self, node: str, epoch: int) -> None:
        self._control_plane.won_election(node, epoch)

    def committed(self, node: str, offset: int, epoch: int, records: Sequence[LogRecord]) -> None:
        self._elections.begin_commit()
        self._control_plane.raft_committed(node, offset, epoch, records)

    def znode_changed(self, client: str, tree: Tree, path: str) -> None:
        self._control_plane.znode_changed(client, tree, path)

    def took_charge(self, node: str, epoch: int) -> None:
        self._control_plane.took_charge(node, epoch)

    def acknowledged(self, node: str, records: Sequence[LogRecord]) -> None:
        self._control_plane.acknowledged(node, records)

    def _commit(self, record: LogRecord) -> None:
        match record:
            case PartitionRecord():
                if record.name not in self._partitions:
                    self._partitions[record.name] = Partition(record.name)
                partition = self._partitions[record.name]
                if partition.state is None:
                    self._topics.setdefault(topic_of(record.name), []).append(partition)
                self._change(partition, record)
            case RemoveTopicRecord():
                self._settings.remove_topic(record.name)
                self._transactions.topic_deleted(record.name)
                for partition in self._topics.pop(record.name, ()):
                    partition.start_over()
            case BrokerRecord():
                self._brokers.changed(record)
            case UnregisterBrokerRecord():
                self._brokers.unregistered(record.broker_id)
            case ConfigRecord():
                self._settings.commit(record.resource, record.values)
            case OffsetCommitRecord() | PendingOffsetsRecord():
                self._groups.offsets_committed(record)
            case GroupRecord():
                self._groups.stored(record)
            case RemoveGroupRecord() | RemoveClassicGroupRecord() | RemoveConsumerGroupRecord():
                self._groups.removed(record.group)
            case CurrentAssignmentRecord():
                self._ownership.stored(record)
            case RemoveMemberRecord():
                self._ownership.removed(record.group, record.member_id)
            case TopicRecord():
                self._ownership.topics[record.topic_id] = record.name
                if record.name in self._topics:
                    self._transactions.topic_grew(record.name)
                if record.name == OFFSETS_TOPIC and record.name in self._topics:
                    self._recovery.offsets_topic_grew = True

    def owns(self, group: str, member_id: str, partitions: TopicIdPartitions) -> None:
        if not self._commits.may_have_lost_records(group):
            self._ownership.owns(group, member_id, partitions)

    def _change(self, partition: Partition, new: PartitionRecord) -> None:
        kraft = not self._control_plane.zookeeper
        if partition.state and partition.state.leader != new.leader:
            self._replication.compare_replicas(partition)
        self._elections.check_change(partition, new, kraft)
        self._isr.check_change(partition, new, kraft)
        partition.change(new)

    # Brokers and their logs

    def configured(
        self, broker: int, file: Mapping[str, str], dynamic: Mapping[str, Mapping[str, str]]
    ) -> None:
        self._settings.heard(broker, file, dynamic)
        if any(
            each.get(_VERIFICATION, "").lower() == "false" for each in (file, *dynamic.values())
        ):
            self._transactions.verified = False

    def log_opened(self, broker: int, log: LogView) -> None:
        partition = self._partitions[log.partition]
        before = partition.replicas.get(broker)
        partition.replicas[broker] = replica = Replica(broker, log)
        if before is None:
            return
        replica.cleaned, replica.had = before.cleaned, before.had
        if log.end_offset < before.log.end_offset:
            replica.had = max(before.had, before.log.end_offset)
            if self._control_plane.zookeeper:
                partition.trusted_after_loss = tuple({*partition.trusted_after_loss, broker})

    def log_deleted(self, broker: int, log: LogView) -> None:
        partition = self._partitions[log.partition]
        del partition.replicas[broker]
        self._deletions.log_deleted(partition, broker, log)

    def became_leader(self, broker: int, log: LogView, epoch: int) -> None:
        partition = self._partitions[log.partition]
        self._replication.became_leader(
            partition, partition.replicas[broker], epoch, self._loop.now
        )
        self._transactions.became_leader(partition)
        self._follow_offsets_topic(partition)

    def proposed(self, proposal: IsrProposal) -> None:
        self._isr.proposed(self._partitions[proposal.partition], proposal, self._loop.now)

    def appended(self, log: LogView, batch: Batch) -> None:
        partition = self._partitions[log.partition]
        leader, transactional = partition.leader, batch.transactional
        if transactional:
            self._transactions.seen_in(partition.name)
        if leader is None or leader.log is not log or batch.leader_epoch != partition.epoch:
            return
        self._idempotence.appending(partition, leader, batch)
        if transactional:
            self._transactions.appending(partition, batch)
        partition.history.append(batch)
        leader.appended_at = self._loop.now

    def refused(self, broker: int, partition: str, batch: Batch, error: int) -> None:
        known = self._partitions.get(partition)
        if known and known.leader and known.leader.broker == broker:
            self._idempotence.refused(known, known.leader, batch, error)
            # A leader that cannot ask a transaction's coordinator says NOT_ENOUGH_REPLICAS too.
            if not batch.transactional:
                self._replication.write_failed(known, known.leader, -1, error)

    def gave_up(self, broker: int, partition: str, offset: int, error: int) -> None:
        known = self._partitions[partition]
        if known.leader and known.leader.broker == broker:
            self._replication.write_failed(known, known.leader, offset, error)

    def high_watermark_moved(self, log: LogView) -> None:
        self._replication.high_watermark_moved(partition := self._partitions[log.partition], log)
        if log.partition in self._commits.shards:
            self._follow_offsets_topic(partition)

    def served(self, log: LogView, end_offset: int) -> None:
        self._replication.served(self._partitions[log.partition], log, end_offset)

    def served_committed(
        self, log: LogView, batches: Sequence[Batch], aborted: Sequence[AbortedTransaction]
    ) -> None:
        self._transactions.served(self._partitions[log.partition], log, batches, aborted)

    def asked_to_delete(self, broker: int, log: LogView, offset: int) -> None:
        if (partition := self._partitions[log.partition]).is_current(log):
            self._deletions.requested(partition, log, self._settings_of(broker, log), offset)

    def retention_ran(self, broker: int, log: LogView, before: Sequence[SegmentView]) -> None:
        if log.end_offset and (partition := self._partitions[log.partition]).is_current(log):
            replica, settings = partition.replicas[broker], self._settings_of(broker, log)
            timestamp = self._loop.timestamp
            if log.segments != before:
                self._deletions.segments_deleted(partition, replica, settings, before, timestamp)
            self._cleanup.retention_ran(partition, replica, settings, timestamp)
            readings = self._settings.readings[broker]
            self._cleanup.check_active_segment(partition, replica, settings, readings)

    def cleaner_ran(self, broker: int, log: LogView, before: Sequence[SegmentView]) -> None:
        if log.end_offset and (partition := self._partitions[log.partition]).is_current(log):
            replica, settings = partition.replicas[broker], self._settings_of(broker, log)
            if log.segments != before:
                self._deletions.compacted(
                    partition, replica, settings, before, self._loop.timestamp
                )
            else:
                self._cleanup.cleaner_passed(partition, replica, settings)

    def _settings_of(self, broker: int, log: LogView) -> Settings:
        return self._settings.on_broker(broker, topic_of(log.partition))

    # Coordinators

    def coordinator_wrote(
        self, node: str, shard: str, records: Sequence[CoordinatorRecord]
    ) -> None:
        self._commits.written(node, shard, records)
        # The offsets topic does not keep a commit's generation, so it is looked at on its way in.
        for record in records if shard and self._commits.in_charge(node, shard) else ():
            lost = self._commits.may_have_lost_records(record.group)
            if isinstance(record, OffsetCommitRecord | PendingOffsetsRecord) and not lost:
                self._groups.offsets_committed(record)

    def coordinator_acknowledged(
        self, node: str, shard: str, records: Sequence[CoordinatorRecord]
    ) -> None:
        self._commits.acknowledged(node, shard, records)

    def offsets_loaded(
        self, node: str, shard: str, offset_of: Callable[[str, str], int | None]
    ) -> None:
        self._commits.loaded(node, shard, offset_of)

    def offsets_fetched(
        self,
        node: str,
        shard: str,
        group: str,
        wanted: Sequence[str] | None,
        offsets: Mapping[str, int],
    ) -> None:
        self._commits.fetched(node, shard, group, wanted, offsets)

    def transaction_changed(self, node: str, record: TransactionRecord) -> None:
        self._transactions.changed(record)

    def marker_forced(self, producer_id: int) -> None:
        self._transactions.overruled.add(producer_id)

    def _follow_offsets_topic(self, partition: Partition) -> None:
        for record in self._commits.newly_committed(partition):
            self._commit(record)

    # Clients

    def transaction_ended(
        self, producer: str, producer_id: int, epoch: int, committed: bool
    ) -> None:
        self._transactions.ended(producer, producer_id, epoch, committed)

    def given_committed(self, consumer: str, partition: str, batch: Batch) -> None:
        self._transactions.given(consumer, self._partitions[partition], batch)

    def acked(
        self,
        producer: str,
        partition: str,
        batch: Batch,
        acks: int,
        sent_at: Sequence[tuple[int, int]],
        in_transit: Callable[[], bool] | None = None,
    ) -> None:
        if acks == ACKS_ALL:
            self._replication.acknowledged_by_all(self._partitions[partition], batch)
