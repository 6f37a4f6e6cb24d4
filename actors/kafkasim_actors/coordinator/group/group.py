"""Kafka's ClassicGroup: membership, generations and the two phases of a rebalance."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Protocol

from kafkasim_actors.coordinator.group.checks import check_identity, check_protocols, static_member
from kafkasim_actors.coordinator.group.member import Member, select_protocol
from kafkasim_actors.events import Event, GroupJoined, GroupRebalancing, MemberRemoved
from kafkasim_actors.kernel.time import EPOCH_MS, MS, NEVER, timestamp_at
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import JoinedMember, JoinGroupRequest, JoinGroupResponse
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.offset_commit import OffsetCommitRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest, SyncGroupResponse
from kafkasim_protocol.metadata.records import GroupRecord, LogRecord
from kafkasim_protocol.settings import BrokerConfig

OnJoin = Callable[[JoinGroupResponse], None]


class GroupState(StrEnum):
    EMPTY = "Empty"
    PREPARING_REBALANCE = "PreparingRebalance"
    COMPLETING_REBALANCE = "CompletingRebalance"
    STABLE = "Stable"


class Host(Protocol):
    config: BrokerConfig

    def now(self) -> int: ...
    def new_member_id(self, prefix: str) -> str: ...
    def emit(self, event: Event) -> None: ...
    def write(self, records: Sequence[LogRecord], then: Callable[[], object]) -> None: ...
    def wake(self, group: str, when: int) -> None:
        """Call the group's `expire` no later than this."""


