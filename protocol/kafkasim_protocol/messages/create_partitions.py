"""CreatePartitions."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import AdminResponse, Assignment


@message
class CreatePartitionsRequest(NamedTuple):
    topic: str
    total: int
    assignment: Assignment | None = None
    validate_only: bool = False

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
