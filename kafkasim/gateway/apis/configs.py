"""What the handlers share that read or set the settings of a topic, a broker or a group."""

import re
from collections.abc import Mapping

from kafkasim.gateway.exchange import Exchange
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import (
    CLUSTER_DEFAULT,
    broker_resource,
    group_resource,
    topic_resource,
)
from kafkasim_protocol.messages.describe_configs import DescribeConfigsRequest, DescribedConfig
from kafkasim_protocol.names import topic_name_problem
from kafkasim_protocol.settings import (
    ConfigError,
    Kind,
    check_spelling,
)

TOPIC_RESOURCE, BROKER_RESOURCE, GROUP_RESOURCE = 2, 4, 32


def check_values(kind: Kind, values: Mapping[str, str | None]) -> None:
    """The controller checks the rest, but it also takes a scenario's freer spelling."""
    try:
        check_spelling(kind, {name: text for name, text in values.items() if text is not None})
    except ConfigError as error:
        code = Error.INVALID_REQUEST if kind == "broker" else Error.INVALID_CONFIG
        raise ApiError(code, str(error)) from None


def resource_key(resource: Struct) -> tuple[int, str]:
    return resource["resource_type"], resource["resource_name"]


def resource_of(resource: Struct) -> str:
    kind, name = resource_key(resource)
    if kind == TOPIC_RESOURCE:
        if problem := topic_name_problem(name):
            raise ApiError(Error.INVALID_TOPIC_EXCEPTION, problem)
        return topic_resource(name)
    if kind == GROUP_RESOURCE:
        if not name:
            raise ApiError(Error.INVALID_REQUEST, "groups have no default resource")
        return group_resource(name)
    if kind != BROKER_RESOURCE:
        raise ApiError(Error.INVALID_REQUEST, "only topics, brokers and groups have settings here")
    if not re.fullmatch(r"[0-9]{0,10}", name):
        raise ApiError(Error.INVALID_REQUEST, "a broker is named by its id")
    return broker_resource(int(name)) if name else CLUSTER_DEFAULT


async def ask_for_configs(resource: str, exchange: Exchange) -> dict[str, DescribedConfig]:
    response = await exchange.link.ask(DescribeConfigsRequest(resource))
    if response.error:
        raise ApiError(response.error, response.message)
    return {config.name: config for config in response.configs}
