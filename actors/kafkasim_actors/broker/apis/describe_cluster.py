"""DescribeCluster: the registered brokers, fenced ones included (KIP-1073)."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.describe_cluster import (
    DescribeClusterRequest,
    DescribeClusterResponse,
    DescribedBroker,
)


def describe_cluster(context: BrokerContext, request: DescribeClusterRequest, call: Call) -> None:
    brokers = (DescribedBroker(b.broker_id, b.fenced) for b in context.image.brokers.values())
    call.reply(DescribeClusterResponse(0, tuple(sorted(brokers))))
