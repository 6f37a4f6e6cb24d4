"""A classic group's members as its coordinator knows them, and who may speak for one."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from kafkasim_actors.kernel.time import NEVER
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.join_group import GroupProtocol, JoinGroupRequest, JoinGroupResponse
from kafkasim_protocol.messages.sync_group import SyncGroupResponse
from kafkasim_protocol.metadata.records import MemberRecord


@dataclass(eq=False)
class Member:
    member_id: str
    instance_id: str | None
    client_id: str
    session_timeout_ms: int
    rebalance_timeout_ms: int
    protocols: tuple[GroupProtocol, ...]
    assignment: bytes = b""
    session_ends: int = NEVER
    synced: bool = True
    awaiting_join: Callable[[JoinGroupResponse], None] | None = None
    awaiting_sync: Callable[[SyncGroupResponse], None] | None = None

    @classmethod
    def joining(cls, member_id: str, request: JoinGroupRequest) -> "Member":
        return cls(
            member_id=member_id,
            instance_id=request.instance_id,
            client_id=request.client_id,
            session_timeout_ms=request.session_timeout_ms,
            rebalance_timeout_ms=request.rebalance_timeout_ms,
            protocols=request.protocols,
        )

    @classmethod
    def loaded(cls, record: MemberRecord) -> "Member":
        return cls(**record._asdict())

    def record(self) -> MemberRecord:
        return MemberRecord(
            member_id=self.member_id,
            instance_id=self.instance_id,
            client_id=self.client_id,
            session_timeout_ms=self.session_timeout_ms,
            rebalance_timeout_ms=self.rebalance_timeout_ms,
            protocols=self.protocols,
            assignment=self.assignment,
        )

    def metadata(self, protocol: str) -> bytes:
        return next(offered.metadata for offered in self.protocols if offered.name == protocol)

    def answer_join(self, response: JoinGroupResponse) -> None:
        respond, self.awaiting_join = self.awaiting_join, None
        if respond:
            respond(response)

    def answer_sync(self, response: SyncGroupResponse) -> None:
        respond, self.awaiting_sync = self.awaiting_sync, None
        if respond:
            respond(response)

    def refuse_what_it_awaits(self, error: int) -> None:
        self.answer_join(JoinGroupResponse(error))
        self.answer_sync(SyncGroupResponse(error))


Members = Mapping[str, Member]


def static_member(members: Members, instance_id: str) -> Member | None:
    return next((m for m in members.values() if m.instance_id == instance_id), None)


def check_identity(members: Members, member_id: str, instance_id: str | None) -> int:
    """ClassicGroup.validateMember. Returns an error, or 0.

    Of two processes with one instance id the older is fenced (KIP-345), or both would read the
    same partitions.
    """
    member = members.get(member_id)
    if instance_id is not None and (member is None or member.instance_id != instance_id):
        replaced = static_member(members, instance_id)
        return Error.FENCED_INSTANCE_ID if replaced else Error.UNKNOWN_MEMBER_ID
    return 0 if member else Error.UNKNOWN_MEMBER_ID


def check_protocols(members: Members, protocol_type: str, request: JoinGroupRequest) -> int:
    """ClassicGroup.supportsProtocols. Returns an error, or 0.

    A newcomer must offer a protocol that all the members have, or none could be chosen.
    """
    offered = {protocol.name for protocol in request.protocols}
    if members and request.protocol_type == protocol_type:
        first = next(iter(members.values()))
        # The usual case, where all offer the same, needs no look at every member.
        if offered != {protocol.name for protocol in first.protocols}:
            offered &= _common_protocols(members.values())
    elif members or not request.protocol_type:
        offered = set()
    return 0 if offered else Error.INCONSISTENT_GROUP_PROTOCOL


def _common_protocols(members: Collection[Member]) -> set[str]:
    offers = {tuple(protocol.name for protocol in member.protocols) for member in members}
    return set.intersection(*map(set, offers))


def select_protocol(members: Collection[Member]) -> str:
    """ClassicGroup.selectProtocol: each votes for its favourite of those that all support."""
    common = _common_protocols(members)
    votes = Counter(next(p.name for p in m.protocols if p.name in common) for m in members)
    return max(votes, key=lambda name: votes[name])
