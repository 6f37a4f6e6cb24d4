"""Heartbeat."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import GroupResponse


@message
class HeartbeatRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    generation: int

    def refuse(self, error: int) -> GroupResponse:
        return GroupResponse(error)
