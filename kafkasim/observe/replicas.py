"""Writes the brokers' part of the ledger: who holds and leads each partition, and how well."""

from kafkasim.observe.evidence import Evidence
from kafkasim.observe.ledger import Ledger, PartitionLedger
from kafkasim_actors.observer import LogView
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_protocol.messages.produce import ACKS_ALL
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord
from kafkasim_protocol.names import NO_LEADER
from kafkasim_protocol.records import preloaded


class Replicas:
    def __init__(
        self, loop: VirtualLoop, ledger: Ledger, evidence: Evidence, metadata: MetadataImage
    ) -> None:
        self._loop = loop
        self._ledger = ledger
        self._evidence = evidence
        self._metadata = metadata
        self._partitions = ledger.partitions
        self._dead_since_registering: set[int] = set()

    def log_opened(self, broker: int, log: LogView) -> None:
        partition = self._partitions[log.partition]
        before = partition.replicas.get(broker)
        if before and log.end_offset < before.end_offset and self._metadata.controller.zookeeper:
            partition.trusted_after_loss |= {broker}
        partition.replicas[broker] = log

    def disk_wiped(self, broker: int) -> None:
        for partition in self._partitions.values():
            log = partition.replicas.pop(broker, None)
            if log and log.end_offset and self._metadata.controller.zookeeper:
                partition.trusted_after_loss |= {broker}

    def broker_down(self, broker: int) -> None:
        self._dead_since_registering.add(broker)
        for state in self._metadata.partitions.values():
            if state.leader == broker:
                self._partitions[state.name].unavailable.run(True, self._loop.now)

    def broker_changing(self, new: BrokerRecord) -> None:
        """Call it before the metadata has the record."""
        known = self._metadata.brokers.get(new.broker_id)
        if known is None or known.epoch != new.epoch:
            self._dead_since_registering.discard(new.broker_id)
            return
        for name in set(known.offline_partitions).difference(new.offline_partitions):
            outage = self._evidence.outages.get(name)
            if outage and outage.ended_at is None and self._could_lead(new.broker_id, name):
                outage.passed_over = new.broker_id

    def _could_lead(self, broker: int, name: str) -> bool:
        state = self._metadata.partitions.get(name)
        if state is None:
            return False
        fallback = state.last_known_leader == broker and not state.elr
        return fallback or self._evidence.topic_config(name).unclean_leader_election_enable

    def partition_changing(self, new: PartitionRecord) -> None:
        """Call it before the metadata has the record."""
        old = self._metadata.partitions.get(new.name)
        partition, now = self._partitions[new.name], self._loop.now
        partition.topic_id = new.topic_id
        if old and partition.trusted_after_loss:
            partition.trusted_after_loss -= set(new.isr) - set(old.isr)  # These have caught up.
        if old and old.leader != new.leader:
            unclean = _is_unclean(old, new)
            if new.leader != NO_LEADER:
                self._ledger.elections["unclean" if unclean else "clean"] += 1
            self._evidence.leader_changed(old, new, unclean)
        offline = new.leader == NO_LEADER
        dead = new.leader in self._dead_since_registering
        partition.leaderless.run(offline, now)
        partition.unavailable.run(offline or dead, now)

    def time_replication(self, state: PartitionRecord) -> None:
        partition, now = self._partitions[state.name], self._loop.now
        # As in Kafka, replicas that a reassignment is still adding do not count.
        short = len(state.isr) < len(state.replicas) - len(state.adding)
        min_isr = 0
        if short:
            min_isr = self._evidence.topic_config(state.name, state.leader).min_insync_replicas
        partition.under_replicated.run(short, now)
        partition.under_min_isr.run(len(state.isr) < min_isr, now)

    def take_over(
        self, partition: PartitionLedger, broker: int, log: LogView, epoch: int, cut: int
    ) -> None:
        """The partition's history becomes that of a new leader, whose log differs from `cut` on."""
        history = partition.history
        gone = history.truncate(cut)
        for batch in log.batches_from(cut):
            history.append(batch)
        gone = gone.minus(history.stored)
        if partition.epoch < 0 and log.preloaded_until:  # To lose these is harm too.
            partition.acked[preloaded.ORIGIN].add(0, log.preloaded_until)
            self._ledger.acks[preloaded.ORIGIN] = ACKS_ALL
        if broker in partition.trusted_after_loss:
            partition.trusted_after_loss -= {broker}
            self._evidence.trusted_after_loss(partition.name)
        if self._metadata.partitions[partition.name].leader_epoch == epoch:
            partition.unavailable.run(False, self._loop.now)
        self._evidence.succession(partition, broker, epoch, cut, gone)
        for group in self._ledger.groups.values():
            if reading := group.readings.get(partition.name):
                reading.frontier = min(reading.frontier, cut)
        partition.leader, partition.epoch, partition.log = broker, epoch, log
        partition.committed = max(min(partition.committed, cut), log.high_watermark)


def _is_unclean(old: PartitionRecord, new: PartitionRecord) -> bool:
    """Whether a new leader may lack committed records, whatever the controller calls it."""
    if new.leader == NO_LEADER or new.leader in old.isr or new.leader in old.elr:
        return False
    # A reassignment can end with a leader that joined the ISR in the same step.
    reassigned = not set(old.replicas) <= set(new.replicas) and new.leader in new.isr
    return new.unclean or not reassigned
