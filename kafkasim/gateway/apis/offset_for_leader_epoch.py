"""OffsetForLeaderEpoch."""

from kafkasim.gateway.apis.common import by_topic, each_partition, offset_queries
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.offset_for_leader_epoch import OffsetForLeaderEpochRequest


@api("OffsetForLeaderEpoch", key=23, oldest=2, newest=4)
async def offset_for_leader_epoch(request: Struct, exchange: Exchange) -> Struct:
    asked = each_partition(request["topics"], "topic", "partition")
    response = await exchange.link.ask(
        OffsetForLeaderEpochRequest(offset_queries(asked, "leader_epoch"))
    )
    entries = {
        a.partition: {"error_code": a.error, "leader_epoch": a.epoch, "end_offset": a.offset}
        for a in response.partitions
    }
    return {"topics": by_topic(entries, "topic", "partition")}
