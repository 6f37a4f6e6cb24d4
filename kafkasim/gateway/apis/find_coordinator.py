"""FindCoordinator. On the bus, each request names one group or transactional id."""

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.find_coordinator import FindCoordinatorRequest

_GROUP, _TRANSACTION = 0, 1
_NO_NODE = {"node_id": -1, "host": "", "port": -1}


@api("FindCoordinator", key=10, oldest=0, newest=6)
async def find_coordinator(request: Struct, exchange: Exchange) -> Struct:
    kind = request.get("key_type", _GROUP)
    if exchange.version < 4:
        return await _coordinator(request["key"], kind, exchange)
    keys = request["coordinator_keys"]
    return {
        "coordinators": [{"key": key} | await _coordinator(key, kind, exchange) for key in keys]
    }


async def _coordinator(key: str, kind: int, exchange: Exchange) -> Struct:
    if kind not in (_GROUP, _TRANSACTION):
        return (
            outcome(Error.INVALID_REQUEST, "only groups and transactions have coordinators")
            | _NO_NODE
        )
    response = await exchange.link.ask(FindCoordinatorRequest(key, kind == _TRANSACTION))
    if nodes := exchange.directory.nodes([response.broker]):
        return outcome(0) | nodes[0]
    return outcome(response.error or Error.COORDINATOR_NOT_AVAILABLE) | _NO_NODE
