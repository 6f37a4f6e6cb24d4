"""DescribeProducers: what a partition's leader remembers of those who write to it (KIP-664)."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class ActiveProducer(NamedTuple):
    producer_id: int
    producer_epoch: int
    last_sequence: int
    last_timestamp: int
    coordinator_epoch: int
    current_txn_start_offset: int


@message
class DescribeProducersResponse(NamedTuple):
    error: int
    producers: tuple[ActiveProducer, ...] = ()


@message
class DescribeProducersRequest(NamedTuple):
    partition: str

    def refuse(self, error: int) -> DescribeProducersResponse:
        return DescribeProducersResponse(error)
