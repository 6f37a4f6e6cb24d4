"""ListGroups, DescribeGroups and DeleteGroups."""

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.delete_groups import DeleteGroupsRequest
from kafkasim_protocol.messages.describe_groups import DescribeGroupsRequest
from kafkasim_protocol.messages.list_groups import ListGroupsRequest

_TYPE = "classic"


@api(16, "ListGroups", 0, 5)
async def list_groups(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(ListGroupsRequest())
    states = {state.strip().lower() for state in request.get("states_filter", ())}
    types = {kind.lower() for kind in request.get("types_filter", ())}
    groups = [
        {"group_id": name, "protocol_type": protocol, "group_state": state, "group_type": _TYPE}
        for name, protocol, state in response.groups
        if (not states or state.lower() in states) and (not types or _TYPE in types)
    ]
    return {"error_code": response.error, "groups": groups}


@api(15, "DescribeGroups", 0, 6)
async def describe_groups(request: Struct, exchange: Exchange) -> Struct:
    return {
        "groups": [await _describe(group, exchange) for group in dict.fromkeys(request["groups"])]
    }


@api(42, "DeleteGroups", 0, 2)
async def delete_groups(request: Struct, exchange: Exchange) -> Struct:
    results = []
    for group in dict.fromkeys(request["groups_names"]):
        response = await exchange.link.ask(DeleteGroupsRequest(group))
        results.append({"group_id": group, "error_code": response.error})
    return {"results": results}


async def _describe(group: str, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(DescribeGroupsRequest(group))
    if response.error == Error.GROUP_ID_NOT_FOUND:
        error = response.error if exchange.version >= 6 else 0  # KIP-1043.
        dead = {"group_id": group, "group_state": "Dead"}
        return outcome(error, f"Group {group} not found.") | dead
    members = [
        {
            "member_id": member.member_id,
            "group_instance_id": member.instance_id,
            "client_id": member.client_id,
            "client_host": f"/{member.client_id}",  # Each client is a host of its own.
            "member_metadata": member.metadata,
            "member_assignment": member.assignment,
        }
        for member in response.members
    ]
    return outcome(response.error) | {
        "group_id": group,
        "group_state": response.state,
        "protocol_type": response.protocol_type,
        "protocol_data": response.protocol,
        "members": members,
    }
