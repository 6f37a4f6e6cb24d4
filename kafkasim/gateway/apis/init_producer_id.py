"""InitProducerId."""

from kafkasim.gateway.apis.common import (
    fenced_since,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest


@api("InitProducerId", key=22, oldest=0, newest=5)
async def init_producer_id(request: Struct, exchange: Exchange) -> Struct:
    producer_id, epoch = request.get("producer_id", -1), request.get("producer_epoch", -1)
    if (producer_id == -1) != (epoch == -1):
        return {"error_code": Error.INVALID_REQUEST, "producer_epoch": -1}
    response = await exchange.link.ask(
        InitProducerIdRequest(
            transactional_id=request["transactional_id"],
            transaction_timeout_ms=request["transaction_timeout"],
            producer_id=producer_id,
            producer_epoch=epoch,
        )
    )
    return {
        "error_code": fenced_since(4, response.error, exchange),
        "producer_id": response.producer_id,
        "producer_epoch": -1 if response.error else response.producer_epoch,
    }
