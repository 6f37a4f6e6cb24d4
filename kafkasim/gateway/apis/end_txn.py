"""EndTxn."""

from kafkasim.gateway.apis.common import (
    fenced_since,
    transactional,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.end_txn import EndTxnRequest


@api("EndTxn", key=26, oldest=0, newest=5)
async def end_txn(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(
        EndTxnRequest(
            **transactional(request), commit=request["committed"], bumps_epoch=exchange.version >= 5
        )
    )
    return {
        "error_code": fenced_since(2, response.error, exchange),
        "producer_id": response.producer_id,
        "producer_epoch": response.producer_epoch,
    }
