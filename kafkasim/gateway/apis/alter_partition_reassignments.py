"""AlterPartitionReassignments. On the bus, each request names one partition."""

from kafkasim.gateway.apis.common import by_topic, each_partition
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.alter_partition_reassignments import (
    AlterPartitionReassignmentsRequest,
)


@api("AlterPartitionReassignments", key=45, oldest=0, newest=0)
async def alter_partition_reassignments(request: Struct, exchange: Exchange) -> Struct:
    entries = {}
    for name, entry in each_partition(request["topics"], "name", "partition_index").items():
        replicas = None if entry["replicas"] is None else tuple(entry["replicas"])
        entries[name] = await exchange.administer(
            AlterPartitionReassignmentsRequest(name, replicas)
        )
    return {"responses": by_topic(entries, "name", "partition_index")}
