"""SyncGroup."""

from contextlib import suppress

from kafkasim.gateway.apis.common import identity
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.consumer_protocol import decode_assignment
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.sync_group import SyncGroupRequest


@api("SyncGroup", key=14, oldest=0, newest=5)
async def sync_group(request: Struct, exchange: Exchange) -> Struct:
    protocol_type, protocol = request.get("protocol_type"), request.get("protocol_name")
    if exchange.version >= 5 and None in (protocol_type, protocol):
        return {"error_code": Error.INCONSISTENT_GROUP_PROTOCOL}
    assignments = {each["member_id"]: each["assignment"] for each in request["assignments"]}
    synced = await exchange.link.ask(
        SyncGroupRequest(
            **identity(request),
            generation=request["generation_id"],
            assignments=assignments,
            protocol_type=protocol_type,
            protocol=protocol,
        )
    )
    if not synced.error:
        with suppress(ValueError):  # Not every group is one of consumers.
            partitions = decode_assignment(synced.assignment)
            exchange.client.observer.assigned(exchange.client.name, request["group_id"], partitions)
    return {
        "error_code": synced.error,
        "protocol_type": protocol_type,
        "protocol_name": protocol,
        "assignment": synced.assignment,
    }
