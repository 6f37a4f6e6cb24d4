"""SyncGroup."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class SyncGroupResponse(NamedTuple):
    error: int
    assignment: bytes = b""


@message
class SyncGroupRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    generation: int
    assignments: dict[str, bytes]
    protocol_type: str | None = None
    protocol: str | None = None

    def refuse(self, error: int) -> SyncGroupResponse:
        return SyncGroupResponse(error)
