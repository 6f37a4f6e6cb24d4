"""SaslHandshake, in order to refuse it."""

from kio.schema.errors import ErrorCode

from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct


@api("SaslHandshake", key=17, oldest=0, newest=1)
async def sasl_handshake(request: Struct, exchange: Exchange) -> Struct:
    exchange.warn("it asked for SASL, which is not supported; use security.protocol=PLAINTEXT")
    return {"error_code": ErrorCode.illegal_sasl_state}
