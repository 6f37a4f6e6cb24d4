"""DeleteTopics."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import AdminResponse


@message
class DeleteTopicsRequest(NamedTuple):
    topic: str

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
