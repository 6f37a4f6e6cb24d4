"""DescribeTransactions (KIP-664)."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class DescribeTransactionsResponse(NamedTuple):
    error: int
    state: str = ""
    timeout_ms: int = 0
    start_timestamp: int = 0
    producer_id: int = 0
    producer_epoch: int = 0
    partitions: tuple[str, ...] = ()


@message
class DescribeTransactionsRequest(NamedTuple):
    transactional_id: str

    def refuse(self, error: int) -> DescribeTransactionsResponse:
        return DescribeTransactionsResponse(error)