class ClassicGroup:
    def __init__(self, host: Host, stored: GroupRecord, epoch_ms: int = EPOCH_MS) -> None:
        self._host = host
        self._epoch_ms = epoch_ms
        self.name, self.generation, self.protocol_type, self.protocol, self.leader = stored[:5]
        self.members = {member.member_id: Member(*member) for member in stored.members}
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
            member_id = self._host.new_member_id(request.client_id)
            self._pending[member_id] = self._wake_after(request.session_timeout_ms * MS)
            respond(JoinGroupResponse(Error.MEMBER_ID_REQUIRED, member_id))
        elif member := static_member(self.members, request.instance_id):
            self._replace_static(member, request, respond)
        else:
            self._add(self._host.new_member_id(request.instance_id), request, respond)

    def sync(self, request: SyncGroupRequest, respond: Callable[[SyncGroupResponse], None]) -> None:
        error = self._check_member(request)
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
            self._store(lambda: self._become_stable(request.generation))

    def heartbeat(self, request: HeartbeatRequest) -> int:
        if error := self._check_member(request):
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
        """Whether the member owns the partitions is not checked."""
        if request.generation < 0 and self.state is GroupState.EMPTY:
            return 0
        if error := self._check_member(request):
            return error
        if self.state is GroupState.COMPLETING_REBALANCE:
            return Error.REBALANCE_IN_PROGRESS
        self._renew_session(self.members[request.member_id])
        return 0

    def expire(self) -> None:
        now = self._host.now()
        self._pending = {member: ends for member, ends in self._pending.items() if ends > now}
        sessions = [m for m in self.members.values() if not (m.awaiting_join or m.awaiting_sync)]
        self._evict([m for m in sessions if m.session_ends <= now], "its session timed out")
        if self._phase_ends <= now:
            self._end_phase()
        self._maybe_complete_join()
        ends = (member.session_ends for member in sessions if member.session_ends > now)
        self._host.wake(self.name, min([self._phase_ends, *self._pending.values(), *ends]))

    def _check_member(
        self, request: SyncGroupRequest | HeartbeatRequest | OffsetCommitRequest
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
        """During a rebalance, the places go to the first who join, whether old or new."""
        limit = self._host.config.group_max_size
        if len(self.members) < limit:
            return True
        if self.state is not GroupState.PREPARING_REBALANCE:
            return member_id in self.members
        joined = [member.member_id for member in self.members.values() if member.awaiting_join]
        return member_id in joined or len(joined) < limit

    def _add(self, member_id: str, request: JoinGroupRequest, respond: OnJoin) -> None:
        self.members[member_id] = member = Member(member_id, *request[2:6], request.protocols)
        member.awaiting_join = respond
        self.protocol_type = request.protocol_type
        self.leader = self.leader or member_id
        self._newcomer = True
        self._rebalance(f"{request.client_id} joined")

    def _rejoin(self, member: Member, request: JoinGroupRequest, respond: OnJoin) -> None:
        # A leader that rejoins a stable group wants a new assignment, perhaps for new partitions.
        if member.protocols == request.protocols and (
            self.state is GroupState.COMPLETING_REBALANCE
            or (self.state is GroupState.STABLE and member.member_id != self.leader)
        ):
            respond(self._join_response(member))
        else:
            self._update(member, request, respond)
            self._rebalance(f"{member.client_id} rejoined")

    def _replace_static(self, member: Member, request: JoinGroupRequest, respond: OnJoin) -> None:
        """A static member that returns in time gets a new id and its old assignment."""
        member.refuse_what_it_awaits(Error.FENCED_INSTANCE_ID)
        old_id, member.member_id = (
            member.member_id,
            self._host.new_member_id(member.instance_id or ""),
        )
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
            self._store(lambda: respond(response))
        else:
            self._rebalance(f"{member.client_id} came back")

    def _update(self, member: Member, request: JoinGroupRequest, respond: OnJoin) -> None:
        member.answer_join(JoinGroupResponse(Error.REBALANCE_IN_PROGRESS, member.member_id))
        member.awaiting_join = respond
        member.protocols = request.protocols
        member.session_timeout_ms = request.session_timeout_ms
        member.rebalance_timeout_ms = request.rebalance_timeout_ms

    def _evict(self, members: list[Member], reason: str) -> None:
        self._remove(members, reason)
        if members:
            self._rebalance(f"{members[0].client_id} is gone")

    def _remove(self, members: list[Member], reason: str) -> None:
        for member in members:
            del self.members[member.member_id]
            member.refuse_what_it_awaits(Error.UNKNOWN_MEMBER_ID)
            self._host.emit(MemberRemoved(self.name, member.client_id, reason))

    def _rebalance(self, reason: str) -> None:
        if self.state is not GroupState.PREPARING_REBALANCE:
            self._host.emit(GroupRebalancing(self.name, reason))
            wait = self._rebalance_timeout()
            if self.state is GroupState.EMPTY:
                delay = self._host.config.group_initial_rebalance_delay_ms * MS
                wait, self._initial_delay_left = delay, max(wait - delay, 0)
                self._newcomer = False
            self.state = GroupState.PREPARING_REBALANCE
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
            self._evict(
                [m for m in self.members.values() if not m.synced], "it did not sync in time"
            )
        elif self._newcomer and self._initial_delay_left:
            delay = self._host.config.group_initial_rebalance_delay_ms * MS
            delay = min(delay, self._initial_delay_left)
            self._initial_delay_left -= delay
            self._newcomer = False
            self._phase_ends = self._wake_after(delay)
        else:
            self._complete_join()

    def _complete_join(self) -> None:
        self._initial_delay_left = None
        absent = [m for m in self.members.values() if not m.awaiting_join and m.instance_id is None]
        self._remove(absent, "it did not rejoin in time")
        joined = [member.member_id for member in self.members.values() if member.awaiting_join]
        self._phase_ends = self._wake_after(self._rebalance_timeout()) if self.members else NEVER
        if self.members and not joined:
            return  # Only absent static members: wait for their sessions to end.
        self.generation += 1
        self._host.emit(GroupJoined(self.name, self.generation, len(self.members)))
        if not self.members:
            self.state, self.leader, self.protocol = GroupState.EMPTY, "", ""
            self._store(lambda: None)
            return
        self.state = GroupState.COMPLETING_REBALANCE
        self.leader = self.leader if self.leader in joined else joined[0]
        self.protocol = select_protocol(self.members.values())
        for member in self.members.values():
            member.synced = False
            member.answer_join(self._join_response(member))
            self._renew_session(member)

    def _become_stable(self, generation: int) -> None:
        if self.state is GroupState.COMPLETING_REBALANCE and generation == self.generation:
            self.state = GroupState.STABLE
            for member in self.members.values():
                if member.awaiting_sync:
                    member.answer_sync(SyncGroupResponse(0, member.assignment))
                    self._renew_session(member)

    def _join_response(self, member: Member) -> JoinGroupResponse:
        everyone = self.members.values() if member.member_id == self.leader else ()
        members = tuple(
            JoinedMember(m.member_id, m.instance_id, m.metadata(self.protocol)) for m in everyone
        )
        return JoinGroupResponse(
            0, member.member_id, self.generation, self.protocol, self.leader, members
        )

    def _store(self, then: Callable[[], object]) -> None:
        members = tuple(member.record() for member in self.members.values())
        record = GroupRecord(
            self.name,
            self.generation,
            self.protocol_type,
            self.protocol,
            self.leader,
            members,
            timestamp_at(self._host.now(), self._epoch_ms),
        )
        self._host.write([record], then)

    def _rebalance_timeout(self) -> int:
        return (
            max((member.rebalance_timeout_ms for member in self.members.values()), default=0) * MS
        )

    def _renew_session(self, member: Member) -> None:
        member.session_ends = self._wake_after(member.session_timeout_ms * MS)

    def _wake_after(self, delay: int) -> int:
        when = self._host.now() + delay
        self._host.wake(self.name, when)
        return when
