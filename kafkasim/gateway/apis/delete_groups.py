"""DeleteGroups. On the bus, each request names one group."""

from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.delete_groups import DeleteGroupsRequest


@api("DeleteGroups", key=42, oldest=0, newest=2)
async def delete_groups(request: Struct, exchange: Exchange) -> Struct:
    results = []
    for group in dict.fromkeys(request["groups_names"]):
        response = await exchange.link.ask(DeleteGroupsRequest(group))
        results.append({"group_id": group, "error_code": response.error})
    return {"results": results}
