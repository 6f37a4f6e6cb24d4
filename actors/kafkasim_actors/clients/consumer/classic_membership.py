"""A consumer's side of the classic group protocol: join, sync, heartbeat, commit and leave."""

from functools import partial

import anyio

from kafkasim_actors.clients.consumer.assignors import COOPERATIVE_STICKY
from kafkasim_actors.clients.consumer.group_leader import GroupLeader
from kafkasim_actors.clients.consumer.membership import ConsumerParts, Membership
from kafkasim_actors.clients.coordinator_link import GroupMetadata
from kafkasim_actors.events import CommitFailed, PartitionsAssigned, PollTimeout
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol import consumer_protocol
from kafkasim_protocol.consumer_protocol import Subscription
from kafkasim_protocol.errors import RETRIABLE, Error
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import (
    NO_GENERATION,
    GroupProtocol,
    JoinGroupRequest,
    JoinGroupResponse,
)
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.offset_commit import (
    CommittedOffset,
    OffsetCommitRequest,
    OffsetCommitResponse,
)
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest

_JOIN_TIMEOUT_MARGIN_MS = 5000


class ClassicMembership(Membership):
    """Heartbeats go on in the background, but a rebalance moves only inside poll()."""

    def __init__(self, parts: ConsumerParts) -> None:
        super().__init__(parts)
        self._topics = parts.topics
        self._leader = GroupLeader(parts.process, parts.cluster)
        self._cooperative = set(parts.config.partition_assignment_strategy) == {COOPERATIVE_STICKY}
        self._member_id = ""
        self._generation = NO_GENERATION
        self._joining = False
        self._rebalancing = False  # From sending a join until the answer to its sync.
        self._rejoin_needed = True

    @property
    def in_group(self) -> bool:
        return self._generation != NO_GENERATION and not self._joining

    def on_metadata(self) -> None:
        if self._leader.on_metadata():
            self._rejoin_needed = True
            self._next_step.notify()

    async def keep_joined(self) -> None:
        """AbstractCoordinator.joinGroupIfNeeded.

        Partitions change hands only inside poll(), when the application has no records in hand.
        """
        while True:
            while not self._rejoin_needed:
                await self._next_step.wait()
            await self._wait_for_poll()
            if self._process.stop_requested:
                return
            await self._on_join_prepare()
            self._release_poll()
            self._rebalancing = True
            assignment = await self._join_and_sync()
            self._rebalancing = False
            if assignment is None:
                self._rejoin_needed = True
                await self._back_off()
                continue
            generation = self._generation
            await self._wait_for_poll()
            if generation == self._generation:
                self.metadata = GroupMetadata(
                    self._group, self._member_id, self._instance_id, generation
                )
                if not set(assignment).issuperset(self._subscriptions.positions):
                    await self._tell_listener(lost=False)
            if generation == self._generation:
                self._on_join_complete(assignment)
            self._release_poll()

    async def keep_heartbeating(self) -> None:
        config, clock = self._config, self._process.clock
        timeout_ms = min(config.request_timeout_ms, config.session_timeout_ms)
        due = clock.now
        while True:
            if self._joining or self._generation == NO_GENERATION:
                await self._next_heartbeat.wait()
                due = clock.now + config.heartbeat_interval_ms * MS
            elif clock.now < due:
                await self._next_heartbeat.wait(due)
            else:
                due = clock.now + config.heartbeat_interval_ms * MS
                request = HeartbeatRequest(
                    self._group, self._member_id, self._instance_id, self._generation
                )
                response = await self._coordinator.request(request, timeout_ms)
                if response.error in RETRIABLE:
                    due = clock.now + config.retry_backoff_ms * MS
                elif response.error:
                    self._on_error(response.error, request.generation)

    def offset_fetch_request(self, partitions: tuple[str, ...]) -> OffsetFetchRequest:
        return OffsetFetchRequest(self._group, partitions)

    def auto_commit(self) -> None:
        self._schedule_auto_commit()
        offsets = self._subscriptions.all_consumed()
        if offsets and self._generation != NO_GENERATION and not self._rebalancing:
            request = self._commit_request(offsets)
            if not self._coordinator.send(request, partial(self._on_auto_commit, request)):
                self._retry_auto_commit()

    def _on_auto_commit(self, request: OffsetCommitRequest, response: OffsetCommitResponse) -> None:
        self._on_commit(request, response.error)
        if response.error in RETRIABLE:
            self._retry_auto_commit()
            self._wake_poll()

    async def commit_sync(self, offsets: tuple[CommittedOffset, ...], timeout_ms: int) -> None:
        if not offsets:
            return
        if self._generation == NO_GENERATION:
            self._process.emit(CommitFailed(self._group, "it is no longer in the group"))
            return
        if self._rebalancing:  # Refused here, or it would queue behind the join.
            self._process.emit(CommitFailed(self._group, Error.REBALANCE_IN_PROGRESS.name))
            return
        request = self._commit_request(offsets)
        error: int = Error.REQUEST_TIMED_OUT
        with anyio.move_on_after(timeout_ms / 1000):
            while (error := (await self._coordinator.request(request)).error) in RETRIABLE:
                await self._back_off()
        self._on_commit(request, error)

    async def close(self) -> None:
        timeout_ms = self._config.request_timeout_ms
        if self._config.enable_auto_commit:
            await self.commit_sync(self._subscriptions.all_consumed(), timeout_ms)
        if request := self._leave("it closed"):
            with anyio.move_on_after(timeout_ms / 1000):
                await self._coordinator.request(request)

    async def _on_join_prepare(self) -> None:
        """ConsumerCoordinator.onJoinPrepare. Without the commit the next owner would read again."""
        if self._config.enable_auto_commit:
            offsets = self._subscriptions.all_consumed()
            await self.commit_sync(offsets, self._config.max_poll_interval_ms)
        if not self._cooperative or self._generation == NO_GENERATION:
            await self._tell_listener(lost=self._generation == NO_GENERATION)
            self._subscriptions.assign(())

    async def _join_and_sync(self) -> tuple[str, ...] | None:
        self._joining = True
        self._leader.resign()
        joined = await self._join()
        if joined.error == Error.MEMBER_ID_REQUIRED:
            self._member_id = joined.member_id
            joined = await self._join()
        self._joining = self._rejoin_needed = False
        if joined.error:
            self._on_error(joined.error, self._generation)
            self._next_heartbeat.notify()
            return None
        self._member_id, self._generation = joined.member_id, joined.generation
        self._next_heartbeat.notify()
        leads = joined.leader == joined.member_id
        assignments = await self._leader.assign(joined) if leads else {}
        request = SyncGroupRequest(
            group=self._group,
            member_id=self._member_id,
            instance_id=self._instance_id,
            generation=joined.generation,
            assignments=assignments,
        )
        synced = await self._coordinator.request(request)
        if synced.error:
            self._on_error(synced.error, joined.generation)
        if synced.error or self._generation != joined.generation:
            return None
        try:
            return consumer_protocol.decode_assignment(synced.assignment)
        except ValueError:  # The leader is a real client, which may send anything.
            return ()

    async def _join(self) -> JoinGroupResponse:
        config = self._config
        subscription = Subscription(
            self._topics, owned=tuple(self._subscriptions.positions), generation=self._generation
        )
        metadata = consumer_protocol.encode_subscription(subscription)
        request = JoinGroupRequest(
            group=self._group,
            member_id=self._member_id,
            instance_id=self._instance_id,
            client_id=self._process.name,
            session_timeout_ms=config.session_timeout_ms,
            rebalance_timeout_ms=config.max_poll_interval_ms,
            protocol_type=consumer_protocol.PROTOCOL_TYPE,
            protocols=tuple(
                GroupProtocol(name, metadata) for name in config.partition_assignment_strategy
            ),
        )
        timeout_ms = config.max_poll_interval_ms + _JOIN_TIMEOUT_MARGIN_MS
        return await self._coordinator.request(request, max(timeout_ms, config.request_timeout_ms))

    def _on_join_complete(self, assignment: tuple[str, ...]) -> None:
        if not set(assignment).issuperset(self._subscriptions.positions):
            self._rejoin_needed = True  # A second round hands on what this one took away.
        self._subscriptions.assign(assignment)
        self._schedule_auto_commit()
        member = self._instance_id or self._member_id
        self._process.emit(PartitionsAssigned(self._group, self._generation, member, assignment))

    def _on_commit(self, request: OffsetCommitRequest, error: int) -> None:
        if error == Error.GROUP_ID_NOT_FOUND:  # As before version 9: it has outlived its group.
            error = Error.ILLEGAL_GENERATION
        if error:
            self._process.emit(CommitFailed(self._group, Error(error).name))
            if not self._joining:
                self._on_error(error, request.generation)

    def _on_error(self, error: int, generation: int) -> None:
        if error in RETRIABLE or generation != self._generation:
            return
        if error in (Error.UNKNOWN_MEMBER_ID, Error.ILLEGAL_GENERATION):
            # AbstractCoordinator.resetStateAndGeneration: its partitions may be another's by now.
            self._generation = NO_GENERATION
            if error == Error.UNKNOWN_MEMBER_ID:
                self._member_id = ""
        elif error != Error.REBALANCE_IN_PROGRESS:
            self._process.give_up(f"failed: its group's coordinator answered {Error(error).name}")
        self._rejoin_needed = True
        self._next_step.notify()

    def _on_poll_timeout(self) -> None:
        """KIP-62. An application that is stuck would otherwise keep its partitions for ever."""
        if self._generation != NO_GENERATION:
            self._process.emit(PollTimeout(self._group, self._config.max_poll_interval_ms))
            if request := self._leave("it took too long between polls"):
                self._coordinator.send(request, lambda reply: None)
            self._rejoin_needed = True
            self._next_step.notify()

    def _leave(self, reason: str) -> LeaveGroupRequest | None:
        """KIP-345: a static member says nothing, and keeps its place until its session ends."""
        request = LeaveGroupRequest(self._group, self._member_id, self._instance_id, reason)
        self._member_id, self._generation = "", NO_GENERATION
        return request if request.member_id and request.instance_id is None else None

    def _commit_request(self, offsets: tuple[CommittedOffset, ...]) -> OffsetCommitRequest:
        return OffsetCommitRequest(
            self._group, self._member_id, self._instance_id, self._generation, offsets
        )
