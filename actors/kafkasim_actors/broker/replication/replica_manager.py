"""Makes this broker's replicas lead or follow as the metadata says."""

from collections.abc import Callable, Collection

from kafkasim_actors.broker.context import BrokerContext, TopicMetrics
from kafkasim_actors.broker.log_manager import LogManager
from kafkasim_actors.broker.replication.alter_partition import AlterPartitionManager
from kafkasim_actors.broker.replication.leadership import Follower, Leadership
from kafkasim_actors.broker.replication.partition import Partition
from kafkasim_actors.broker.replication.replica_fetcher import ReplicaFetchers
from kafkasim_actors.broker.replication.throttle import ReplicationQuota, is_listed
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import every
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.alter_partition import IsrDecision, IsrProposal
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord
from kafkasim_protocol.names import topic_of
from kafkasim_protocol.records.batch import Batch
from kafkasim_protocol.settings.broker import THROTTLED_RATES

# Partition.makeFollower holds the lock that appends need. The requests that pile up behind it are
# refused together, and a producer that is not idempotent can retry them in another order.
_MOST_TO_STEP_DOWN = 25 * MS


class ReplicaManager:
    def __init__(self, context: BrokerContext, logs: LogManager) -> None:
        self._context = context
        self._clock = context.clock
        self._logs = logs
        new_quota = context.process.seam(ReplicationQuota)
        self.leader_quota = new_quota(context.clock, context.config)
        self.follower_quota = new_quota(context.clock, context.config)
        self._fetchers = ReplicaFetchers(
            context, self.follower_quota, self.complete_delayed_fetches
        )
        self._alter_partition = AlterPartitionManager(context, self._on_isr_decision)
        self._new_leadership = context.process.seam(Leadership)
        self._lag_time = context.config.replica_lag_time_max_ms * MS
        self.partitions: dict[str, Partition] = {}
        # Long polls to look at again once the work in hand is done, so that each sees all of it.
        self.woken: dict[Callable[[], None], None] = {}
        # Told which partitions have changed and which topics are gone, once the replicas know.
        self.listeners: list[Callable[[Collection[str], Collection[str]], None]] = []
        self.in_controlled_shutdown = False
        self.isr_shrinks = 0
        self.isr_expands = 0
        logs.on_new_start = self._on_new_start
        every(context.process, self._lag_time // 2, self._maybe_shrink_isrs)

    @property
    def logs(self) -> LogManager:
        return self._logs

    def missing_error(self, name: str) -> int:
        """Why this broker has no such replica."""
        if name in self._logs.offline_partitions:
            return Error.KAFKA_STORAGE_ERROR
        known = name in self._context.image.partitions
        return Error.NOT_LEADER_OR_FOLLOWER if known else Error.UNKNOWN_TOPIC_OR_PARTITION

    def leader_hint(self, name: str) -> tuple[int, int]:
        """The leader and its epoch, which save a misdirected client a Metadata call (KIP-951)."""
        state = self._context.image.partitions.get(name)
        return (state.leader, state.leader_epoch) if state else (-1, -1)

    def complete_delayed_fetches(self) -> None:
        while self.woken:
            woken, self.woken = self.woken, {}
            for try_complete in woken:
                try_complete()

    def apply_metadata(
        self, changed: Collection[str], deleted_topics: Collection[str] = ()
    ) -> None:
        """Kafka's ReplicaManager.applyDelta."""
        for name in changed:
            state = self._context.image.partitions.get(name)
            if state and self._context.broker_id not in state.replicas:
                state = None
            log = self._logs.logs.get(name)
            # By id (KIP-516), or a topic made again under its name would inherit old records.
            if log and (state is None or state.topic_id != log.topic_id):
                self._stop(name)
                self._logs.delete(name)
            if name in self._logs.offline_partitions:
                self._stop(name)
            elif state:
                self._host(state)
        for listener in self.listeners:
            listener(changed, deleted_topics)
        self._fetchers.fetch()
        self.complete_delayed_fetches()

    def raise_min_isr(self) -> None:
        """Ahead of the other settings. With an ISR that shrinks at the same moment, the high
        watermark could otherwise pass a replica that has just been made an eligible leader."""
        for partition in self.partitions.values():
            config = self._context.topic_config(topic_of(partition.name))
            if config.min_insync_replicas > partition.log.config.min_insync_replicas:
                partition.log.config = config

    def apply_configs(self) -> None:
        leader, follower = map(self._context.dynamic_only, THROTTLED_RATES)
        self.leader_quota.bound = leader.leader_replication_throttled_rate
        self.follower_quota.bound = follower.follower_replication_throttled_rate
        for partition in self.partitions.values():
            partition.log.config = self._context.topic_config(topic_of(partition.name))
            self._mark_throttled(partition)
            if partition.leadership:
                self._tell_observer(partition)

    def append(self, partition: Partition, leadership: Leadership, batch: Batch) -> Batch:
        """Give a batch its place in a leader's log. Raises NoSpaceError."""
        log = partition.log
        batch = batch.placed(log.end_offset, leadership.epoch)
        leadership.before_append()
        log.append(batch, self._clock.now)
        partition.metrics.bytes_in += batch.size
        partition.metrics.messages_in += batch.records
        self._context.process.observer.appended(log, batch)
        partition.on_append()
        self.maybe_increment_high_watermark(partition, leadership)
        return batch

    def maybe_increment_high_watermark(self, partition: Partition, leadership: Leadership) -> None:
        """Kafka looks only after an append, a follower's progress or a change of the ISR. So a
        high watermark that time or a new setting has freed stands still until one of those."""
        if leadership.maybe_increment_high_watermark(self._clock.now):
            self._context.process.observer.high_watermark_moved(partition.log)
            partition.on_high_watermark(leadership)

    def on_follower_fetch(
        self, partition: Partition, leadership: Leadership, follower: Follower, offset: int
    ) -> None:
        moved = offset != follower.end_offset
        leadership.on_fetch(follower, offset, self._clock.now)
        if follower.broker_id not in leadership.maximal_isr and (
            proposal := leadership.maybe_expand_isr(follower)
        ):
            self._alter_partition.submit(proposal)
        if moved and offset > partition.log.high_watermark:
            self.maybe_increment_high_watermark(partition, leadership)

    def _on_new_start(self, name: str) -> None:
        """A consumer that waits behind an open transaction may now be out of range."""
        if partition := self.partitions.get(name):
            for watcher in partition.consumer_watchers:
                watcher.changed(name, True)
            self.complete_delayed_fetches()

    def _host(self, state: PartitionRecord) -> None:
        context = self._context
        partition = self.partitions.get(state.name)
        if partition is None:
            topic = topic_of(state.name)
            log = self._logs.get_or_create(state.name, state.topic_id)
            log.config = context.topic_config(topic)
            metrics = context.topic_metrics.get(topic) or TopicMetrics()
            context.topic_metrics[topic] = metrics
            partition = self.partitions[state.name] = Partition(state, log, metrics)
            self._mark_throttled(partition)
            new_epoch = True
        elif state.partition_epoch <= partition.state.partition_epoch:
            # As in Kafka's Partition.makeLeader. AlterPartition's answer can overtake the
            # metadata, which must not then put an older ISR back.
            return
        else:
            new_epoch = state.leader_epoch != partition.state.leader_epoch
        if state.leader == context.broker_id:
            self._make_leader(partition, state, new_epoch)
        else:
            if partition.leadership:
                busy = _MOST_TO_STEP_DOWN - context.process.random.randrange(_MOST_TO_STEP_DOWN)
                partition.locked_until = self._clock.now + busy
            partition.state = state
            partition.leadership = None
            # ReplicaManager.applyLocalFollowersDelta: it would only be refused a place in the ISR.
            if self.in_controlled_shutdown and context.broker_id not in state.isr:
                self._fetchers.unfollow(state.name)
            elif new_epoch:
                self._fetchers.follow(partition)
        self._tell_observer(partition)
        if new_epoch:
            partition.wake_everyone()

    def _mark_throttled(self, partition: Partition) -> None:
        config, name, broker = partition.log.config, partition.name, self._context.broker_id
        partition.leader_throttled = is_listed(
            config.leader_replication_throttled_replicas, name, broker
        )
        listed = is_listed(config.follower_replication_throttled_replicas, name, broker)
        if listed != partition.follower_throttled:
            partition.follower_throttled = listed
            self._fetchers.throttle_changed(partition)

    def _make_leader(self, partition: Partition, state: PartitionRecord, new_epoch: bool) -> None:
        context, now = self._context, self._clock.now
        partition.state = state
        if partition.leadership and not new_epoch:
            self._update_isr(partition, partition.leadership)
        else:
            self._fetchers.unfollow(partition.name)
            log = partition.log
            partition.leadership = self._new_leadership(
                state, log, self._lag_time, self._registration, now
            )
            context.process.observer.became_leader(context.broker_id, log, state.leader_epoch)
        self.maybe_increment_high_watermark(partition, partition.leadership)

    def _update_isr(self, partition: Partition, leadership: Leadership) -> None:
        growth = len(partition.state.isr) - len(leadership.state.isr)
        self.isr_expands += growth > 0
        self.isr_shrinks += growth < 0
        leadership.update(partition.state, self._clock.now)
        partition.recheck_followers()

    def _stop(self, name: str) -> None:
        if partition := self.partitions.pop(name, None):
            self._fetchers.unfollow(name)
            partition.leadership = None
            self._context.process.observer.replica_changed(self._context.broker_id, name, None, 0)
            partition.wake_everyone()

    def _tell_observer(self, partition: Partition) -> None:
        context, min_isr = self._context, partition.log.config.min_insync_replicas
        context.process.observer.replica_changed(
            context.broker_id, partition.name, partition.state, min_isr
        )

    def _registration(self, broker_id: int) -> BrokerRecord | None:
        return self._context.image.brokers.get(broker_id)

    def _maybe_shrink_isrs(self) -> None:
        clock = self._clock
        if clock.skipping or clock.now - clock.resumed_at <= self._lag_time:
            return  # Every follower would have been fetching until the skip ended.
        for partition in self.partitions.values():
            if partition.leadership and (
                proposal := partition.leadership.maybe_shrink_isr(clock.now)
            ):
                self._alter_partition.submit(proposal)

    def _on_isr_decision(self, proposal: IsrProposal, decision: IsrDecision) -> None:
        partition = self.partitions.get(proposal.partition)
        leadership = partition.leadership if partition else None
        if partition is None or leadership is None or leadership.proposal is not proposal:
            return
        if not decision.error:
            partition.state = partition.state._replace(
                isr=decision.isr, partition_epoch=decision.partition_epoch
            )
        elif decision.error != Error.INELIGIBLE_REPLICA:
            # Kafka's Partition.handleAlterPartitionError. The proposal may have been committed all
            # the same, so it stands until metadata tells: forgetting a new member would be unsafe.
            return
        self._update_isr(partition, leadership)
        self._tell_observer(partition)
        self.maybe_increment_high_watermark(partition, leadership)
        self.complete_delayed_fetches()
