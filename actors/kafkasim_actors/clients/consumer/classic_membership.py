"""A consumer's side of the classic group protocol: join, sync, heartbeat, commit and leave."""

from collections.abc import Callable
from functools import partial
from itertools import count

import anyio

from kafkasim_actors.clients.consumer.assignors import COOPERATIVE_STICKY
from kafkasim_actors.clients.consumer.group_leader import GroupLeader
from kafkasim_actors.clients.consumer.membership import ConsumerParts, Membership
from kafkasim_actors.clients.coordinator_link import GroupMetadata
from kafkasim_actors.clients.error_table import ENDS_APPLICATION, RETRIED, EagerRetries, Handling
from kafkasim_actors.events import CommitFailed, PartitionsAssigned, PollTimeout
from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND
from kafkasim_protocol import consumer_protocol
from kafkasim_protocol.consumer_protocol import Subscription
from kafkasim_protocol.errors import Error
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
        self._revoke_timeout_ms = parts.config.max_poll_interval_ms
        self._eagerly = EagerRetries(parts.config.retry_backoff_ms)
        self._heard_at = LONG_AGO  # From the coordinator, on the monotonic clock.
        parts.coordinator.on_found_without_metadata = self._on_found_without_metadata

    @property
    def in_group(self) -> bool:
        return self._generation != NO_GENERATION and not self._joining

    def on_metadata(self) -> None:
        if self._leader.on_metadata():
            self._rejoin()

    def _on_found_without_metadata(self) -> None:
        """ConsumerCoordinator.rejoinNeededOrPending. A leader that has had to bootstrap again
        takes its empty metadata for a change in the topics."""
        if self._leader.resign():
            self._rejoin()

    async def keep_joined(self) -> None:
        """AbstractCoordinator.joinGroupIfNeeded.

        Partitions change hands only inside poll(), when the application has no records in hand.
        """
        while True:
            while not self._rejoin_needed:
                await self._next_step.wait()
            await self._wait_for_poll()
            if self._process.stop_requested or self.failure:
                return
            await self._on_join_prepare()
            self._release_poll()
            self._rebalancing = True
            assignment = await self._join_and_sync()
            self._rebalancing = False
            if isinstance(assignment, Handling):
                self._rejoin_needed = True
                await anyio.sleep(self._rejoin_delay(assignment) / SECOND)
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
        due, failures = clock.monotonic, 0
        while True:
            if self._joining or self._generation == NO_GENERATION:
                await self._next_heartbeat.wait()
                self._heard_at = clock.monotonic
                due = clock.monotonic + config.heartbeat_interval_ms * MS
            elif clock.monotonic < due:
                await self._next_heartbeat.wait(due)
            elif not self._coordinator.known:
                await self._coordinator.found()
            elif (left_ms := self._session_left_ms()) <= 0:
                self._coordinator.mark_unknown()
            else:
                due = clock.monotonic + config.heartbeat_interval_ms * MS
                request = HeartbeatRequest(
                    self._group, self._member_id, self._instance_id, self._generation
                )
                timeout_ms = min(config.request_timeout_ms, left_ms)
                response, handling = await self._coordinator.ask(request, timeout_ms)
                if handling in RETRIED:
                    due = clock.monotonic + max(self._cluster.backoff(failures), MS)
                    failures += 1
                else:
                    failures, self._heard_at = 0, clock.monotonic
                    self._on_heartbeat(response.error, handling, request.generation)

    def _session_left_ms(self) -> int:
        """Heartbeat.sessionTimeoutExpired. After a session with no answer, even one that it slept
        through, a member takes its coordinator for dead."""
        since = max(self._heard_at, self._coordinator.found_at)
        return self._config.session_timeout_ms - (self._process.clock.monotonic - since) // MS

    def _on_heartbeat(self, error: int, handling: Handling, generation: int) -> None:
        if error:
            self._on_error("a heartbeat", error, handling, generation)

    def offset_fetch_request(self, partitions: tuple[str, ...]) -> OffsetFetchRequest:
        return OffsetFetchRequest(self._group, partitions)

    def auto_commit(self) -> None:
        self._schedule_auto_commit()
        offsets = self._subscriptions.all_consumed()
        if offsets and self._generation != NO_GENERATION and not self._rebalancing:
            request = self._commit_request(offsets)
            if not self._coordinator.send(request, partial(self._on_auto_commit, request)):
                self._retry_auto_commit()

    def _on_auto_commit(
        self, request: OffsetCommitRequest, response: OffsetCommitResponse, handling: Handling
    ) -> None:
        error, handling = self._outcome(request, response, handling)
        self._on_commit(request, error, handling)
        if handling in RETRIED:
            self._retry_auto_commit()
            self._wake_poll()

    async def commit_sync(self, offsets: tuple[CommittedOffset, ...], timeout_ms: int) -> int:
        return await self._commit(lambda: offsets, timeout_ms, self._cluster.backoff)

    async def _commit(
        self,
        offsets: Callable[[], tuple[CommittedOffset, ...]],
        timeout_ms: int,
        backoff: Callable[[int], int],
    ) -> int:
        error: int = Error.REQUEST_TIMED_OUT
        request, handling = self._commit_request(()), Handling.RETRY
        with anyio.move_on_after(timeout_ms / 1000):
            for attempt in count():
                request = self._commit_request(offsets())
                if not request.partitions or not self._may_commit():
                    return 0
                error, handling = self._outcome(request, *await self._coordinator.ask(request))
                if handling not in RETRIED:
                    break
                await anyio.sleep(max(backoff(attempt), MS) / SECOND)
        self._on_commit(request, error, handling)
        return error if self._throws(handling) else 0

    def _may_commit(self) -> bool:
        if self._generation == NO_GENERATION:
            self._process.emit(CommitFailed(self._group, "it is no longer in the group"))
        elif self._rebalancing:  # Refused here, or it would queue behind the join.
            self._process.emit(CommitFailed(self._group, Error.REBALANCE_IN_PROGRESS.name))
        return self._generation != NO_GENERATION and not self._rebalancing

    async def close(self) -> None:
        timeout_ms = self._config.request_timeout_ms
        if self._config.enable_auto_commit:
            await self.commit_sync(self._subscriptions.all_consumed(), timeout_ms)
        if request := self._leave("it closed"):
            with anyio.move_on_after(timeout_ms / 1000):
                await self._coordinator.request(request)

    async def _on_join_prepare(self) -> None:
        """ConsumerCoordinator.onJoinPrepare. Without the commit the next owner would read again.

        While it is retried an eager member reads nothing, and a cooperative one goes on.
        """
        if self._config.enable_auto_commit:
            await self._commit(
                self._subscriptions.all_consumed, self._revoke_timeout_ms, self._between_commits
            )
            await self._wait_for_poll()
        if not self._cooperative or self._generation == NO_GENERATION:
            await self._tell_listener(lost=self._generation == NO_GENERATION)
            self._subscriptions.assign(())

    def _between_commits(self, attempt: int) -> int:
        if self._cooperative:
            self._release_poll()
        return self._config.retry_backoff_ms * MS

    def _rejoin_delay(self, handling: Handling) -> int:
        if handling in RETRIED:
            return self._config.retry_backoff_ms * MS
        return self._eagerly.delay(self._process.clock.now)

    async def _join_and_sync(self) -> tuple[str, ...] | Handling:
        """The assignment, or else what to do about the error."""
        self._joining = True
        self._leader.resign()
        joined, handling = await self._join()
        if joined.error == Error.MEMBER_ID_REQUIRED:
            self._member_id = joined.member_id
            joined, handling = await self._join()
        self._joining = self._rejoin_needed = False
        if joined.error:
            self._on_error("its request to join", joined.error, handling, self._generation)
            self._next_heartbeat.notify()
            return handling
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
        synced, handling = await self._coordinator.ask(request)
        if synced.error:
            self._on_error("its request for partitions", synced.error, handling, joined.generation)
        if synced.error or self._generation != joined.generation:
            return handling
        try:
            return consumer_protocol.decode_assignment(synced.assignment)
        except ValueError:  # The leader is a real client, which may send anything.
            return ()

    async def _join(self) -> tuple[JoinGroupResponse, Handling]:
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
        return await self._coordinator.ask(request, max(timeout_ms, config.request_timeout_ms))

    def _on_join_complete(self, assignment: tuple[str, ...]) -> None:
        if not set(assignment).issuperset(self._subscriptions.positions):
            self._rejoin_needed = True  # A second round hands on what this one took away.
        self._subscriptions.assign(assignment)
        self._schedule_auto_commit()
        member = self._instance_id or self._member_id
        self._process.emit(PartitionsAssigned(self._group, self._generation, member, assignment))

    def _on_commit(self, request: OffsetCommitRequest, error: int, handling: Handling) -> None:
        if error:
            self._process.emit(CommitFailed(self._group, Error(error).name))
            if not self._joining and handling is not Handling.THROW:
                self._on_error("a commit", error, handling, request.generation)

    def _on_error(self, request: str, error: int, handling: Handling, generation: int) -> None:
        """An answer to a request of an earlier generation says nothing of this one."""
        if handling in RETRIED or handling is Handling.FAIL or generation != self._generation:
            return
        if handling in ENDS_APPLICATION:
            self.refused(request, error)
        if handling in (Handling.RESET_MEMBER, Handling.FATAL):
            # AbstractCoordinator.resetStateAndGeneration: its partitions may be another's by now.
            self._generation = NO_GENERATION
            if error == Error.UNKNOWN_MEMBER_ID:
                self._member_id = ""
        self._rejoin()

    def _rejoin(self) -> None:
        self._rejoin_needed = True
        self._next_step.notify()

    def _on_poll_timeout(self) -> None:
        """KIP-62. An application that is stuck would otherwise keep its partitions for ever."""
        if self._generation != NO_GENERATION:
            self._process.emit(PollTimeout(self._group, self._config.max_poll_interval_ms))
            if request := self._leave("it took too long between polls"):
                self._coordinator.send(request, lambda reply, handling: None)
            self._rejoin()

    def _leave(self, reason: str) -> LeaveGroupRequest | None:
        """KIP-345: a static member says nothing, and keeps its place until its session ends."""
        request = LeaveGroupRequest(self._group, self._member_id, self._instance_id, reason)
        self._member_id, self._generation = "", NO_GENERATION
        return request if request.member_id and request.instance_id is None else None

    def _commit_request(self, offsets: tuple[CommittedOffset, ...]) -> OffsetCommitRequest:
        return OffsetCommitRequest(
            self._group, self._member_id, self._instance_id, self._generation, offsets
        )
