"""The guarantees of a replicated partition: who may lead it, and what its replicas must hold."""

from kafkasim.check.partition import Partition, Replica
from kafkasim.check.settings import ClusterSettings
from kafkasim.check.violations import Violate
from kafkasim_actors.observer import LogView
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER, broker_name, topic_of
from kafkasim_protocol.records.batch import Batch


class ReplicationAudit:
    def __init__(self, settings: ClusterSettings, violate: Violate) -> None:
        self._settings = settings
        self._violate = violate
        # Nodes that have died since they registered, and so may have less than the ISR implies.
        self._dead_since_registering: set[str] = set()
        self.unclean_requested: set[str] = set()

    def broker_registered(self, broker: int) -> None:
        self._dead_since_registering.discard(broker_name(broker))

    def broker_died(self, node: str) -> None:
        self._dead_since_registering.add(node)

    def partition_changed(self, partition: Partition, new: PartitionRecord) -> None:
        old = partition.state
        if old and old.leader != new.leader:
            self.compare_replicas(partition)
            self._check_election(partition, old, new)
        partition.state = new
        if old:
            joined = [broker for broker in new.isr if broker not in old.isr]
            left = [broker for broker in old.replicas if broker not in new.replicas]
            partition.dismissed = tuple({*partition.dismissed, *left}.difference(joined))
            if partition.trusted_after_loss:
                partition.trusted_after_loss = tuple({*partition.trusted_after_loss} - {*joined})

    def _check_election(
        self, partition: Partition, old: PartitionRecord, new: PartitionRecord
    ) -> None:
        if new.leader_epoch <= old.leader_epoch:
            detail = f"brokers {old.leader} and {new.leader} share epoch {new.leader_epoch}"
            self._violate("one_leader_per_epoch", new.name, detail)
        safe = (*old.isr, *old.elr)
        reassigned = not set(old.replicas) <= set(new.replicas) and new.leader in new.isr
        if new.leader == NO_LEADER or new.leader in safe or (reassigned and not new.unclean):
            return
        # The registration that empties the ELR can be the very one that allows this election.
        none_safe = all(broker_name(broker) in self._dead_since_registering for broker in safe)
        if (
            self._settings.on_controller(topic_of(new.name)).unclean_leader_election
            or new.name in self.unclean_requested
            or (none_safe and new.leader == old.last_known_leader)
        ):
            self.unclean_requested.discard(new.name)
            partition.unclean_epoch = new.leader_epoch
        else:
            detail = f"broker {new.leader} was elected from outside the ISR {list(old.isr)}"
            self._violate("clean_election", new.name, detail)

    def became_leader(self, partition: Partition, replica: Replica, epoch: int) -> None:
        log, broker = replica.log, replica.broker
        replica.epoch, replica.high_watermark = epoch, log.high_watermark
        if not partition.is_current(log) or epoch < partition.epoch:
            return
        if epoch == partition.epoch and partition.leader and partition.leader.broker != broker:
            detail = f"brokers {partition.leader.broker} and {broker} both lead in epoch {epoch}"
            self._violate("one_leader_per_epoch", partition.name, detail)
        agreed = partition.history.agrees_until(log)
        trusted = broker in partition.trusted_after_loss
        if trusted:
            partition.trusted_after_loss = tuple({*partition.trusted_after_loss} - {broker})
            partition.unclean_epoch = max(partition.unclean_epoch, epoch)
            partition.rewritten = partition.rewritten or epoch == partition.epoch
        unclean = trusted or partition.unclean_epoch > partition.epoch
        if agreed < partition.committed and not unclean:
            detail = (
                f"broker {broker} took over cleanly with a log that agrees only up to offset"
                f" {agreed}, and lacks committed records (high watermark {partition.committed})"
            )
            self._violate("committed_records_survive", partition.name, detail)
        partition.history.follow(log, 0 if unclean else agreed)
        partition.leader, partition.epoch = replica, epoch
        partition.committed = max(min(partition.committed, agreed), log.high_watermark)

    def high_watermark_moved(self, partition: Partition, log: LogView) -> None:
        leader, offset = partition.leader, log.high_watermark
        replica = leader if leader and leader.log is log else partition.replica_with(log)
        for batch in log.batches_from(replica.high_watermark):
            if batch.base_offset >= offset:
                break
            partition.ever_committed[batch.origin].add(batch.serial, batch.serial + batch.span)
            if replica is not leader:
                self._check_deposed_commit(partition, replica, batch)
        replica.high_watermark = offset
        if replica is leader and offset > partition.committed:
            partition.committed = offset
            self.check_in_sync_replicas(partition)

    def _check_deposed_commit(self, partition: Partition, replica: Replica, batch: Batch) -> None:
        """A leader that has not heard of its successor may commit only what that one has."""
        if (
            partition.is_current(replica.log)
            and partition.unclean_epoch < replica.epoch
            and not partition.history.holds(batch)
        ):
            detail = (
                f"broker {replica.broker}, already deposed, committed offset {batch.base_offset},"
                " which its successor lacks"
            )
            self._violate("committed_records_survive", partition.name, detail)

    def check_in_sync_replicas(self, partition: Partition) -> None:
        state, committed = partition.state, partition.committed
        if state is None or state.leader_epoch != partition.epoch or partition.rewritten:
            return
        for member in state.isr:
            replica = partition.replicas.get(member)
            end = replica.log.end_offset if replica else 0
            if end < committed and not self._may_have_lost_records(partition, member):
                detail = f"it is at {committed} while broker {member}, in sync, ends at {end}"
                self._violate("high_watermark_is_replicated", partition.name, detail)

    def _may_have_lost_records(self, partition: Partition, broker: int) -> bool:
        return (
            broker in partition.trusted_after_loss
            or broker_name(broker) in self._dead_since_registering
        )

    def acknowledged_by_all(self, partition: Partition, batch: Batch) -> None:
        committed = partition.ever_committed[batch.origin]
        if committed.size == committed.end >= batch.serial + batch.span or partition.rewritten:
            return  # The usual case, with no gaps, needs no search.
        if committed.overlap(batch.serial, batch.serial + batch.span) < batch.span:
            detail = f"{batch.origin} was acknowledged with acks=all for uncommitted records"
            self._violate("committed_records_survive", partition.name, detail)

    def served(self, partition: Partition, log: LogView, end_offset: int) -> None:
        leader = partition.leader
        limit = partition.committed if leader and leader.log is log else log.high_watermark
        if end_offset > limit:
            detail = f"a consumer read up to offset {end_offset}; the high watermark is {limit}"
            self._violate("no_read_past_high_watermark", partition.name, detail)

    def compare_replicas(self, partition: Partition) -> None:
        """Compare each in-sync replica with the history, from where the last audit ended."""
        state = partition.state
        if state is None or state.leader_epoch != partition.epoch or partition.rewritten:
            return
        for member in state.isr if partition.committed else ():
            replica = partition.replicas.get(member)
            if replica is None or not partition.is_current(log := replica.log):
                continue
            if self._may_have_lost_records(partition, member):
                continue
            start = replica.audited_until if replica.audited_in >= partition.unclean_epoch else 0
            start, end = max(start, log.start_offset), min(log.end_offset, partition.committed)
            if start < end:
                offset = partition.history.first_difference(log, start, end)
                if offset is not None:
                    detail = f"broker {member} differs from the leader at offset {offset}"
                    self._violate("replicas_agree", partition.name, detail)
            replica.audited_in, replica.audited_until = partition.epoch, end
