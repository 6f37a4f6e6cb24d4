"""UnregisterBroker."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import AdminResponse


@message
class UnregisterBrokerRequest(NamedTuple):
    broker_id: int

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
