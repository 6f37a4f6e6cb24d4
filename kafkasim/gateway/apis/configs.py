"""DescribeConfigs and IncrementalAlterConfigs, for topics and brokers."""

import re

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.admin import (
    CLUSTER_DEFAULT,
    IncrementalAlterConfigsRequest,
    broker_resource,
    topic_resource,
)
from kafkasim_protocol.messages.describe import DescribeConfigsRequest, DescribedConfig

_TOPIC, _BROKER = 2, 4
_SET, _DELETE, _APPEND, _SUBTRACT = range(4)


@api(32, "DescribeConfigs", 1, 4)
async def describe_configs(request: Struct, exchange: Exchange) -> Struct:
    results = []
    distinct = {(r["resource_type"], r["resource_name"]): r for r in request["resources"]}
    for resource in distinct.values():
        try:
            configs = await _configs(_name(resource), exchange)
        except ApiError as error:
            results.append(resource | outcome(error.code, error.message))
            continue
        wanted = set(resource["configuration_keys"] or configs)
        entries = [
            _entry(c, request["include_synonyms"]) for n, c in configs.items() if n in wanted
        ]
        results.append(resource | {"configs": entries})
    return {"results": results}


@api(44, "IncrementalAlterConfigs", 0, 1)
async def incremental_alter_configs(request: Struct, exchange: Exchange) -> Struct:
    responses = []
    for resource in request["resources"]:
        try:
            name = _name(resource)
            values = {
                each["name"]: await _value(name, each, exchange) for each in resource["configs"]
            }
            if len(values) < len(resource["configs"]):
                raise ApiError(Error.INVALID_REQUEST, "the request names a setting twice")
            message = IncrementalAlterConfigsRequest(name, values, request["validate_only"])
            responses.append(resource | await exchange.administer(message))
        except ApiError as error:
            responses.append(resource | outcome(error.code, error.message))
    return {"responses": responses}


def _name(resource: Struct) -> str:
    kind, name = resource["resource_type"], resource["resource_name"]
    if kind == _TOPIC:
        return topic_resource(name)
    if kind != _BROKER:
        raise ApiError(Error.INVALID_REQUEST, "only topics and brokers have settings in kafkasim")
    if not re.fullmatch(r"[0-9]{0,10}", name):
        raise ApiError(Error.INVALID_REQUEST, "a broker is named by its id")
    return broker_resource(int(name)) if name else CLUSTER_DEFAULT


async def _configs(resource: str, exchange: Exchange) -> dict[str, DescribedConfig]:
    response = await exchange.link.ask(DescribeConfigsRequest(resource))
    if response.error:
        raise ApiError(response.error, response.message)
    return {config.name: config for config in response.configs}


async def _value(resource: str, change: Struct, exchange: Exchange) -> str | None:
    operation, value = change["config_operation"], change["value"]
    if operation == _DELETE:
        return None
    if value is None or operation not in (_SET, _APPEND, _SUBTRACT):
        raise ApiError(Error.INVALID_REQUEST, f"{change['name']}: no such operation, or no value")
    if operation == _SET:
        return str(value)
    config = (await _configs(resource, exchange)).get(change["name"])
    old = (config.synonyms[0].value or "") if config else ""
    items, given = old.split(","), value.split(",")
    items = items + given if operation == _APPEND else [i for i in items if i not in given]
    return ",".join(dict.fromkeys(filter(None, items)))


def _entry(config: DescribedConfig, with_synonyms: bool) -> Struct:
    _, value, source = config.synonyms[0]
    return {
        "name": config.name,
        "value": value,
        "read_only": config.read_only,
        "config_source": source,
        "is_sensitive": value is None,
        "synonyms": [synonym._asdict() for synonym in config.synonyms if with_synonyms],
    }
