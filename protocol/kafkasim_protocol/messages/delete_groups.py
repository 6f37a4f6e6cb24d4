"""DeleteGroups."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import GroupResponse


@message
class DeleteGroupsRequest(NamedTuple):
    group: str

    def refuse(self, error: int) -> GroupResponse:
        return GroupResponse(error)
