"""DescribeCluster."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class DescribedBroker(NamedTuple):
    broker_id: int
    fenced: bool


@message
class DescribeClusterResponse(NamedTuple):
    error: int
    brokers: tuple[DescribedBroker, ...] = ()


@message
class DescribeClusterRequest(NamedTuple):
    def refuse(self, error: int) -> DescribeClusterResponse:
        return DescribeClusterResponse(error)
