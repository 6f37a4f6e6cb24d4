"""SaslHandshake, with which a client chooses its mechanism."""

from kio.schema.errors import ErrorCode

from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.sasl import HANDSHAKE, MECHANISMS, LoginRefused, Stage
from kafkasim.gateway.wire import Struct


@api("SaslHandshake", key=HANDSHAKE, oldest=0, newest=1)
async def sasl_handshake(request: Struct, exchange: Exchange) -> Struct:
    if exchange.login.stage is Stage.COMPLETE:
        exchange.warn("it asked for SASL on a port that has no users, or for a second time")
        return {"error_code": ErrorCode.illegal_sasl_state}
    try:
        exchange.login.choose(request["mechanism"], bare_tokens=exchange.version == 0)
    except LoginRefused as refusal:
        return {"error_code": refusal.code, "mechanisms": MECHANISMS}
    return {"mechanisms": MECHANISMS}
