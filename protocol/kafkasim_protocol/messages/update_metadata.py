"""UpdateMetadata."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import ControlResponse


@message
class UpdateMetadataRequest(NamedTuple):
    """Under ZooKeeper the controller pushes. This stands for LeaderAndIsr and StopReplica too."""

    controller: str
    controller_epoch: int
    broker_epoch: int
    end_offset: int
    snapshot: bool
    records: tuple[bytes, ...]

    def refuse(self, error: int) -> ControlResponse:
        return ControlResponse(error)
