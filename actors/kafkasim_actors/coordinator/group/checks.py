"""Who may speak for a member, and who may join. Each check returns an error code, or 0."""

from collections.abc import Mapping

from kafkasim_actors.coordinator.group.member import Member, common_protocols
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.join_group import JoinGroupRequest

Members = Mapping[str, Member]


def static_member(members: Members, instance_id: str) -> Member | None:
    return next((m for m in members.values() if m.instance_id == instance_id), None)


def check_identity(members: Members, member_id: str, instance_id: str | None) -> int:
    member = members.get(member_id)
    if instance_id is not None and (member is None or member.instance_id != instance_id):
        replaced = static_member(members, instance_id)
        return Error.FENCED_INSTANCE_ID if replaced else Error.UNKNOWN_MEMBER_ID
    return 0 if member else Error.UNKNOWN_MEMBER_ID


def check_protocols(members: Members, protocol_type: str, request: JoinGroupRequest) -> int:
    """A newcomer must offer a protocol that all the members have."""
    offered = {protocol.name for protocol in request.protocols}
    if members and request.protocol_type == protocol_type:
        first = next(iter(members.values()))
        # The usual case, where all offer the same, needs no look at every member.
        if offered != {protocol.name for protocol in first.protocols}:
            offered &= common_protocols(members.values())
    elif members or not request.protocol_type:
        offered = set()
    return 0 if offered else Error.INCONSISTENT_GROUP_PROTOCOL
