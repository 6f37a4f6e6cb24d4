"""AllocateProducerIds."""

from typing import NamedTuple

from kafkasim_protocol.codec import message

PRODUCER_ID_BLOCK = 1000


@message
class AllocateProducerIdsResponse(NamedTuple):
    error: int
    first: int = -1


@message
class AllocateProducerIdsRequest(NamedTuple):
    broker_id: int
    broker_epoch: int

    def refuse(self, error: int) -> AllocateProducerIdsResponse:
        return AllocateProducerIdsResponse(error)
