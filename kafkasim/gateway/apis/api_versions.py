"""ApiVersions, the first request on a connection."""

import re

from kafkasim.gateway.apis import produce
from kafkasim.gateway.exchange import APIS, Exchange, api
from kafkasim.gateway.sasl import API_VERSIONS
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.api_versions import ApiVersionsRequest

_SOFTWARE = re.compile(r"[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?")


@api("ApiVersions", key=API_VERSIONS, oldest=0, newest=4)
async def api_versions(request: Struct, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(ApiVersionsRequest())
    if not all(map(_SOFTWARE.fullmatch, request.values())):  # Its name and version, if any.
        return {"error_code": Error.INVALID_REQUEST}
    keys = [_range(key) for key in sorted(APIS)]
    levels = {"group.version": 1}  # Level 1 turns the consumer protocol on.
    if response.transaction_version:
        levels["transaction.version"] = response.transaction_version
    return {"error_code": response.error, "api_keys": keys} | _features(levels, exchange.version)


def too_new() -> Struct:
    """Sent as version 0, it tells a newer client which version to ask in (KIP-511)."""
    return {"error_code": Error.UNSUPPORTED_VERSION, "api_keys": [_range(API_VERSIONS)]}


def _features(levels: dict[str, int], version: int) -> Struct:
    """KIP-584. Before version 4, a client cannot read a range that starts at 0."""
    supported = [{"name": n, "min_version": 0, "max_version": level} for n, level in levels.items()]
    return {
        "supported_features": supported if version >= 4 else [],
        "finalized_features_epoch": 1,
        "finalized_features": [
            {"name": name, "min_version_level": level, "max_version_level": level}
            for name, level in levels.items()
        ],
    }


def _range(key: int) -> Struct:
    versions = APIS[key].versions
    # As Kafka 4 does: without Produce 0 in the list, librdkafka silently stops compressing.
    oldest = 0 if key == produce.KEY else min(versions)
    return {"api_key": key, "min_version": oldest, "max_version": max(versions)}
