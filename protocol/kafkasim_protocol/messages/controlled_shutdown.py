"""ControlledShutdown."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import ControlResponse


@message
class ControlledShutdownRequest(NamedTuple):
    """Under ZooKeeper, where there is no heartbeat to carry the wish."""

    broker_id: int
    broker_epoch: int

    def refuse(self, error: int) -> ControlResponse:
        return ControlResponse(error)
