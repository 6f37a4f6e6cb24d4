"""AlterPartitionReassignments. On the bus, each request names one partition."""

from kafkasim.gateway.apis.common import by_topic, each_partition
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.alter_partition_reassignments import (
    AlterPartitionReassignmentsRequest,
)


@api("AlterPartitionReassignments", key=45, oldest=0, newest=1)
async def alter_partition_reassignments(request: Struct, exchange: Exchange) -> Struct:
    entries = {}
    may_resize = request.get("allow_replication_factor_change", True)
    for name, entry in each_partition(request["topics"], "name", "partition_index").items():
        replicas = None if entry["replicas"] is None else tuple(entry["replicas"])
        entries[name] = await exchange.administer(
            AlterPartitionReassignmentsRequest(name, replicas, not may_resize)
        )
    return {
        "allow_replication_factor_change": may_resize,
        "responses": by_topic(entries, "name", "partition_index"),
    }
