"""BrokerRegistration."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class BrokerRegistrationResponse(NamedTuple):
    error: int
    broker_epoch: int = -1


@message
class BrokerRegistrationRequest(NamedTuple):
    broker_id: int
    incarnation: int
    rack: str | None
    previous_broker_epoch: int  # From the clean-shutdown markers, or -1.

    def refuse(self, error: int) -> BrokerRegistrationResponse:
        return BrokerRegistrationResponse(error)
