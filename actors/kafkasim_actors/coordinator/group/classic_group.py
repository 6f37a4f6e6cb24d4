"""Kafka's ClassicGroup: membership, generations and the two phases of a rebalance."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import Protocol

from kafkasim_actors.coordinator.group.members import (
    Member,
    check_identity,
    check_protocols,
    select_protocol,
    static_member,
)
from kafkasim_actors.coordinator.runtime import OnWritten
from kafkasim_actors.events import Event, GroupJoined, GroupRebalancing, MemberRemoved
from kafkasim_actors.kernel.time import MS, NEVER
from kafkasim_actors.snapshots import GroupSnapshot
from kafkasim_actors.states import Moves
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.describe_groups import DescribedMember, DescribeGroupsResponse
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import JoinedMember, JoinGroupRequest, JoinGroupResponse
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.offset_commit import OffsetCommitRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest, SyncGroupResponse
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest
from kafkasim_protocol.metadata.records import GroupRecord
from kafkasim_protocol.settings import BrokerConfig

OnJoin = Callable[[JoinGroupResponse], None]


class GroupState(StrEnum):
    EMPTY = "Empty"
    PREPARING_REBALANCE = "PreparingRebalance"
    COMPLETING_REBALANCE = "CompletingRebalance"
    STABLE = "Stable"


# Kafka's ClassicGroupState. It also has Dead, where the shard simply drops the group.
MOVES = Moves(
    {
        GroupState.EMPTY: {GroupState.PREPARING_REBALANCE},
        GroupState.PREPARING_REBALANCE: {GroupState.COMPLETING_REBALANCE, GroupState.EMPTY},
        GroupState.COMPLETING_REBALANCE: {GroupState.STABLE, GroupState.PREPARING_REBALANCE},
        GroupState.STABLE: {GroupState.PREPARING_REBALANCE},
    }
)


class GroupContext(Protocol):
    """What a group needs of its shard."""

    @property
    def config(self) -> BrokerConfig: ...
    def now(self) -> int: ...
    def timestamp(self) -> int: ...
    def new_member_id(self, prefix: str) -> str: ...
    def emit(self, event: Event) -> None: ...
    def store(self, record: GroupRecord, then: OnWritten | None) -> None: ...
    def wake(self, group: str, when: int) -> None:
        """Call the group's `expire` no later than this."""


