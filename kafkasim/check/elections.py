"""What the controller may decide about a partition: its leader, its ISR and its ELR."""

from collections.abc import Iterable, Iterator, Mapping

from kafkasim.check.cluster import Brokers, Partition
from kafkasim.check.settings import ClusterSettings
from kafkasim.check.violations import Violate
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER, partition_name, topic_of


class ElectionAudit:
    """Who is alive counts only under KRaft: ZooKeeper's controller hears of that later."""

    def __init__(
        self,
        brokers: Brokers,
        partitions: Mapping[str, Partition],
        settings: ClusterSettings,
        violate: Violate,
    ) -> None:
        self._partitions = partitions
        self._brokers = brokers
        self._settings = settings
        self._violate = violate
        self.unclean_requested: set[str] = set()
        # Of partitions that this commit has changed. It was all decided from the state before it.
        self._replicas_before: dict[str, tuple[int, ...]] = {}

    def begin_commit(self) -> None:
        self._replicas_before.clear()

    def check_change(self, partition: Partition, new: PartitionRecord, kraft: bool) -> None:
        old = partition.state
        for problem in _contradictions(old, new):
            self._violate("partition_state_is_sound", new.name, problem)
        if old is None:
            return
        if old.leader != new.leader:
            self._check_election(partition, old, new, kraft)
        if kraft:
            self._replicas_before.setdefault(new.name, old.replicas)
            self._check_eligible_replicas(old, new)

    def check_leaders(self, partitions: Iterable[Partition]) -> None:
        """KRaft commits a broker's new state together with all that follows from it."""
        for partition in partitions:
            if (state := partition.state) is None:
                continue
            if state.leader == NO_LEADER:
                for broker in self._safe_and_live(state):
                    detail = f"it has no leader, although broker {broker} is eligible and active"
                    self._violate("live_brokers_lead", state.name, detail)
            for broker in self._brokers.inactive.intersection(state.isr):
                detail = f"broker {broker} is in the ISR, although it is fenced or shutting down"
                self._violate("live_brokers_lead", state.name, detail)

    def _check_election(
        self, partition: Partition, old: PartitionRecord, new: PartitionRecord, kraft: bool
    ) -> None:
        if new.leader_epoch <= old.leader_epoch:
            detail = f"brokers {old.leader} and {new.leader} share epoch {new.leader_epoch}"
            self._violate("one_leader_per_epoch", new.name, detail)
        if new.leader == NO_LEADER:
            return
        if kraft and not self._brokers.can_serve(new.leader, new.name):
            detail = f"broker {new.leader} was elected, although it cannot serve"
            self._violate("live_brokers_lead", new.name, detail)
        safe = (*old.isr, *old.elr)
        if new.leader in safe or (_moved_cleanly(old, new) and new.leader in new.isr):
            return
        # The registration that empties the ELR can be the very one that allows this election.
        none_safe = all(map(self._brokers.died_since_registering, safe))
        allowed = (
            self._settings.on_controller(topic_of(new.name)).unclean_leader_election
            or new.name in self.unclean_requested
            or (none_safe and new.leader == old.last_known_leader)
        )
        if allowed and not (kraft and self._safe_and_live(old)):
            self.unclean_requested.discard(new.name)
            partition.unclean_epoch = new.leader_epoch
        else:
            detail = f"broker {new.leader} was elected from outside the ISR {list(old.isr)}"
            self._violate("clean_election", new.name, detail)

    def _check_eligible_replicas(self, old: PartitionRecord, new: PartitionRecord) -> None:
        """KIP-966: the ELR is those who left the ISR since the high watermark had to stop."""
        if not new.elr and set(old.isr) <= set(new.isr):
            return
        setting = self._settings.on_controller(topic_of(new.name)).min_insync_replicas
        first = partition_name(topic_of(new.name), 0)
        replicas = (
            self._replicas_before.get(first) or (self._partitions[first].state or old).replicas
        )
        safe = {*old.isr, *old.elr}
        if len(new.isr) >= min(setting, len(replicas)):
            # Unless a leader has just come from the ELR, and is the whole of the ISR.
            wrong = set(new.elr) if new.leader in old.isr else set()
        elif new.leader == NO_LEADER or new.leader in safe or _moved_cleanly(old, new):
            due = safe.difference(new.isr)
            missing = {b for b in due - {*new.elr} if not self._brokers.died_since_registering(b)}
            wrong = missing | ({*new.elr} - due)
        else:
            wrong = set(new.elr)
        if wrong:
            detail = (
                f"the ISR went from {list(old.isr)} to {list(new.isr)} with min.insync.replicas="
                f"{setting}, but the ELR from {list(old.elr)} to {list(new.elr)}"
            )
            self._violate("eligible_replicas_are_tracked", new.name, detail)

    def _safe_and_live(self, state: PartitionRecord) -> list[int]:
        brokers = self._brokers
        return [
            broker
            for broker in state.isr or state.elr
            if broker in state.replicas  # The ELR can list one that a move has removed.
            and brokers.can_serve(broker, state.name)
            and not brokers.died_since_registering(broker)
        ]


def _removes_a_replica(old: PartitionRecord, new: PartitionRecord) -> bool:
    return not set(old.replicas) <= set(new.replicas)


def _moved_cleanly(old: PartitionRecord, new: PartitionRecord) -> bool:
    """The change that completes a move can add a replica to the ISR and elect it at once."""
    return _removes_a_replica(old, new) and not new.unclean


def _contradictions(old: PartitionRecord | None, new: PartitionRecord) -> Iterator[str]:
    safe = (*new.isr, *new.elr)
    known = {*new.replicas, *old.isr, *old.elr} if old else {*new.replicas}
    if len(known.intersection(safe)) < len(safe) or not {*new.isr} <= {*new.replicas}:
        yield f"the ISR {list(new.isr)} and the ELR {list(new.elr)} are not distinct replicas"
    if new.leader != NO_LEADER and new.leader not in new.isr:
        yield f"its leader, broker {new.leader}, is not in the ISR {list(new.isr)}"
    # PartitionChangeBuilder.build completes a reassignment first, and elects afterwards. So a
    # leader from outside the ISR counts only from the next change.
    elected = {new.leader} - {*old.isr} if old and old.leader != new.leader else set()
    if (new.adding or new.removing) and {*new.replicas} <= {*new.isr} - elected | {*new.removing}:
        yield "its new replicas are all in sync, but the reassignment is not complete"
    if old is None or old == new:
        return
    if new.partition_epoch <= old.partition_epoch:
        yield f"it changed without leaving partition epoch {old.partition_epoch}"
    if new.leader_epoch <= old.leader_epoch and _removes_a_replica(old, new):
        yield f"a replica was removed without leaving leader epoch {old.leader_epoch}"
