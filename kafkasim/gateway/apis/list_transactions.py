"""ListTransactions."""

from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.list_transactions import STATES, ListTransactionsRequest
from kafkasim_protocol.patterns import matching


@api("ListTransactions", key=66, oldest=0, newest=2)
async def list_transactions(request: Struct, exchange: Exchange) -> Struct:
    states = tuple(dict.fromkeys(request["state_filters"]))
    response = await exchange.link.ask(
        ListTransactionsRequest(
            states=states,
            producer_ids=tuple(request["producer_id_filters"]),
            longer_than_ms=request.get("duration_filter", -1),
        )
    )
    if response.error:
        return {"error_code": response.error}
    listed = {each.transactional_id: each for each in response.transactions}
    pattern = request.get("transactional_id_pattern")
    try:
        names = matching(pattern, listed) if pattern else list(listed)
    except ValueError:
        return {"error_code": Error.INVALID_REGULAR_EXPRESSION}
    return {
        "unknown_state_filters": [state for state in states if state not in STATES],
        "transaction_states": [
            {
                "transactional_id": name,
                "producer_id": listed[name].producer_id,
                "transaction_state": listed[name].state,
            }
            for name in names
        ],
    }
