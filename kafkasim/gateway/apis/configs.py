"""DescribeConfigs and IncrementalAlterConfigs, for topics and brokers."""

import re
from collections import Counter
from collections.abc import Mapping

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT, broker_resource, topic_resource
from kafkasim_protocol.messages.describe_configs import DescribeConfigsRequest, DescribedConfig
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.names import topic_name_problem
from kafkasim_protocol.settings import (
    ConfigError,
    Kind,
    check_spelling,
    is_list,
    is_modelled,
    is_real,
)

_TOPIC, _BROKER = 2, 4
_SET, _DELETE, _APPEND, _SUBTRACT = range(4)


@api(32, "DescribeConfigs", 1, 4)
async def describe_configs(request: Struct, exchange: Exchange) -> Struct:
    results = []
    distinct = {_key(resource): resource for resource in request["resources"]}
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
    mentions = Counter(map(_key, request["resources"]))
    for resource in request["resources"]:
        try:
            if mentions[_key(resource)] > 1:
                raise ApiError(Error.INVALID_REQUEST, "the request names this resource twice")
            responses.append(resource | await _alter(resource, request["validate_only"], exchange))
        except ApiError as error:
            responses.append(resource | outcome(error.code, error.message))
    return {"responses": responses}


def check_values(kind: Kind, values: Mapping[str, str | None]) -> None:
    """The controller checks the rest, but it also takes a scenario's freer spelling."""
    try:
        check_spelling(kind, {name: text for name, text in values.items() if text is not None})
    except ConfigError as error:
        code = Error.INVALID_CONFIG if kind == "topic" else Error.INVALID_REQUEST
        raise ApiError(code, str(error)) from None


async def _alter(resource: Struct, validate_only: bool, exchange: Exchange) -> Struct:
    if _key(resource) == (_TOPIC, ""):
        raise ApiError(Error.INVALID_REQUEST, "topics have no default resource")
    name, changes = _name(resource), resource["configs"]
    kind: Kind = "topic" if resource["resource_type"] == _TOPIC else "broker"
    if kind == "broker" and name not in (CLUSTER_DEFAULT, broker_resource(exchange.broker)):
        raise ApiError(Error.INVALID_REQUEST, f"broker {exchange.broker} can change only itself")
    if len({change["name"] for change in changes}) < len(changes):
        raise ApiError(Error.INVALID_REQUEST, "the request names a setting twice")
    values = {change["name"]: await _value(kind, name, change, exchange) for change in changes}
    check_values(kind, values)
    if kind == "broker":  # Kafka takes an unknown name to be a plug-in's.
        values = {setting: text for setting, text in values.items() if is_real(kind, setting)}
    return await exchange.administer(IncrementalAlterConfigsRequest(name, values, validate_only))


def _key(resource: Struct) -> tuple[int, str]:
    return resource["resource_type"], resource["resource_name"]


def _name(resource: Struct) -> str:
    kind, name = _key(resource)
    if kind == _TOPIC:
        if problem := topic_name_problem(name):
            raise ApiError(Error.INVALID_TOPIC_EXCEPTION, problem)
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


async def _value(kind: Kind, resource: str, change: Struct, exchange: Exchange) -> str | None:
    name, operation, value = change["name"], change["config_operation"], change["value"]
    if operation == _DELETE:
        return None
    if value is None:
        raise ApiError(Error.INVALID_REQUEST, f"{name}: the value is null")
    if operation == _SET:
        return str(value)
    if operation not in (_APPEND, _SUBTRACT):
        # Kafka checks this for brokers. For topics, its controller trips over it.
        code = Error.UNKNOWN_SERVER_ERROR if kind == "topic" else Error.INVALID_REQUEST
        raise ApiError(code, f"{name}: there is no operation {operation}")
    if is_modelled(kind, name) and not is_list(kind, name):
        raise ApiError(Error.INVALID_CONFIG, f"{name}: is not a list")
    config = (await _configs(resource, exchange)).get(name)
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
