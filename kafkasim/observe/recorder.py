"""Watches a run, and writes the ledger, the journal and the evidence for findings."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from kafkasim.observe.backlogs import Backlogs
from kafkasim.observe.capacity import Capacity
from kafkasim.observe.copies import Copies
from kafkasim.observe.deaths import Deaths
from kafkasim.observe.events import FaultStarted, GuaranteeBroken, RecordsFailed, metadata_events
from kafkasim.observe.evidence import Evidence
from kafkasim.observe.journal import Journal
from kafkasim.observe.ledger import Ledger, PartitionLedger
from kafkasim.observe.obstacles import Obstacles
from kafkasim.observe.offsets_topic import OffsetsTopic
from kafkasim.observe.progress import Progress
from kafkasim.observe.ranges import RecordSet
from kafkasim.observe.readers import Readers
from kafkasim.observe.replicas import Replicas
from kafkasim.observe.slowness import NOTICEABLE, Slowness
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim.observe.stalls import StallPatrol
from kafkasim.observe.throttling import Throttling
from kafkasim.observe.writability import PartitionWrites, Writability
from kafkasim_actors.events import DiskFull, Event, GroupJoined, NodeDown, NodeUp, OffsetReset
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.observer import LogView, Observer, RaftLogView, RecordId, RecordsView
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_protocol.errors import DELIVERY_TIMEOUT, PRODUCER_DIED, Error
from kafkasim_protocol.metadata import zpaths
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import (
    BrokerRecord,
    ConfigRecord,
    CoordinatorRecord,
    GroupRecord,
    LogRecord,
    OffsetCommitRecord,
    PartitionRecord,
    RemoveMemberRecord,
    RemoveTopicRecord,
    TransactionEndRecord,
)
from kafkasim_protocol.metadata.ztree import Tree
from kafkasim_protocol.names import (
    OFFSETS_TOPIC,
    TRANSACTIONS_TOPIC,
    ZOOKEEPER,
    broker_name,
    topic_of,
)
from kafkasim_protocol.quotas import PRODUCER_BYTE_RATE, Entity
from kafkasim_protocol.records.batch import Batch

_REPEAT_FAILURES_AFTER = 30 * SECOND


class Violation(NamedTuple):
    invariant: str
    at: int
    detail: str


class Recorder(Observer):
    def __init__(self, loop: VirtualLoop, config: dict[str, str], on_brokers: bool) -> None:
        self._loop = loop
        self.image = ClusterImage()  # What is committed.
        self.journal = Journal()
        self.ledger = Ledger()
        self.evidence = Evidence(loop, self.image, config)
        self.throttling = Throttling(self.evidence.causes)
        self.violations: list[Violation] = []
        self._partitions = self.ledger.partitions
        self.writability = Writability(self.image.metadata)
        self.slowness = Slowness(self.ledger, self.writability)
        self.progress = Progress(self.image, self._partitions)
        self.backlogs = Backlogs(self.image, self.ledger)
        self.deaths = Deaths(self.evidence)
        self.capacity = Capacity(self.image.metadata, self._partitions)
        self._readers = Readers(loop, self.ledger, self.evidence, self.progress)
        self._replicas = Replicas(loop, self.ledger, self.evidence, self.image.metadata)
        self.copies = Copies(self.ledger, self.image, self.evidence)
        commit = partial(self._commit, OFFSETS_TOPIC)
        self.offsets_topic = OffsetsTopic(on_brokers, self.image, self.progress.groups, commit)
        self._obstacles = Obstacles()
        self._calm = False  # No fault was in force at the last look.
        self._broker_ids: dict[str, int] = {}
        self._committed_until = 0  # In the quorum's log.

    @property
    def now(self) -> int:
        return self._loop.now

    def guarantee_broken(self, invariant: str, detail: str) -> None:
        self.violations.append(Violation(invariant, self._loop.now, detail))
        self.journal.add(self._loop.now, "checker", GuaranteeBroken(invariant, detail))

    def event(self, node: str, event: Event) -> None:
        if self._loop.now >= 0:
            self.journal.add(self._loop.now, node, event)
            self.evidence.event(node, event)
        match event:
            case NodeDown():
                self._node_down(node)
                self.capacity.node_down(node, self._loop.now)
                self.deaths.node_down(node, event.reason, self._loop.now)
            case NodeUp():
                self.deaths.node_up(node, self._loop.now)
            case DiskFull():
                self.capacity.disk_full(node, event, self._loop.now)
            case FaultStarted(action="wipe_disk"):
                for name in filter(self._broker_ids.__contains__, event.nodes):
                    self._replicas.disk_wiped(self._broker_ids[name])
            case OffsetReset():
                self._readers.offset_reset(event)
            case GroupJoined():
                self.ledger.group(event.group).rebalances += 1

    def raft_log_opened(self, node: str, log: RaftLogView) -> None:
        self.evidence.voters.add(node)

    def committed(self, node: str, offset: int, epoch: int, records: Sequence[LogRecord]) -> None:
        """Only the first voter to apply an entry brings news."""
        if offset >= self._committed_until and epoch >= self.image.metadata.controller.epoch:
            self._committed_until = offset + 1
            for record in records:
                self._commit(node, record)

    def znode_changed(self, client: str, tree: Tree, path: str) -> None:
        present = path in tree.nodes
        record = zpaths.record_at(tree, path) if present else zpaths.record_of_deletion(path)
        if path.startswith(zpaths.BROKER_IDS):
            registered = self.image.metadata.brokers.get(int(path.rpartition("/")[2]))
            if record := record or (registered and registered._replace(fenced=True)):
                self._commit(ZOOKEEPER, record)
        elif record:
            self._commit(client, record)

    def _commit(self, node: str, record: LogRecord) -> None:
        if isinstance(record, OffsetCommitRecord):
            self._readers.offsets_committed(record)
        elif isinstance(record, TransactionEndRecord):
            for commit in self.image.groups.pending.committed_by(record):
                self._readers.offsets_committed(commit)
        else:
            self._metadata_committed(record)
            idle = isinstance(record, PartitionRecord) and self.is_idle(record.name)
            for event in () if idle else metadata_events(self.image.metadata, record):
                self.event(node, event)
        removed = self._removed_by(record)
        self.image.apply(record)
        match record:
            case PartitionRecord():
                self._replicas.time_replication(record)
                self.progress.partition_exists(record.name, self._loop.now)
                self.writability.judge(record.name, self._loop.now)
            case ConfigRecord():
                for state in self.image.metadata.partitions.values() if self._loop.now >= 0 else ():
                    self._replicas.time_replication(state)
            case GroupRecord():
                self._readers.members_stored(record.group, (m.client_id for m in record.members))
            case RemoveMemberRecord():
                left = self.image.groups.consumer_groups[record.group].members.values()
                self._readers.members_stored(record.group, (m.client_id for m in left))
        for name in removed:
            self.writability.stop_retrying(name, self._loop.now)

    def is_idle(self, partition: str) -> bool:
        """It belongs to a coordinator's topic, and nobody depends on it."""
        if self.offsets_topic.in_use and topic_of(partition) == TRANSACTIONS_TOPIC:
            return not self._partitions[partition].committed
        return self.offsets_topic.is_idle(partition)

    def _removed_by(self, record: LogRecord) -> list[str]:
        if not isinstance(record, RemoveTopicRecord):
            return []
        return [state.name for state in self.image.metadata.partitions_of(record.name)]

    def configured(
        self, broker: int, file: Mapping[str, str], dynamic: Mapping[str, Mapping[str, str]]
    ) -> None:
        self._broker_ids[broker_name(broker)] = broker
        self.evidence.broker_settings[broker] = dict(file)

    def log_opened(self, broker: int, log: LogView) -> None:
        self._replicas.log_opened(broker, log)

    def log_deleted(self, broker: int, log: LogView) -> None:
        del self._partitions[log.partition].replicas[broker]

    def became_leader(self, broker: int, log: LogView, epoch: int) -> None:
        partition = self._partitions[log.partition]
        if log.topic_id != partition.topic_id or epoch < partition.epoch:
            return
        partition.catch_up_with_retention()
        cut = partition.history.divergence(log)
        self.copies.unread(partition, cut)
        self._replicas.take_over(partition, broker, log, epoch, cut)
        if partition.name in self.offsets_topic.partitions:
            self._rewind_commits(partition.name, broker_name(broker), log, cut)
            self.offsets_topic.catch_up(partition)
        if partition.name in self.copies.outputs:
            self.copies.read(partition, self._loop.now)
        self.progress.truncated(partition.name, cut, self._loop.now)

    def _rewind_commits(self, name: str, node: str, log: LogView | None, offset: int) -> None:
        for lost in self.offsets_topic.rewind(name, log, offset):
            self.event(node, lost)
            self.evidence.commits_lost(lost, deleted=log is None)

    def coordinator_wrote(
        self, node: str, shard: str, records: Sequence[CoordinatorRecord]
    ) -> None:
        if shard:
            self.offsets_topic.written(records)

    def replica_changed(
        self, broker: int, partition: str, state: PartitionRecord | None, min_isr: int
    ) -> None:
        self.writability.replica_changed(broker, partition, state, min_isr, self._loop.now)

    def throttled(self, partition: str, follower: int, by: int, rate: int) -> None:
        self.capacity.throttled(partition, follower, by, rate, self._loop.now)

    def appended(self, log: LogView, batch: Batch) -> None:
        partition = self._partitions[log.partition]
        copies = len(partition.replicas)
        self.ledger.copies_written += copies
        self.ledger.payload_written += copies * len(batch.payload)
        if log is partition.log and batch.leader_epoch == partition.epoch:
            span = partition.history.append(batch)
            if span.duplicate or span.reordered:
                self.evidence.out_of_place(partition, span, batch)
        elif log.topic_id == partition.topic_id:
            self.evidence.written_by_deposed_leader(partition, batch)
        else:  # It goes with its deleted topic.
            records = RecordSet()
            records[batch.origin].add(batch.serial, batch.serial + batch.span)
            partition.delete_with_topic(records)

    def refused(self, broker: int, partition: str, batch: Batch, error: int) -> None:
        self.evidence.refused(broker, partition, error)

    def over_quota(
        self, broker: int, client: str, key: str, entity: Entity, bound: int, throttle_ms: int
    ) -> None:
        if key == PRODUCER_BYTE_RATE:
            self.writability.throttled_until[client] = self.now + throttle_ms * MS
        if news := self.throttling.add(broker, client, key, entity, bound, throttle_ms, self.now):
            self.event(broker_name(broker), news)

    def high_watermark_moved(self, log: LogView) -> None:
        partition = self._partitions[log.partition]
        if log is partition.log and log.high_watermark > partition.committed:
            partition.committed = log.high_watermark
            if partition.name in self.offsets_topic.partitions:
                self.offsets_topic.catch_up(partition)
            if partition.name in self.copies.outputs:
                self.copies.read(partition, self._loop.now)
            if partition.name in self.progress.caught_up:
                self.progress.records_committed(partition.name, self._loop.now)

    def sent(self, producer: str, count: int) -> None:
        self.ledger.producer(producer).sent += count

    def acked(
        self,
        producer: str,
        partition: str,
        batch: Batch,
        acks: int,
        sent_at: Sequence[tuple[int, int]],
        in_transit: Callable[[], bool] | None = None,
    ) -> None:
        if (ledger := self._partitions.get(partition)) is None:  # A real client, with acks=0.
            self.failed(producer, batch.span, Error.UNKNOWN_TOPIC_OR_PARTITION.name, partition)
            return
        account, now = self.ledger.producers[producer], self._loop.now
        if now - sent_at[-1][0] >= NOTICEABLE or partition in self.slowness.spells:
            self.slowness.acked(producer, partition, sent_at, now)
        account.acked += batch.span
        for when, count in sent_at:
            account.latencies.add(now - when, count)
        ledger.acked[batch.origin].add(batch.serial, batch.serial + batch.span)
        self.ledger.acks[batch.origin] = acks
        writes = self.writability.partitions[partition]
        writes.acked_at = now
        if writes.retrying:
            self.writability.stop_retrying(partition, now)
        if in_transit:
            if ledger.in_transit is None:
                ledger.in_transit = deque()
            while ledger.in_transit and not ledger.in_transit[0][1]():
                ledger.in_transit.popleft()
            ledger.in_transit.append((batch, in_transit))
            self.evidence.sent_unconfirmed(ledger, batch)

    def retried(
        self, producer: str, partition: str, error: int, waiting_since: int | None = None
    ) -> None:
        self.evidence.retried(producer, partition, error)
        if waiting_since is not None:
            self.writability.attempt_failed(producer, partition, Error(error).name, waiting_since)

    def failed(
        self,
        producer: str,
        count: int,
        error: str,
        where: str = "",
        limit: str = "",
        waiting_since: int | None = None,
    ) -> None:
        account, now = self.ledger.producer(producer), self._loop.now
        writability = self.writability
        if waiting_since is not None and error == DELIVERY_TIMEOUT:
            writability.unanswered(producer, where, waiting_since)
        blocked = writability.in_the_way(
            where, now if waiting_since is None else waiting_since, now
        )
        self.evidence.failed(producer, count, error, where, limit, blocked)
        if waiting_since is not None:
            writability.stop_retrying(where, now)
        account.errors[error] += count
        last_error, when = account.last_failure
        account.last_failure = (error, now)
        if error != last_error or now - when > _REPEAT_FAILURES_AFTER:
            self.event(producer, RecordsFailed(error))

    def handed_over(self, consumer: str, group: str, partition: str, offset: int) -> None:
        self._readers.handed_over(consumer, group, partition, offset)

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
        self._readers.processed(consumer, group, partition, batch, since, offset, count, timestamp)

    def processed_at_once(self, consumer: str, group: str, polled: Sequence[RecordsView]) -> None:
        self._readers.processed_at_once(consumer, group, polled)

    def coordinator_answered(self, producer: str) -> None:
        self.writability.coordinator_answered(producer, self._loop.now)

    def copies_to(
        self, processor: str, family: str, group: str, topics: tuple[str, ...], output: str
    ) -> None:
        self.copies.copies_to(processor, family, group, topics, output)

    def copied(
        self, processor: str, source: RecordId, offset: int, copy: RecordId, count: int
    ) -> None:
        self.copies.copied(processor, source, offset, copy, count)

    def subscribed(
        self, consumer: str, group: str, topics: tuple[str, ...], pattern: str | None
    ) -> None:
        self.progress.subscribe(consumer, group, topics, self._loop.now)
        self.progress.follow_pattern(consumer, group, pattern, self._loop.now)
        if topics or pattern:
            self.deaths.subscribed(consumer, group, topics)
        else:
            self.deaths.retired(consumer)

    def assigned(self, consumer: str, group: str, partitions: Sequence[str]) -> None:
        self._readers.assigned(consumer, group, partitions)

    def fetched(self, consumer: str, partition: str, offset: int, batches: Sequence[Batch]) -> None:
        self._readers.fetched(consumer, partition, offset, batches)

    def committing(self, consumer: str, group: str, partition: str, offset: int) -> None:
        self._readers.committing(consumer, group, partition, offset)

    def note_obstacles(self, cluster: ClusterSnapshot) -> None:
        """Call it when time starts, and whenever a fault has begun or ended."""
        writers: dict[str, list[str]] = {}
        for node in cluster.producers.values():
            for topic in node.setup.topics if node.up and not node.frozen else ():
                writers.setdefault(topic, []).append(node.name)
        self.copies.look_at(cluster)
        self._obstacles, self._calm = Obstacles(cluster), not cluster.faults_in_force
        self.writability.reconsider(self._obstacles, writers, cluster.now)

    def patrol(self, cluster: ClusterSnapshot) -> None:
        if not self._calm:  # Nodes also start and stop between faults.
            self.note_obstacles(cluster)
        self.copies.look_at(cluster)
        for producer in cluster.producers.values():
            self.writability.look_at(producer, cluster.now)
        self.slowness.look_at(cluster.producers)
        patrol = StallPatrol(cluster, self._obstacles, self.image, self.writability, self.evidence)
        for progress in self.progress.groups.values():
            self.progress.measure_lag(progress, cluster.now)
            patrol.look_at(self.progress, progress)
            self.backlogs.look_at(progress, cluster)
        self.capacity.patrol(cluster.now)
        self.forget_deleted()

    def forget_deleted(self) -> None:
        for partition in self._partitions.values():
            partition.catch_up_with_retention()
        self.copies.forget_deleted()
        for group in self.ledger.groups.values():
            for name, reading in group.readings.items():
                reading.forget_below(self._partitions[name].history.start)

    def _metadata_committed(self, record: LogRecord) -> None:
        match record:
            case PartitionRecord():
                if record.name not in self._partitions:
                    self._partitions[record.name] = PartitionLedger(record.name)
                    self.offsets_topic.partition_exists(record.name)
                    self.writability.partitions[record.name] = PartitionWrites()
                self._replicas.partition_changing(record)
            case BrokerRecord():
                self._replicas.broker_changing(record)
            case RemoveTopicRecord():
                for state in self.image.metadata.partitions_of(record.name):
                    self._end_topic(self._partitions[state.name])

    def _end_topic(self, partition: PartitionLedger) -> None:
        if partition.name in self.offsets_topic.partitions:
            self._rewind_commits(partition.name, self.image.metadata.controller.controller, None, 0)
        now = self._loop.now
        self.progress.topic_deleted(partition.name, now)
        partition.end_topic(now)
        self.progress.truncated(partition.name, 0, now)
        self.evidence.topic_ended(partition.name)
        self.copies.topic_ended(partition.name)
        for group in self.ledger.groups.values():
            if reading := group.readings.get(partition.name):
                reading.start_over()

    def _node_down(self, node: str) -> None:
        self._readers.node_down(node)
        self.coordinator_answered(node)  # Or it never will.
        if (account := self.ledger.producers.get(node)) and account.pending:
            self.failed(node, account.pending, PRODUCER_DIED)
            self.writability.producer_down(node, self._loop.now)
        if node in self._broker_ids:
            self.writability.broker_down(self._broker_ids[node], self._loop.now)
            self._replicas.broker_down(self._broker_ids[node])
