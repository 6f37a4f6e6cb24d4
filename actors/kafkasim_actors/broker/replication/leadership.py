"""A leader's rules: who is in sync, and how much is committed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from mypy_extensions import mypyc_attr

from kafkasim_actors.kernel.time import LONG_AGO
from kafkasim_actors.storage.log import Log
from kafkasim_protocol.messages.alter_partition import IsrProposal
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord


class Fetching(Protocol):
    last_fetch_at: int

    def known_start_offset(self, partition: str) -> int: ...


@dataclass(slots=True)
class Follower:
    """What the leader knows of another replica (Kafka's ReplicaState)."""

    broker_id: int
    caught_up_at: int
    end_offset: int = -1
    broker_epoch: int = -1
    last_fetch_at: int = LONG_AGO
    leader_end_at_last_fetch: int = -1
    session: Fetching | None = None


@mypyc_attr(allow_interpreted_subclasses=True)
class Leadership:
    """One broker's term as the leader of one partition."""

    __slots__ = (
        "_lag_time",
        "_registration",
        "epoch",
        "epoch_start_offset",
        "followers",
        "log",
        "maximal_isr",
        "proposal",
        "state",
    )

    def __init__(
        self,
        state: PartitionRecord,
        log: Log,
        lag_time: int,
        registration: Callable[[int], BrokerRecord | None],
        now: int,
    ) -> None:
        self.log = log
        self.epoch = state.leader_epoch
        self.epoch_start_offset = log.end_offset
        self.followers: dict[int, Follower] = {}
        self._lag_time = lag_time
        self._registration = registration
        # Kafka's Partition.makeLeader (KIP-101). The leader keeps its whole log, since what is
        # above its high watermark may be committed, and marks where followers must agree with it.
        log.epochs.assign(self.epoch, log.end_offset)
        self.update(state, now)

    def update(self, state: PartitionRecord, now: int) -> None:
        """Take in a state that the controller has committed, which ends any proposal."""
        self.state = state
        self.proposal: IsrProposal | None = None
        self.maximal_isr = state.isr
        self.followers = {
            replica: self.followers.get(replica)
            or Follower(replica, now if replica in state.isr else LONG_AGO)
            for replica in state.replicas
            if replica != state.leader
        }

    @property
    def min_isr(self) -> int:
        """Kafka's Partition.effectiveMinIsr. A minimum above the replicas could never be met."""
        return min(self.log.config.min_insync_replicas, len(self.state.replicas))

    @property
    def under_min_isr(self) -> bool:
        in_sync = len(self.state.isr)
        return in_sync < self.log.config.min_insync_replicas and in_sync < len(self.state.replicas)

    def on_fetch(self, follower: Follower, offset: int, now: int) -> None:
        """Asking for an offset is a follower's only way to say that it has all before it.

        As in Kafka's Replica.updateFetchStateOrThrow, reaching where the log ended at its last
        fetch counts too. Under steady writes a healthy follower never reaches the very end.
        """
        if offset >= self.log.end_offset:
            follower.caught_up_at = now
        elif offset >= follower.leader_end_at_last_fetch:
            follower.caught_up_at = max(follower.caught_up_at, follower.last_fetch_at)
        follower.end_offset = offset
        follower.last_fetch_at = now
        follower.leader_end_at_last_fetch = self.log.end_offset

    def before_append(self) -> None:
        """Credit followers with the fetches that passed over this partition while it was idle."""
        end = self.log.end_offset
        for follower in self.followers.values():
            if follower.end_offset == end and follower.session:
                follower.caught_up_at = follower.last_fetch_at = follower.session.last_fetch_at

    def maybe_increment_high_watermark(self, now: int) -> bool:
        """Kafka's Partition.maybeIncrementLeaderHW: commit only what the whole ISR has.

        Any member may be the next leader, and what that one lacks is lost.
        """
        log = self.log
        reached = log.end_offset
        if reached == log.high_watermark:
            return False
        for follower in self.followers.values():
            # Wait too for a replica that is about to join (shouldWaitForReplicaToJoinIsr), or it
            # would never catch up.
            if follower.end_offset < reached and (
                follower.broker_id in self.maximal_isr
                or (self._caught_up(follower, now) and self._eligible(follower))
            ):
                reached = follower.end_offset
        if reached <= log.high_watermark:
            return False
        # Kafka's "strict min ISR" (KIP-966). While the high watermark stands still, a replica that
        # has just left the ISR still holds every committed record, and so is an eligible leader.
        if self.under_min_isr:
            return False
        log.high_watermark = reached
        return True

    def maybe_expand_isr(self, follower: Follower) -> IsrProposal | None:
        """Kafka's Partition.maybeExpandIsr and isFollowerInSync.

        A new leader's high watermark may lag what its predecessor committed. So the follower must
        also reach the start of this epoch, or it could come to lead without committed records.
        """
        if (
            self.proposal
            or follower.end_offset < max(self.log.high_watermark, self.epoch_start_offset)
            or not self._eligible(follower)
        ):
            return None
        # The maximal ISR (KIP-497). The controller may commit this at any moment, and then elect
        # the newcomer, so it counts from now.
        self.maximal_isr = (*self.state.isr, follower.broker_id)
        return self._propose(self.maximal_isr)

    def maybe_shrink_isr(self, now: int) -> IsrProposal | None:
        """Kafka's Partition.maybeShrinkIsr: a stuck follower must not hold up commits for ever.

        It counts until the controller agrees, because until then it can still be elected.
        """
        staying = isr = self.state.isr
        for member, follower in self.followers.items():
            if member in isr and not self._caught_up(follower, now):
                staying = tuple(other for other in staying if other != member)
        return None if self.proposal or staying == isr else self._propose(staying)

    def _propose(self, isr: tuple[int, ...]) -> IsrProposal:
        state, followers = self.state, self.followers
        epochs = tuple(followers[m].broker_epoch if m in followers else -1 for m in isr)
        self.proposal = IsrProposal(
            partition=state.name,
            topic_id=state.topic_id,
            leader_epoch=state.leader_epoch,
            partition_epoch=state.partition_epoch,
            isr=isr,
            broker_epochs=epochs,
        )
        return self.proposal

    def _caught_up(self, follower: Follower, now: int) -> bool:
        """Kafka's ReplicaState.isCaughtUp. Lag goes by time, so a burst of writes drops nobody."""
        return (
            follower.end_offset == self.log.end_offset
            or now - follower.caught_up_at <= self._lag_time
        )

    def _eligible(self, follower: Follower) -> bool:
        """Kafka's Partition.isReplicaIsrEligible.

        A broker that is fenced or shutting down could not lead (KIP-841). One that has restarted
        since its fetch may have lost what it had then (KIP-903).
        """
        broker = self._registration(follower.broker_id)
        return broker is not None and broker.active and broker.epoch == follower.broker_epoch
