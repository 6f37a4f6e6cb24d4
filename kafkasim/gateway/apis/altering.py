"""What AlterConfigs and IncrementalAlterConfigs share (Kafka's ConfigAdminManager)."""

from collections import Counter

from kafkasim.gateway.apis.configs import (
    GROUP_RESOURCE,
    TOPIC_RESOURCE,
    ask_for_configs,
    check_values,
    resource_key,
    resource_of,
)
from kafkasim.gateway.exchange import Exchange, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT, broker_resource
from kafkasim_protocol.messages.describe_configs import (
    DYNAMIC_BROKER_CONFIG,
    DYNAMIC_DEFAULT_CONFIG,
    DYNAMIC_GROUP_CONFIG,
    TOPIC_CONFIG,
)
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.settings import (
    BrokerConfig,
    Kind,
    TopicConfig,
    describe,
    is_list,
    is_modelled,
    is_real,
)

SET, _DELETE, _APPEND, _SUBTRACT = range(4)
_KINDS: dict[int, Kind] = {TOPIC_RESOURCE: "topic", GROUP_RESOURCE: "group"}
_OWN_SOURCES: dict[Kind, int] = {
    "topic": TOPIC_CONFIG,
    "broker": DYNAMIC_BROKER_CONFIG,
    "group": DYNAMIC_GROUP_CONFIG,
}


async def alter_each(request: Struct, exchange: Exchange, replaces: bool) -> Struct:
    responses = []
    mentions = Counter(map(resource_key, request["resources"]))
    for resource in request["resources"]:
        try:
            if mentions[resource_key(resource)] > 1:
                raise ApiError(Error.INVALID_REQUEST, "the request names this resource twice")
            name, values = await _changes(resource, exchange)
            change = IncrementalAlterConfigsRequest(
                name, values, request["validate_only"], replaces
            )
            responses.append(resource | await exchange.administer(change))
        except ApiError as error:
            responses.append(resource | outcome(error.code, error.message))
    return {"responses": responses}


async def _changes(resource: Struct, exchange: Exchange) -> tuple[str, dict[str, str | None]]:
    if resource_key(resource) == (TOPIC_RESOURCE, ""):
        raise ApiError(Error.INVALID_REQUEST, "topics have no default resource")
    name, changes = resource_of(resource), resource["configs"]
    kind = _KINDS.get(resource["resource_type"], "broker")
    if kind == "broker" and name not in (CLUSTER_DEFAULT, broker_resource(exchange.broker)):
        raise ApiError(Error.INVALID_REQUEST, f"broker {exchange.broker} can change only itself")
    if len({change["name"] for change in changes}) < len(changes):
        raise ApiError(Error.INVALID_REQUEST, "the request names a setting twice")
    values = {change["name"]: await _value(kind, name, change, exchange) for change in changes}
    return name, await exchange.compute(_checked, kind, values)


def _checked(kind: Kind, values: dict[str, str | None]) -> dict[str, str | None]:
    check_values(kind, values)
    if kind == "broker":  # Kafka takes an unknown name to be a plug-in's.
        return {setting: text for setting, text in values.items() if is_real(kind, setting)}
    return values


async def _value(kind: Kind, resource: str, change: Struct, exchange: Exchange) -> str | None:
    name, operation, value = change["name"], change["config_operation"], change["value"]
    if operation == _DELETE:
        return None
    if value is None:
        raise ApiError(Error.INVALID_REQUEST, f"{name}: the value is null")
    if operation == SET:
        return str(value)
    if operation not in (_APPEND, _SUBTRACT):
        # Kafka checks this for brokers. For topics, its controller trips over it.
        code = Error.UNKNOWN_SERVER_ERROR if kind == "topic" else Error.INVALID_REQUEST
        raise ApiError(code, f"{name}: there is no operation {operation}")
    if is_modelled(kind, name) and not is_list(kind, name):
        raise ApiError(Error.INVALID_CONFIG, f"{name}: is not a list")
    items, given = (await _old_list(kind, resource, name, exchange)).split(","), value.split(",")
    items = items + given if operation == _APPEND else [i for i in items if i not in given]
    return ",".join(dict.fromkeys(filter(None, items)))


async def _old_list(kind: Kind, resource: str, name: str, exchange: Exchange) -> str:
    """ConfigurationControlManager.getParts: its own value or the default, not what it inherits."""
    own = DYNAMIC_DEFAULT_CONFIG if resource == CLUSTER_DEFAULT else _OWN_SOURCES[kind]
    config = (await ask_for_configs(resource, exchange)).get(name)
    if config and config.synonyms[0].source == own:
        return config.synonyms[0].value or ""
    return describe(TopicConfig() if kind == "topic" else BrokerConfig()).get(name, "")
