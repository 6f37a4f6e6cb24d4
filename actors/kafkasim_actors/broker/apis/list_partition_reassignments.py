"""ListPartitionReassignments. Kafka asks the controller; here a broker uses its own view."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.list_partition_reassignments import (
    ListPartitionReassignmentsRequest,
    ListPartitionReassignmentsResponse,
    Reassignment,
)


def list_partition_reassignments(
    context: BrokerContext, request: ListPartitionReassignmentsRequest, call: Call
) -> None:
    moving = (
        Reassignment(state.name, state.replicas, state.adding, state.removing)
        for state in context.image.partitions.values()
        if state.adding or state.removing
    )
    call.reply(ListPartitionReassignmentsResponse(0, tuple(moving)))
