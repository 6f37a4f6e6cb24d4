"""DeleteRecords."""

from kafkasim.gateway.apis.common import by_topic, each_partition, offset_queries
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.delete_records import DeleteRecordsRequest


@api("DeleteRecords", key=21, oldest=0, newest=2)
async def delete_records(request: Struct, exchange: Exchange) -> Struct:
    asked = each_partition(request["topics"], "name", "partition_index")
    response = await exchange.link.ask(
        DeleteRecordsRequest(offset_queries(asked, "offset"), request["timeout"])
    )
    entries = {
        answer.partition: {"error_code": answer.error, "low_watermark": answer.offset}
        for answer in response.partitions
    }
    return {"topics": by_topic(entries, "name", "partition_index")}
