"""OffsetDelete."""

from kafkasim.gateway.apis.common import each_partition, errors_by_topic
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.offset_delete import OffsetDeleteRequest


@api("OffsetDelete", key=47, oldest=0, newest=0)
async def offset_delete(request: Struct, exchange: Exchange) -> Struct:
    names = tuple(each_partition(request["topics"], "name", "partition_index"))
    response = await exchange.link.ask(OffsetDeleteRequest(request["group_id"], names))
    errors = {} if response.error else dict.fromkeys(names, 0) | dict(response.refused)
    return {"error_code": response.error, "topics": errors_by_topic(errors)}
