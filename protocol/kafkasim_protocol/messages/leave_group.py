"""LeaveGroup."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import GroupResponse


@message
class LeaveGroupRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    reason: str

    def refuse(self, error: int) -> GroupResponse:
        return GroupResponse(error)
