"""InitProducerId."""

from typing import NamedTuple

from kafkasim_protocol.codec import tagged_from


@tagged_from("producer_epoch")
class InitProducerIdResponse(NamedTuple):
    error: int
    producer_id: int = -1
    producer_epoch: int = 0


@tagged_from("transactional_id")
class InitProducerIdRequest(NamedTuple):
    transactional_id: str | None = None
    transaction_timeout_ms: int = 0
    # A producer that gives these asks for its next epoch, unless it has been fenced (KIP-360).
    producer_id: int = -1
    producer_epoch: int = -1

    def refuse(self, error: int) -> InitProducerIdResponse:
        return InitProducerIdResponse(error)
