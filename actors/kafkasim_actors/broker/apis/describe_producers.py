"""DescribeProducers. Any replica answers, so that an operator can compare them."""

from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.describe_producers import (
    DescribeProducersRequest,
    DescribeProducersResponse,
)


def describe_producers(
    replicas: ReplicaManager, request: DescribeProducersRequest, call: Call
) -> None:
    if partition := replicas.partitions.get(request.partition):
        call.reply(DescribeProducersResponse(0, tuple(partition.log.producers.describe())))
    else:
        call.reply(request.refuse(replicas.missing_error(request.partition)))