class ClassicGroup:
    def __init__(self, shard: GroupContext, stored: GroupRecord) -> None:
        self._shard = shard
        self.name = stored.group
        self.generation = stored.generation
        self.protocol_type = stored.protocol_type
        self.protocol = stored.protocol
        self.leader = stored.leader
        self.members = {member.member_id: Member.loaded(member) for member in stored.members}
        self.state = GroupState.STABLE if self.members else GroupState.EMPTY
        self._pending: dict[str, int] = {}  # Ids handed out and not yet used, and their expiry.
        self._phase_ends = NEVER
        self._initial_delay_left: int | None = None
        self._newcomer = False
        for member in self.members.values():
            self._renew_session(member)

    def join(self, request: JoinGroupRequest, respond: OnJoin) -> None:
        if not self._accepts(request.member_id):
            late = [self.members[request.member_id]] if request.member_id in self.members else []
            self._pending.pop(request.member_id, None)
            respond(JoinGroupResponse(Error.GROUP_MAX_SIZE_REACHED))
            self._remove(late, "the group is full")
            self._maybe_complete_join()
        elif error := self._check_join(request):
            respond(request.refuse(error))
        elif request.member_id in self.members:
            self._rejoin(self.members[request.member_id], request, respond)
        elif self._pending.pop(request.member_id, None) is not None:
            self._add(request.member_id, request, respond)
        elif request.instance_id is None:
            # KIP-394. A client that timed out and retried would otherwise add a member each time.
            member_id = self._shard.new_member_id(request.client_id)
            self._pending[member_id] = self._wake_after(request.session_timeout_ms * MS)
            respond(JoinGroupResponse(Error.MEMBER_ID_REQUIRED, member_id))
        elif member := static_member(self.members, request.instance_id):
            self._replace_static(member, request, respond)
        else:
            self._add(self._shard.new_member_id(request.instance_id), request, respond)

    def sync(self, request: SyncGroupRequest, respond: Callable[[SyncGroupResponse], None]) -> None:
        error = self.check_member(request)
        agreed = request.protocol_type in (None, self.protocol_type)
        if not error and not (agreed and request.protocol in (None, self.protocol)):
            error = Error.INCONSISTENT_GROUP_PROTOCOL
        if not error and self.state is GroupState.PREPARING_REBALANCE:
            error = Error.REBALANCE_IN_PROGRESS
        if error:
            respond(request.refuse(error))
            return
        member = self.members[request.member_id]
        member.synced = True
        if self.state is GroupState.STABLE:
            respond(SyncGroupResponse(0, member.assignment))
            return
        member.answer_sync(SyncGroupResponse(Error.REBALANCE_IN_PROGRESS))
        member.awaiting_sync = respond
        if member.member_id == self.leader:
            for each in self.members.values():
                each.assignment = request.assignments.get(each.member_id, b"")
            # GroupMetadataManager.classicGroupSync. Nobody gets an assignment before it is
            # durable, or the next coordinator would load an older generation than theirs.
            self._store(partial(self._on_assignment_stored, request.generation))

    def heartbeat(self, request: HeartbeatRequest) -> int:
        if error := self.check_member(request):
            return error
        self._renew_session(self.members[request.member_id])
        return Error.REBALANCE_IN_PROGRESS if self.state is GroupState.PREPARING_REBALANCE else 0

    def leave(self, request: LeaveGroupRequest) -> int:
        if self._pending.pop(request.member_id, None) is not None:
            self._maybe_complete_join()
            return 0
        member_id = request.member_id
        if not member_id and request.instance_id:  # An operator removes a static member so.
            member = static_member(self.members, request.instance_id)
            member_id = member.member_id if member else ""
        if error := check_identity(self.members, member_id, request.instance_id):
            return error
        self._evict([self.members[member_id]], request.reason or "it left")
        return 0

    def check_commit(self, request: OffsetCommitRequest) -> int:
        """ClassicGroup.validateOffsetCommit. Returns an error, or 0.

        The generation keeps a member that has been replaced from overwriting its successor's
        offsets. Whether a member owns the partitions is not checked.
        """
        if request.generation < 0 and self.state is GroupState.EMPTY:
            return 0
        if error := self.check_member(request):
            return error
        if self.state is GroupState.COMPLETING_REBALANCE:
            return Error.REBALANCE_IN_PROGRESS
        self._renew_session(self.members[request.member_id])
        return 0

    def describe(self) -> DescribeGroupsResponse:
        """As in Kafka, the protocol and the assignments show only while the group is stable."""
        stable = self.state is GroupState.STABLE
        members = tuple(
            DescribedMember(
                member_id=member.member_id,
                instance_id=member.instance_id,
                client_id=member.client_id,
                metadata=member.metadata(self.protocol) if stable else b"",
                assignment=member.assignment if stable else b"",
            )
            for member in self.members.values()
        )
        return DescribeGroupsResponse(
            error=0,
            state=self.state,
            protocol_type=self.protocol_type,
            protocol=self.protocol if stable else "",
            members=members,
        )

    def snapshot(self) -> GroupSnapshot:
        return GroupSnapshot(str(self.state), self.generation, len(self.members), "classic")

    def expire(self) -> None:
        now = self._shard.now()
        self._pending = {member: ends for member, ends in self._pending.items() if ends > now}
        # ClassicGroupMember.hasSatisfiedHeartbeat: one whose request is held cannot heartbeat.
        sessions = [m for m in self.members.values() if not (m.awaiting_join or m.awaiting_sync)]
        self._evict([m for m in sessions if m.session_ends <= now], "its session timed out")
        if self._phase_ends <= now:
            self._end_phase()
        self._maybe_complete_join()
        ends = (member.session_ends for member in sessions if member.session_ends > now)
        self._shard.wake(self.name, min([self._phase_ends, *self._pending.values(), *ends]))

    def check_member(
        self,
        request: SyncGroupRequest | HeartbeatRequest | OffsetCommitRequest | TxnOffsetCommitRequest,
    ) -> int:
        if error := check_identity(self.members, request.member_id, request.instance_id):
            return error
        return 0 if request.generation == self.generation else Error.ILLEGAL_GENERATION

    def _check_join(self, request: JoinGroupRequest) -> int:
        if error := check_protocols(self.members, self.protocol_type, request):
            return error
        if request.member_id and request.member_id not in self._pending:
            return check_identity(self.members, request.member_id, request.instance_id)
        return 0

    def _accepts(self, member_id: str) -> bool:
        """GroupMetadataManager.acceptJoiningMember, for `group.max.size`.

        During a rebalance, the places go to the first who join, whether old or new.
        """
        limit = self._shard.config.group_max_size
        if len(self.members) < limit:
            return True
        if self.state is not GroupState.PREPARING_REBALANCE:
            return member_id in self.members
        joined = [member.member_id for member in self.members.values() if member.awaiting_join]
        return member_id in joined or len(joined) < limit

    def _add(self, member_id: str, request: JoinGroupRequest, respond: OnJoin) -> None:
        self.members[member_id] = member = Member.joining(member_id, request)
        member.awaiting_join = respond
        self.protocol_type = request.protocol_type
        self.leader = self.leader or member_id
        self._newcomer = True
        self.rebalance(f"{request.client_id} joined")

    def _rejoin(self, member: Member, request: JoinGroupRequest, respond: OnJoin) -> None:
        # A leader that rejoins a stable group wants a new assignment, perhaps for new partitions.
        if member.protocols == request.protocols and (
            self.state is GroupState.COMPLETING_REBALANCE
            or (self.state is GroupState.STABLE and member.member_id != self.leader)
        ):
            respond(self._join_response(member))
        else:
            self._update(member, request, respond)
            self.rebalance(f"{member.client_id} rejoined")

    def _replace_static(self, member: Member, request: JoinGroupRequest, respond: OnJoin) -> None:
        """KIP-345. One that returns in time gets a new id and its old assignment.

        So a restart costs no rebalance, and the old process is fenced if it is still alive.
        """
        member.refuse_what_it_awaits(Error.FENCED_INSTANCE_ID)
        if member.client_id != request.client_id:
            reason = f"{request.client_id} joined with its group.instance.id"
            self._shard.emit(MemberRemoved(self.name, member.client_id, reason))
        old_id = member.member_id
        member.member_id = self._shard.new_member_id(member.instance_id or "")
        self.members[member.member_id] = self.members.pop(old_id)
        member.client_id = request.client_id
        if self.leader == old_id:
            self.leader = member.member_id
        self._update(member, request, respond)
        self._renew_session(member)
        if (
            self.state is GroupState.STABLE
            and select_protocol(self.members.values()) == self.protocol
        ):
            member.awaiting_join = None
            response = self._join_response(member)._replace(skip_assignment=True)
            self._store(lambda error: respond(request.refuse(error) if error else response))
        else:
            self.rebalance(f"{member.client_id} came back")

    def _update(self, member: Member, request: JoinGroupRequest, respond: OnJoin) -> None:
        member.answer_join(JoinGroupResponse(Error.REBALANCE_IN_PROGRESS, member.member_id))
        member.awaiting_join = respond
        member.protocols = request.protocols
        member.session_timeout_ms = request.session_timeout_ms
        member.rebalance_timeout_ms = request.rebalance_timeout_ms

    def _evict(self, members: list[Member], reason: str) -> None:
        self._remove(members, reason)
        if members:
            self.rebalance(f"{members[0].client_id} is gone")

    def _remove(self, members: list[Member], reason: str) -> None:
        for member in members:
            del self.members[member.member_id]
            member.refuse_what_it_awaits(Error.UNKNOWN_MEMBER_ID)
            self._shard.emit(MemberRemoved(self.name, member.client_id, reason))

    def rebalance(self, reason: str) -> None:
        if self.state is not GroupState.PREPARING_REBALANCE:
            self._shard.emit(GroupRebalancing(self.name, reason))
            wait = self._rebalance_timeout()
            if self.state is GroupState.EMPTY:
                # KIP-134. Members that start together would otherwise cause a rebalance each.
                delay = self._shard.config.group_initial_rebalance_delay_ms * MS
                wait, self._initial_delay_left = delay, max(wait - delay, 0)
                self._newcomer = False
            self._move_to(GroupState.PREPARING_REBALANCE)
            self._phase_ends = self._wake_after(wait)
            for member in self.members.values():
                if member.awaiting_sync:
                    member.answer_sync(SyncGroupResponse(Error.REBALANCE_IN_PROGRESS))
                    self._renew_session(member)
        self._maybe_complete_join()

    def _maybe_complete_join(self) -> None:
        if (
            self.state is GroupState.PREPARING_REBALANCE
            and self._initial_delay_left is None
            and not self._pending
            and all(member.awaiting_join for member in self.members.values())
        ):
            self._complete_join()

    def _end_phase(self) -> None:
        self._phase_ends = NEVER
        if self.state is not GroupState.PREPARING_REBALANCE:
            # GroupMetadataManager.expirePendingSync, or a leader that heartbeats and never syncs
            # would hold up the group for ever.
            late = [member for member in self.members.values() if not member.synced]
            self._evict(late, "it did not sync in time")
        elif self._newcomer and self._initial_delay_left:
            delay = self._shard.config.group_initial_rebalance_delay_ms * MS
            delay = min(delay, self._initial_delay_left)
            self._initial_delay_left -= delay
            self._newcomer = False
            self._phase_ends = self._wake_after(delay)
        else:
            self._complete_join()

    def _complete_join(self) -> None:
        """GroupMetadataManager.completeClassicGroupJoin. The new generation fences the old."""
        self._initial_delay_left = None
        absent = [m for m in self.members.values() if not m.awaiting_join and m.instance_id is None]
        self._remove(absent, "it did not rejoin in time")
        joined = [member.member_id for member in self.members.values() if member.awaiting_join]
        self._phase_ends = self._wake_after(self._rebalance_timeout()) if self.members else NEVER
        if self.members and not joined:
            return  # Only absent static members: wait for their sessions to end.
        self.generation += 1
        self._shard.emit(GroupJoined(self.name, self.generation, len(self.members)))
        if not self.members:
            self._move_to(GroupState.EMPTY)
            self.leader = self.protocol = ""
            self._store()
            return
        self._move_to(GroupState.COMPLETING_REBALANCE)
        self.leader = self.leader if self.leader in joined else joined[0]
        self.protocol = select_protocol(self.members.values())
        for member in self.members.values():
            member.synced = False
            member.answer_join(self._join_response(member))
            self._renew_session(member)

    def _on_assignment_stored(self, generation: int, error: int) -> None:
        if error == Error.NOT_COORDINATOR:
            return  # The shard is being unloaded, and will refuse those who wait.
        if self.state is not GroupState.COMPLETING_REBALANCE or generation != self.generation:
            return
        for member in self.members.values():
            if error:
                member.assignment = b""
            if member.awaiting_sync:
                member.answer_sync(SyncGroupResponse(error, member.assignment))
                self._renew_session(member)
        if error:
            self.rebalance(f"its assignment could not be stored: {Error(error).name}")
        else:
            self._move_to(GroupState.STABLE)

    def _join_response(self, member: Member) -> JoinGroupResponse:
        everyone = self.members.values() if member.member_id == self.leader else ()
        members = tuple(
            JoinedMember(m.member_id, m.instance_id, m.metadata(self.protocol)) for m in everyone
        )
        return JoinGroupResponse(
            error=0,
            member_id=member.member_id,
            generation=self.generation,
            protocol=self.protocol,
            leader=self.leader,
            members=members,
        )

    def _store(self, then: OnWritten | None = None) -> None:
        record = GroupRecord(
            group=self.name,
            generation=self.generation,
            protocol_type=self.protocol_type,
            protocol=self.protocol,
            leader=self.leader,
            members=tuple(member.record() for member in self.members.values()),
            timestamp=self._shard.timestamp(),
        )
        self._shard.store(record, then)

    def _move_to(self, state: GroupState) -> None:
        self.state = MOVES.check(self.state, state)

    def _rebalance_timeout(self) -> int:
        return (
            max((member.rebalance_timeout_ms for member in self.members.values()), default=0) * MS
        )

    def _renew_session(self, member: Member) -> None:
        member.session_ends = self._wake_after(member.session_timeout_ms * MS)

    def _wake_after(self, delay: int) -> int:
        when = self._shard.now() + delay
        self._shard.wake(self.name, when)
        return when
