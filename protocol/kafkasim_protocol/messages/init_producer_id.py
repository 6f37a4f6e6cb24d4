"""InitProducerId."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class InitProducerIdResponse(NamedTuple):
    error: int
    producer_id: int = -1


@message
class InitProducerIdRequest(NamedTuple):
    def refuse(self, error: int) -> InitProducerIdResponse:
        return InitProducerIdResponse(error)
