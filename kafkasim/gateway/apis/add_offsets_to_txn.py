"""AddOffsetsToTxn."""

from kafkasim.gateway.apis.common import (
    fenced_since,
    transactional,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.add_offsets_to_txn import AddOffsetsToTxnRequest


@api("AddOffsetsToTxn", key=25, oldest=0, newest=4)
async def add_offsets_to_txn(request: Struct, exchange: Exchange) -> Struct:
    message = AddOffsetsToTxnRequest(**transactional(request), group=request["group_id"])
    response = await exchange.link.ask(message)
    return {"error_code": fenced_since(2, response.error, exchange)}
