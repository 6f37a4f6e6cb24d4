"""An ISR changes as its leader proposes, and the leader goes by `replica.lag.time.max.ms`."""

from kafkasim.check.cluster import Brokers, Leader, Partition
from kafkasim.check.settings import ClusterSettings
from kafkasim.check.violations import Violate
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_protocol.messages.alter_partition import IsrProposal
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import topic_of

# Longer than the time between patrols, since a leader may have been frozen for all of that.
_GRACE = 11 * SECOND


class IsrAudit:
    """The lag is judged only up to a leader's first proposal in its epoch.

    After that, what the leader takes the ISR to be depends on which answers have reached it.
    """

    def __init__(self, brokers: Brokers, settings: ClusterSettings, violate: Violate) -> None:
        self._brokers = brokers
        self._settings = settings
        self._violate = violate

    def proposed(self, partition: Partition, proposal: IsrProposal, now: int) -> None:
        state, leader = partition.state, partition.leader
        if state is None or state.topic_id != proposal.topic_id:
            return
        current = proposal.partition_epoch == state.partition_epoch
        if current and proposal.isr not in partition.proposals:
            partition.proposals += (proposal.isr,)
        if leader is None or proposal.leader_epoch != partition.epoch or leader.has_proposed:
            return
        leader.has_proposed = True
        whole = [broker for broker, replica in partition.replicas.items() if not replica.had]
        dropped = [b for b in whole if b in state.isr and b not in proposal.isr]
        if not current or not dropped:
            return
        idle = leader.all_had == leader.log.end_offset
        if idle or now - leader.all_caught_up_at <= self._lag(partition, leader):
            detail = f"broker {leader.broker} asked to drop broker {dropped[0]}, which is not late"
            self._violate("isr_follows_the_lag", partition.name, detail)

    def check_change(self, partition: Partition, new: PartitionRecord, kraft: bool) -> None:
        """KIP-497: a proposal holds only for the state that it was made from."""
        old = partition.state
        if old is None or old.leader != new.leader or old.replicas != new.replicas:
            return
        joined = [broker for broker in new.isr if broker not in old.isr]
        evicted = [
            broker
            for broker in old.isr
            if broker not in new.isr
            and self._brokers.can_serve(broker, new.name)
            and not self._brokers.died_since_registering(broker)
        ]
        if (joined or (evicted and kraft)) and new.isr not in partition.proposals:
            detail = (
                f"the ISR went from {list(old.isr)} to {list(new.isr)}, which its leader did not"
                f" propose in partition epoch {old.partition_epoch}"
            )
            self._violate("isr_changes_are_proposed", new.name, detail)

    def check_laggards(self, partition: Partition, leader: Leader, now: int) -> None:
        """Call this at intervals, for a leader that is running."""
        state, log = partition.state, leader.log
        if state is None or state.leader_epoch != partition.epoch or leader.has_proposed:
            return
        ends = {
            b: max(r.log.end_offset, r.had) for b, r in partition.replicas.items() if b in state.isr
        }
        slowest = min(ends, key=ends.__getitem__, default=leader.broker)
        if ends.get(slowest, log.end_offset) >= leader.awaited:
            leader.awaited, leader.awaited_since = log.end_offset, now
        elif now - leader.awaited_since > 2 * self._lag(partition, leader) + _GRACE:
            detail = (
                f"broker {slowest} has lacked offset {leader.awaited - 1} for"
                f" {(now - leader.awaited_since) // SECOND} s, and its leader has not dropped it"
            )
            self._violate("isr_follows_the_lag", partition.name, detail)

    def _lag(self, partition: Partition, leader: Leader) -> int:
        settings = self._settings.on_broker(leader.broker, topic_of(partition.name))
        return settings.of_node("replica.lag.time.max.ms", 30_000) * MS
