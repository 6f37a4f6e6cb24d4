"""DescribeGroups. On the bus, each request names one group."""

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.describe_groups import DescribeGroupsRequest


@api("DescribeGroups", key=15, oldest=0, newest=6)
async def describe_groups(request: Struct, exchange: Exchange) -> Struct:
    return {
        "groups": [await _describe(group, exchange) for group in dict.fromkeys(request["groups"])]
    }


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
