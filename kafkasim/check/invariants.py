"""Kafka's guarantees. Breaking one is a bug in the simulator, whatever the settings."""

from dataclasses import dataclass

from kafkasim.observe.events import GuaranteeBroken
from kafkasim.observe.history import Span
from kafkasim.observe.journal import Journal
from kafkasim.observe.ledger import Ledger, PartitionLedger
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.events import PartitionsAssigned
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_actors.storage.log import Log
from kafkasim_protocol.messages.produce import ACKS_ALL
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import OffsetCommitRecord, PartitionRecord
from kafkasim_protocol.names import NO_LEADER, broker_name, topic_of
from kafkasim_protocol.records.batch import Batch

MAX_VIOLATIONS = 100


@dataclass(frozen=True)
class Violation:
    invariant: str
    at: int
    detail: str


class Invariants:
    def __init__(
        self,
        loop: VirtualLoop,
        ledger: Ledger,
        image: ClusterImage,
        config: dict[str, str],
        journal: Journal,
    ) -> None:
        self._journal = journal
        self._loop = loop
        self._ledger = ledger
        self._image = image
        self._config = config
        self._found: dict[tuple[str, str], Violation] = {}
        self._audited: dict[Log, tuple[int, int]] = {}  # In which epoch, and up to which offset.
        self._owners: dict[str, tuple[int, dict[str, str]]] = {}
        self.unclean_requested: set[str] = set()
        # Brokers that have died since they registered, and so may have less than the ISR implies.
        self.dead_since_registering: set[str] = set()

    @property
    def violations(self) -> list[Violation]:
        return list(self._found.values())

    def violate(self, invariant: str, subject: str, detail: str) -> None:
        """Only the first for each subject is kept: the rest usually follow from it."""
        if len(self._found) < MAX_VIOLATIONS and (invariant, subject) not in self._found:
            violation = Violation(invariant, self._loop.now, f"{subject}: {detail}")
            self._found[invariant, subject] = violation
            self._journal.add(violation.at, "checker", GuaranteeBroken(invariant, violation.detail))

    def election(self, old: PartitionRecord, new: PartitionRecord) -> bool:
        """Returns whether it was unclean, whatever the controller calls it."""
        if new.leader_epoch <= old.leader_epoch:
            detail = f"brokers {old.leader} and {new.leader} share epoch {new.leader_epoch}"
            self.violate("one_leader_per_epoch", new.name, detail)
        safe = (*old.isr, *old.elr)
        reassigned = not set(old.replicas) <= set(new.replicas) and new.leader in new.isr
        if new.leader == NO_LEADER or new.leader in safe or (reassigned and not new.unclean):
            return False
        metadata = self._image.metadata
        config = metadata.topic_config(metadata.broker_config(self._config), topic_of(new.name))
        # The registration that empties the ELR can be the very one that allows this election.
        none_safe = all(broker_name(b) in self.dead_since_registering for b in safe)
        if not (
            config.unclean_leader_election_enable
            or new.name in self.unclean_requested
            or (none_safe and new.leader == old.last_known_leader)
        ):
            detail = f"broker {new.leader} was elected from outside the ISR {list(old.isr)}"
            self.violate("clean_election", new.name, detail)
            return False
        self.unclean_requested.discard(new.name)
        return True

    def same_epoch(self, partition: PartitionLedger, broker: int) -> None:
        if broker != partition.leader:
            detail = f"brokers {partition.leader} and {broker} both lead in epoch {partition.epoch}"
            self.violate("one_leader_per_epoch", partition.name, detail)

    def new_leader(
        self, partition: PartitionLedger, broker: int, cut: int, gone: RecordSet
    ) -> None:
        """`partition` still describes the leader before."""
        if partition.unclean_epoch > partition.epoch:
            return
        promised = [o for o in gone.common(partition.acked) if self._ledger.acks[o] == ACKS_ALL]
        if cut < partition.committed or promised:
            detail = (
                f"broker {broker} took over cleanly with a log that agrees only up to offset {cut},"
                f" and lacks committed records (high watermark {partition.committed})"
            )
            self.violate("committed_records_survive", partition.name, detail)

    def acked_by_all(self, partition: PartitionLedger, batch: Batch) -> None:
        stored = partition.history.stored[batch.origin]
        if stored.end >= batch.serial + batch.span and stored.size == stored.end:
            return
        if partition.unclean_epoch < 0 and not stored.overlap(batch.serial, batch.serial + 1):
            detail = f"{batch.origin} was acknowledged for records that the leader does not have"
            self.violate("committed_records_survive", partition.name, detail)

    def high_watermark(self, partition: PartitionLedger, offset: int) -> None:
        state = self._image.metadata.partitions[partition.name]
        for member in state.isr if state.leader_epoch == partition.epoch else ():
            log = partition.replicas.get(member)
            end = log.end_offset if log else 0
            excused = member in partition.trusted_after_loss or partition.rewritten
            if (
                end < offset
                and not excused
                and broker_name(member) not in self.dead_since_registering
            ):
                detail = f"it rose to {offset} while broker {member}, in sync, ends at {end}"
                self.violate("high_watermark_is_replicated", partition.name, detail)

    def read(self, partition: PartitionLedger, log: Log, end_offset: int) -> None:
        limit = partition.committed if log is partition.log else log.high_watermark
        if end_offset > limit:
            detail = f"a consumer read up to offset {end_offset}; the high watermark is {limit}"
            self.violate("no_read_past_high_watermark", partition.name, detail)

    def out_of_place(self, partition: PartitionLedger, span: Span, batch: Batch) -> None:
        """A duplicate or a late record is a bug if the leader should have known better."""
        if batch.producer_id < 0:
            return
        expiry = self._image.metadata.broker_config(self._config).producer_id_expiration_ms
        now = self._loop.timestamp
        for other in reversed(partition.history.spans):
            if other is not span and other.producer == span.producer:
                if other.serial + other.length > batch.serial and now - other.timestamp < expiry:
                    harm = "twice" if span.duplicate else "out of order"
                    detail = f"a batch of {span.origin} was stored {harm}, at {batch.base_offset}"
                    self.violate("idempotence", partition.name, detail)
                return

    def audit(self, partition: PartitionLedger) -> None:
        """Compare each in-sync replica with the history, from where the last audit ended."""
        state = self._image.metadata.partitions.get(partition.name)
        if state is None or state.leader_epoch != partition.epoch or partition.rewritten:
            return
        for member in state.isr:
            if (log := partition.replicas.get(member)) and log.topic_id == state.topic_id:
                self._audit_replica(partition, member, log)

    def forget(self, log: Log) -> None:
        self._audited.pop(log, None)

    def _audit_replica(self, partition: PartitionLedger, broker: int, log: Log) -> None:
        epoch, start = self._audited.get(log, (-1, 0))
        start = max(start if epoch >= partition.unclean_epoch else 0, log.start_offset)
        end = min(log.end_offset, partition.committed)
        for batch in log.batches_from(start) if start < end else ():
            if batch.base_offset >= end:
                break
            if not partition.history.holds(batch):
                detail = f"broker {broker} differs from the leader at offset {batch.base_offset}"
                self.violate("replicas_agree", partition.name, detail)
                break
        self._audited[log] = (partition.epoch, end)

    def assigned(self, event: PartitionsAssigned) -> None:
        generation, owners = self._owners.get(event.group, (0, {}))
        if event.generation > generation:
            generation, owners = self._owners[event.group] = (event.generation, {})
        for partition in event.partitions if event.generation == generation else ():
            if (owner := owners.setdefault(partition, event.member)) != event.member:
                detail = f"{owner} and {event.member} both own it in generation {generation}"
                self.violate("one_owner_per_generation", partition, detail)

    def group_removed(self, group: str) -> None:
        self._owners.pop(group, None)

    def offset_commit(self, record: OffsetCommitRecord) -> None:
        stored = self._image.groups.groups.get(record.group)
        if stored and 0 <= record.generation < stored.generation:
            detail = f"generation {record.generation} committed during {stored.generation}"
            self.violate("commits_are_fenced", f"group {record.group}", detail)
