"""The first requests on a connection: ApiVersions, and SaslHandshake in order to refuse it."""

import re

from kio.schema.errors import ErrorCode

from kafkasim.gateway.apis import produce
from kafkasim.gateway.exchange import APIS, Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.api_versions import ApiVersionsRequest

KEY = 18
_SOFTWARE = re.compile(r"[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?")


@api(KEY, "ApiVersions", 0, 4)
async def api_versions(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(ApiVersionsRequest())
    if not all(map(_SOFTWARE.fullmatch, request.values())):  # Its name and version, if any.
        return {"error_code": Error.INVALID_REQUEST}
    return {"error_code": response.error, "api_keys": [_range(key) for key in sorted(APIS)]}


def too_new() -> Struct:
    """Sent as version 0, it tells a newer client which version to ask in (KIP-511)."""
    return {"error_code": Error.UNSUPPORTED_VERSION, "api_keys": [_range(KEY)]}


@api(17, "SaslHandshake", 0, 1)
async def sasl_handshake(request: Struct, exchange: Exchange) -> Struct:
    exchange.warn("it asked for SASL, which is not supported; use security.protocol=PLAINTEXT")
    return {"error_code": ErrorCode.illegal_sasl_state}


def _range(key: int) -> Struct:
    versions = APIS[key].versions
    # As Kafka 4 does: without Produce 0 in the list, librdkafka silently stops compressing.
    oldest = 0 if key == produce.KEY else versions[0]
    return {"api_key": key, "min_version": oldest, "max_version": versions[-1]}
