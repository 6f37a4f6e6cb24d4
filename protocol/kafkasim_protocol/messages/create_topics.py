"""CreateTopics. On the bus, each request names one topic."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import AdminResponse, Assignment


@message
class CreateTopicsRequest(NamedTuple):
    topic: str
    num_partitions: int  # -1 takes the cluster's default, here and below.
    replication_factor: int
    assignment: Assignment | None
    configs: dict[str, str]
    validate_only: bool = False

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
