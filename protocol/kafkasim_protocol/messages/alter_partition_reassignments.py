"""AlterPartitionReassignments."""

from typing import NamedTuple

from kafkasim_protocol.codec import tagged_from
from kafkasim_protocol.messages.common import AdminResponse


@tagged_from("keeps_replication_factor")
class AlterPartitionReassignmentsRequest(NamedTuple):
    partition: str
    replicas: tuple[int, ...] | None  # None cancels.
    keeps_replication_factor: bool = False

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
