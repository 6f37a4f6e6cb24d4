"""InitProducerId, without transactions."""

from kafkasim.gateway.apis.common import refuse_transactions
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest


@api("InitProducerId", key=22, oldest=0, newest=4)
async def init_producer_id(request: Struct, exchange: Exchange) -> Struct:
    half_an_id = (request.get("producer_id", -1) == -1) != (request.get("producer_epoch", -1) == -1)
    if half_an_id or request["transactional_id"] == "":
        return {"error_code": Error.INVALID_REQUEST, "producer_epoch": -1}
    if request["transactional_id"] is not None:
        return refuse_transactions(exchange) | {"producer_epoch": -1}
    response = await exchange.link.ask(InitProducerIdRequest())
    return {
        "error_code": response.error,
        "producer_id": response.producer_id,
        "producer_epoch": -1 if response.error else 0,
    }
