"""Kafka's PartitionChangeBuilder: the next leader, ISR and ELR of one partition."""

from collections.abc import Callable
from enum import Enum, auto

from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER


class Election(Enum):
    ONLINE = auto()  # Keep the leader if it will do; otherwise choose a safe one.
    PREFERRED = auto()
    UNCLEAN = auto()


def change_partition(
    old: PartitionRecord,
    target: PartitionRecord,
    can_lead: Callable[[int], bool],
    min_isr: int,
    election: Election = Election.ONLINE,
    unclean_shutdown: int = NO_LEADER,
    zookeeper: bool = False,
) -> PartitionRecord | None:
    """The state that follows from wanting `target`'s ISR and replicas. None if nothing changes."""
    new = _complete_reassignment(target)
    if zookeeper:
        # With no ELR the last member stays listed, and is trusted even if it has lost data.
        new = new._replace(isr=new.isr or old.isr)
    else:
        new = new._replace(elr=_eligible_leader_replicas(old, new, min_isr, unclean_shutdown))
    leader, unclean = elect_leader(new, can_lead, election)
    if leader != old.leader:
        if unclean:
            new = new._replace(isr=(leader,), elr=())
        elif leader in new.elr:
            new = new._replace(isr=(leader,), elr=without(new.elr, leader))
        last_known = old.leader if leader == NO_LEADER and not zookeeper else NO_LEADER
        new = new._replace(leader=leader, unclean=unclean, last_known_leader=last_known)
    # Under ZooKeeper, a new epoch is how a leader learns that the controller shrank its ISR.
    evicted = zookeeper and not all(map(can_lead, set(old.isr) - set(new.isr)))
    # KIP-101. A new leader gets a new epoch, which fences the old one and shows followers where
    # their logs diverge. So does the removal of a replica, as in PartitionChangeBuilder.
    if leader != old.leader or evicted or not set(old.replicas) <= set(new.replicas):
        new = new._replace(leader_epoch=old.leader_epoch + 1)
    if zookeeper and (target.adding or target.removing) and not (new.adding or new.removing):
        # KafkaController.onPartitionReassignment: one epoch to end the move, and one for each old
        # replica that then leaves the ISR.
        left = len(set(target.isr) & set(target.removing))
        new = new._replace(leader_epoch=old.leader_epoch + 1 + left)
    return None if new == old else new._replace(partition_epoch=old.partition_epoch + 1)


def elect_leader(
    state: PartitionRecord, can_lead: Callable[[int], bool], election: Election
) -> tuple[int, bool]:
    """PartitionChangeBuilder.electLeader: the leader, and whether choosing it is unclean.

    Only the ISR and the ELR are known to hold every committed record. The controller cannot see
    the length of a log, so that never counts.
    """
    order = [state.leader, *state.replicas]
    if election is Election.PREFERRED:
        order.insert(0, state.replicas[0])
    safe = state.isr or state.elr
    for replica in order:
        if replica in safe and can_lead(replica):
            return replica, False
    # PartitionChangeBuilder.canElectLastKnownLeader. With no safe replica left the partition
    # would stay offline for ever, so this happens even if unclean election is off.
    if not safe and state.last_known_leader in state.replicas and can_lead(state.last_known_leader):
        return state.last_known_leader, True
    if election is Election.UNCLEAN:
        for replica in filter(can_lead, state.replicas):
            return replica, True
    return NO_LEADER, False


def without(brokers: tuple[int, ...], *unwanted: int) -> tuple[int, ...]:
    return tuple(broker for broker in brokers if broker not in unwanted)


def _eligible_leader_replicas(
    old: PartitionRecord, new: PartitionRecord, min_isr: int, unclean_shutdown: int
) -> tuple[int, ...]:
    """PartitionChangeBuilder.maybePopulateTargetElr (KIP-966).

    Under min ISR the high watermark stands still, so those who leave then miss nothing. One that
    shut down uncleanly may have lost what it had not flushed, and must not be trusted. Kafka lists
    even those that a move has just removed, although they can never be elected.
    """
    if len(new.isr) >= min_isr:
        return ()
    candidates = sorted({*new.elr, *old.isr})
    return without(tuple(candidates), *new.isr, unclean_shutdown)


def _complete_reassignment(state: PartitionRecord) -> PartitionRecord:
    """PartitionChangeBuilder.completeReassignmentIfNeeded. The new replicas catch up first."""
    if not state.adding and not state.removing:
        return state
    staying = without(state.replicas, *state.removing)
    if not set(staying) <= set(state.isr):
        return state
    isr = without(state.isr, *state.removing)
    return state._replace(replicas=staying, isr=isr, adding=(), removing=())
