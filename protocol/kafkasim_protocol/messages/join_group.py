"""JoinGroup."""

from typing import NamedTuple

from kafkasim_protocol.codec import message

NO_GENERATION = -1


class GroupProtocol(NamedTuple):
    name: str
    metadata: bytes  # Opaque to the coordinator.


class JoinedMember(NamedTuple):
    member_id: str
    instance_id: str | None
    metadata: bytes


@message
class JoinGroupResponse(NamedTuple):
    error: int
    member_id: str = ""
    generation: int = NO_GENERATION
    protocol: str = ""
    leader: str = ""
    members: tuple[JoinedMember, ...] = ()
    skip_assignment: bool = False


@message
class JoinGroupRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    client_id: str
    session_timeout_ms: int
    rebalance_timeout_ms: int
    protocol_type: str
    protocols: tuple[GroupProtocol, ...]

    def refuse(self, error: int) -> JoinGroupResponse:
        return JoinGroupResponse(error, self.member_id)
