"""Heartbeat."""

from kafkasim.gateway.apis.common import identity
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest


@api("Heartbeat", key=12, oldest=0, newest=4)
async def heartbeat(request: Struct, exchange: Exchange) -> Struct:
    message = HeartbeatRequest(**identity(request), generation=request["generation_id"])
    return {"error_code": (await exchange.link.ask(message)).error}
