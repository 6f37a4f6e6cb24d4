"""A consumer's side of the consumer protocol (KIP-848).

Kafka's ConsumerMembershipManager, with its heartbeat and commit request managers. The application
is taken to have a rebalance listener, whose callbacks run only inside poll().
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from itertools import count

import anyio
import anyio.lowlevel

from kafkasim_actors.clients.consumer.membership import ConsumerParts, Membership
from kafkasim_actors.clients.coordinator_link import GroupMetadata
from kafkasim_actors.clients.error_table import ENDS_APPLICATION, RETRIED, EagerRetries, Handling
from kafkasim_actors.events import CommitFailed, MemberFenced, PartitionsAssigned, PollTimeout
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.states import Moves
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import TopicIdPartition, TopicIdPartitions
from kafkasim_protocol.messages.consumer_group_heartbeat import (
    JOIN_EPOCH,
    LEAVE_EPOCH,
    STATIC_LEAVE_EPOCH,
    ConsumerGroupHeartbeatRequest,
    ConsumerGroupHeartbeatResponse,
)
from kafkasim_protocol.messages.join_group import NO_GENERATION
from kafkasim_protocol.messages.offset_commit import (
    CommittedOffset,
    OffsetCommitRequest,
    OffsetCommitResponse,
)
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest
from kafkasim_protocol.names import partition_name, random_uuid


class State(Enum):
    JOINING = auto()
    MEMBER = auto()  # Kafka's STABLE, RECONCILING and ACKNOWLEDGING.
    FENCED = auto()  # Or STALE, after too long between polls. It has yet to give everything up.
    LEFT = auto()


MOVES = Moves(
    {
        State.JOINING: {State.MEMBER, State.FENCED, State.LEFT},
        State.MEMBER: {State.FENCED, State.LEFT},
        State.FENCED: {State.JOINING, State.LEFT},
        State.LEFT: set(),
    }
)


class ConsumerMembership(Membership):
    """It goes on reading the partitions that it keeps while others change hands."""

    def __init__(self, parts: ConsumerParts) -> None:
        super().__init__(parts)
        self._topics = parts.topics
        self._pattern = parts.pattern
        self._eagerly = EagerRetries(parts.config.retry_backoff_ms)
        self._member_id = random_uuid(parts.process.random)  # One for the process (KIP-1082).
        self._state = State.JOINING
        self._epoch = JOIN_EPOCH
        self._target: TopicIdPartitions | None = None  # The last that the coordinator gave.
        self._owned: dict[TopicIdPartition, str] | None = None  # None before its first assignment.
        self._confirmed: TopicIdPartitions = ()  # What the coordinator is known to have heard of.
        self._revoking: tuple[CommittedOffset, ...] = ()  # No longer read, and still to commit.
        self._heartbeat_due = parts.process.clock.monotonic
        self._say_everything = True
        self._acknowledge = False
        self._auto_committing = False

    @property
    def in_group(self) -> bool:
        return self._state is State.MEMBER

    def on_metadata(self) -> None:
        self._next_step.notify()

    # Heartbeats

    async def keep_heartbeating(self) -> None:
        clock, failures = self._process.clock, 0
        while True:
            if self._silent():
                await self._next_heartbeat.wait()
                continue
            if clock.monotonic < self._heartbeat_due and not self._acknowledge:
                await self._next_heartbeat.wait(self._heartbeat_due)
                continue
            await self._coordinator.found()
            if self._silent():
                continue
            request, sent = self._heartbeat(), clock.monotonic
            response, handling = await self._coordinator.ask(request)
            if request.member_epoch != self._epoch or self._silent():
                continue  # It has left meanwhile.
            if response.error:
                self._heartbeat_due = clock.monotonic + max(self._cluster.backoff(failures), MS)
                failures += 1
                self._on_heartbeat_error(response, handling)
            else:
                self._heartbeat_due = sent + response.heartbeat_interval_ms * MS
                failures = 0
                self._on_heartbeat(request, response)

    def _silent(self) -> bool:
        return self._state in (State.FENCED, State.LEFT)

    def _heartbeat(self) -> ConsumerGroupHeartbeatRequest:
        """HeartbeatState.buildRequestData: only what has changed, unless something went wrong."""
        request = ConsumerGroupHeartbeatRequest(
            self._group, self._member_id, self._instance_id, self._process.name, self._epoch
        )
        if self._say_everything or self._acknowledge:
            request = request._replace(owned=tuple(self._owned or ()))
        if self._say_everything:
            request = request._replace(
                rebalance_timeout_ms=self._config.max_poll_interval_ms,
                topics=self._topics,
                regex=self._pattern,
                assignor=self._config.group_remote_assignor,
            )
        self._say_everything = self._acknowledge = False
        return request

    def _on_heartbeat(
        self, request: ConsumerGroupHeartbeatRequest, response: ConsumerGroupHeartbeatResponse
    ) -> None:
        self._epoch = response.member_epoch
        self.metadata = GroupMetadata(self._group, self._member_id, self._instance_id, self._epoch)
        if self._state is State.JOINING:
            self._move_to(State.MEMBER)
        if request.owned is not None:
            self._confirm(self._confirmed + request.owned)
        if response.assignment is not None and response.assignment != self._target:
            self._target = response.assignment
            # Even if it has nothing to do: it may be told to give up what it never took.
            self._acknowledge |= self._owned == self._resolved()
            self._next_step.notify()

    def _on_heartbeat_error(
        self, response: ConsumerGroupHeartbeatResponse, handling: Handling
    ) -> None:
        self._say_everything = True
        if handling in ENDS_APPLICATION:
            detail = f" ({response.message})" if response.message else ""
            self.refused("a heartbeat", response.error, detail)
        if handling is Handling.FATAL:
            self._fence(JOIN_EPOCH)  # transitionToFatal: it does not even say that it is going.
        elif handling is Handling.RESET_MEMBER and self._state is State.MEMBER:
            self._process.emit(MemberFenced(self._group, Error(response.error).name))
            self._fence(JOIN_EPOCH)
        elif handling is Handling.RESET_MEMBER:
            now = self._process.clock.monotonic
            self._heartbeat_due = now + self._eagerly.delay(now)

    def _on_poll_timeout(self) -> None:
        """KIP-62. Unlike a classic one, a static member too says that it is going."""
        if self._state in (State.JOINING, State.MEMBER):
            self._process.emit(PollTimeout(self._group, self._config.max_poll_interval_ms))
            request = self._leave_request()
            self._fence(request.member_epoch)
            self._coordinator.send(request, lambda reply, handling: None)

    def _fence(self, epoch: int) -> None:
        self._epoch = epoch
        self._move_to(State.FENCED)
        self._confirm(())
        self._next_step.notify()

    def _leave_request(self) -> ConsumerGroupHeartbeatRequest:
        epoch = LEAVE_EPOCH if self._instance_id is None else STATIC_LEAVE_EPOCH
        return ConsumerGroupHeartbeatRequest(
            self._group, self._member_id, self._instance_id, self._process.name, epoch
        )

    async def close(self) -> None:
        timeout_ms = self._config.request_timeout_ms
        if self._config.enable_auto_commit:
            await self.commit_sync(self._all_consumed(), timeout_ms)
        fenced, request = self._state is State.FENCED, self._leave_request()
        self._epoch = request.member_epoch
        self._move_to(State.LEFT)
        self._confirm(())
        if not fenced:
            with anyio.move_on_after(timeout_ms / 1000):
                await self._coordinator.request(request)

    # Reconciliation

    async def keep_joined(self) -> None:
        while not self.failure:
            if self._state is State.FENCED:
                await self._lose_everything()
            elif self.in_group and self._target is not None and self._owned != self._resolved():
                await self._reconcile()
            else:
                await self._next_step.wait()

    async def _reconcile(self) -> None:
        """AbstractMembershipManager.maybeReconcile: commit, revoke, assign, and then say so.

        Each step takes a poll(), so a slow application keeps a partition's next owner waiting.
        """
        await self._wait_for_poll()
        owned, wanted = self._owned or {}, self._resolved()
        if self.in_group and not owned.keys() <= wanted.keys():
            await self._tell_listener(lost=False)
        if self.in_group:
            revoked = {name for partition, name in owned.items() if partition not in wanted}
            consumed = self._subscriptions.all_consumed()
            self._revoking = tuple(offset for offset in consumed if offset.partition in revoked)
            self._subscriptions.assign(name for name in owned.values() if name not in revoked)
            if self._config.enable_auto_commit:
                # Without this commit the next owner would read again.
                self._release_poll()
                await self._commit(self._all_consumed, self._config.max_poll_interval_ms, True)
                await self._wait_for_poll()
            if revoked:
                self._release_poll()
                await anyio.lowlevel.checkpoint()
                await self._wait_for_poll()
        if self.in_group:
            # What has been taken back meanwhile is not taken up.
            self._take(
                {p: name for p, name in wanted.items() if p in owned or p in (self._target or ())}
            )
        self._release_poll()

    def _take(self, partitions: dict[TopicIdPartition, str]) -> None:
        self._owned, self._revoking = partitions, ()
        self._subscriptions.assign(partitions.values())
        self._confirm(self._confirmed)
        self._schedule_auto_commit()
        member, names = self._instance_id or self._member_id, tuple(partitions.values())
        self._process.emit(PartitionsAssigned(self._group, self._epoch, member, names))
        self._acknowledge = True
        self._next_heartbeat.notify()

    async def _lose_everything(self) -> None:
        """AbstractMembershipManager.transitionToFenced. It joins again under the same id."""
        await self._wait_for_poll()
        if self._process.clock.now >= self.next_auto_commit:
            self.auto_commit()  # poll() comes to this before it comes to the callbacks.
        await self._tell_listener(lost=True)
        self._subscriptions.assign(())
        self._target, self._owned, self._revoking = None, None, ()
        if self._state is State.FENCED and not self.failure:
            self._move_to(State.JOINING)
            self._epoch, self._say_everything = JOIN_EPOCH, True
            self._heartbeat_due = self._process.clock.monotonic
            self._next_heartbeat.notify()
        self._release_poll()

    def _resolved(self) -> dict[TopicIdPartition, str]:
        """The target, as far as its topics' names are known."""
        names = {topic_id: name for name, topic_id in self._cluster.topic_ids.items()}
        known, resolved = self._owned or {}, {}
        for partition in self._target or ():
            topic_id, number = partition
            if topic_id in names:
                resolved[partition] = partition_name(names[topic_id], number)
            elif partition in known:
                resolved[partition] = known[partition]
            else:
                self._cluster.find_topics(everywhere=self._pattern is not None)
        return resolved

    def _confirm(self, heard: TopicIdPartitions) -> None:
        self._confirmed = tuple(filter(set(heard).__contains__, self._owned or ()))
        self._process.observer.owns(self._group, self._member_id, self._confirmed)

    def _move_to(self, state: State) -> None:
        self._state = MOVES.check(self._state, state)

    # Offsets

    def offset_fetch_request(self, partitions: tuple[str, ...]) -> OffsetFetchRequest:
        if self._epoch <= JOIN_EPOCH:  # Out of the group, it asks as anybody may.
            return OffsetFetchRequest(self._group, partitions)
        return OffsetFetchRequest(
            self._group, partitions, member_id=self._member_id, member_epoch=self._epoch
        )

    def auto_commit(self) -> None:
        self._schedule_auto_commit()
        self._send_auto_commit()

    def _send_auto_commit(self) -> None:
        offsets = self._all_consumed()
        if offsets and not self._auto_committing:
            request = self._commit_request(offsets)
            self._auto_committing = self._coordinator.send(
                request, partial(self._on_auto_commit, request)
            )
            if not self._auto_committing:
                self._retry_auto_commit()

    def _leave_out_auto_commit(self) -> None:
        super()._leave_out_auto_commit()
        self._process.clock.put_off[self._renew_commit] = None

    def _renew_commit(self) -> None:
        """Under this protocol offsets expire by their last commit, which an action may make it."""
        if self._process.running and self.polling:
            self._send_auto_commit()

    def _on_auto_commit(
        self, request: OffsetCommitRequest, response: OffsetCommitResponse, handling: Handling
    ) -> None:
        """Unlike the classic consumer, it leaves even a retriable one to the next interval."""
        self._auto_committing = False
        self._on_commit(*self._outcome(request, response, handling))

    async def commit_sync(self, offsets: tuple[CommittedOffset, ...], timeout_ms: int) -> int:
        return await self._commit(lambda: offsets, timeout_ms, False)

    async def _commit(
        self, offsets: Callable[[], tuple[CommittedOffset, ...]], timeout_ms: int, revoking: bool
    ) -> int:
        """The commit before a revocation is tried again with a newer epoch, and is the only one
        that does not wait for a deleted topic.
        """
        error: int = Error.REQUEST_TIMED_OUT if offsets() else 0
        handling = Handling.RETRY
        with anyio.move_on_after(timeout_ms / 1000):
            for attempt in count():
                if not offsets():
                    break
                await self._coordinator.found()
                request = self._commit_request(offsets())
                error, handling = self._outcome(request, *await self._coordinator.ask(request))
                stale = revoking and error == Error.STALE_MEMBER_EPOCH and self.in_group
                deleted = revoking and error == Error.UNKNOWN_TOPIC_OR_PARTITION
                if deleted or (handling not in RETRIED and not stale):
                    break
                await anyio.sleep(max(self._cluster.backoff(attempt), MS) / SECOND)
        self._on_commit(error, handling)
        return error if self._throws(handling) else 0

    def _on_commit(self, error: int, handling: Handling) -> None:
        if error:
            self._process.emit(CommitFailed(self._group, Error(error).name))
        if handling is Handling.FATAL:
            self.refused("a commit", error)

    def _all_consumed(self) -> tuple[CommittedOffset, ...]:
        return self._subscriptions.all_consumed() + self._revoking

    def _commit_request(self, offsets: tuple[CommittedOffset, ...]) -> OffsetCommitRequest:
        """Out of the group it names no epoch, which will do if the group is empty."""
        epoch = self._epoch if self._epoch > JOIN_EPOCH else NO_GENERATION
        return OffsetCommitRequest(self._group, self._member_id, self._instance_id, epoch, offsets)
