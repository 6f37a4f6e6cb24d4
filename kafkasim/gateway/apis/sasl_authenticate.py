"""SaslAuthenticate, which carries one step of a login. A login never expires."""

from kio.schema.errors import ErrorCode

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.sasl import AUTHENTICATE, LoginRefused, Stage
from kafkasim.gateway.wire import Struct


@api("SaslAuthenticate", key=AUTHENTICATE, oldest=0, newest=2)
async def sasl_authenticate(request: Struct, exchange: Exchange) -> Struct:
    if exchange.login.stage is Stage.COMPLETE:
        return outcome(ErrorCode.illegal_sasl_state, "this connection has no login under way")
    try:
        return {"auth_bytes": exchange.login.evaluate(request["auth_bytes"])}
    except LoginRefused as refusal:
        return outcome(refusal.code, str(refusal))
