"""ListPartitionReassignments."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class Reassignment(NamedTuple):
    partition: str
    replicas: tuple[int, ...]
    adding: tuple[int, ...]
    removing: tuple[int, ...]


@message
class ListPartitionReassignmentsResponse(NamedTuple):
    error: int
    reassignments: tuple[Reassignment, ...] = ()


@message
class ListPartitionReassignmentsRequest(NamedTuple):
    def refuse(self, error: int) -> ListPartitionReassignmentsResponse:
        return ListPartitionReassignmentsResponse(error)
