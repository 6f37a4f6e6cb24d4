"""ListPartitionReassignments."""

from kafkasim.gateway.apis.common import by_topic, only_asked_for
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.list_partition_reassignments import (
    ListPartitionReassignmentsRequest,
)


@api("ListPartitionReassignments", key=46, oldest=0, newest=0)
async def list_partition_reassignments(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(ListPartitionReassignmentsRequest())
    entries = {
        move.partition: {
            "replicas": move.replicas,
            "adding_replicas": move.adding,
            "removing_replicas": move.removing,
        }
        for move in response.reassignments
    }
    entries = only_asked_for(entries, request["topics"], "name", "partition_indexes")
    return outcome(response.error) | {"topics": by_topic(entries, "name", "partition_index")}
