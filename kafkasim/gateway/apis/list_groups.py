"""ListGroups."""

from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.list_groups import ListGroupsRequest


@api("ListGroups", key=16, oldest=0, newest=5)
async def list_groups(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(ListGroupsRequest())
    states = {state.strip().lower() for state in request.get("states_filter", ())}
    types = {kind.lower() for kind in request.get("types_filter", ())}
    groups = [
        {
            "group_id": listed.group,
            "protocol_type": listed.protocol_type,
            "group_state": listed.state,
            "group_type": listed.type,
        }
        for listed in response.groups
        if (not states or listed.state.lower() in states) and (not types or listed.type in types)
    ]
    return {"error_code": response.error, "groups": groups}
