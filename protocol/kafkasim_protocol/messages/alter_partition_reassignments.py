"""AlterPartitionReassignments."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import AdminResponse


@message
class AlterPartitionReassignmentsRequest(NamedTuple):
    partition: str
    replicas: tuple[int, ...] | None  # None cancels.

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
