"""DescribeConfigs: each setting's values, the one in force first (Kafka's ConfigHelper)."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT, broker_resource, topic_resource
from kafkasim_protocol.messages.describe_configs import (
    DEFAULT,
    DYNAMIC_BROKER_CONFIG,
    DYNAMIC_DEFAULT_CONFIG,
    DYNAMIC_GROUP_CONFIG,
    STATIC_CONFIG,
    TOPIC_CONFIG,
    ConfigValue,
    DescribeConfigsRequest,
    DescribeConfigsResponse,
    DescribedConfig,
)
from kafkasim_protocol.settings import describe, group_config, is_dynamic, is_modelled
from kafkasim_protocol.settings.names import TOPIC_SYNONYMS


def describe_configs(context: BrokerContext, request: DescribeConfigsRequest, call: Call) -> None:
    kind, _, name = request.resource.partition(":")
    if kind == "topic" and name in context.image.topics:
        call.reply(DescribeConfigsResponse(0, "", _topic_configs(context, name)))
    elif kind == "topic":
        problem = f"there is no topic {name}"
        call.reply(DescribeConfigsResponse(Error.UNKNOWN_TOPIC_OR_PARTITION, problem))
    elif kind == "group":
        call.reply(DescribeConfigsResponse(0, "", _group_configs(context, request.resource)))
    elif request.resource == CLUSTER_DEFAULT:
        shared = context.image.configs.get(CLUSTER_DEFAULT, {})
        values = (_broker_value(key, text, DYNAMIC_DEFAULT_CONFIG) for key, text in shared.items())
        configs = tuple(DescribedConfig(value.name, False, (value,)) for value in values)
        call.reply(DescribeConfigsResponse(0, "", configs))
    elif request.resource == broker_resource(context.broker_id):
        call.reply(DescribeConfigsResponse(0, "", _broker_configs(context)))
    else:
        problem = f"broker {context.broker_id} can describe only itself, not broker {name}"
        call.reply(DescribeConfigsResponse(Error.INVALID_REQUEST, problem))


def _topic_configs(context: BrokerContext, topic: str) -> tuple[DescribedConfig, ...]:
    own = context.image.configs.get(topic_resource(topic), {})
    inherited = {config.name: config.synonyms for config in _broker_configs(context)}
    return tuple(
        DescribedConfig(
            name,
            False,
            ((ConfigValue(name, own[name], TOPIC_CONFIG),) if name in own else ())
            + inherited.get(TOPIC_SYNONYMS.get(name, ""), ()),
        )
        for name in sorted({*TOPIC_SYNONYMS, *own})
    )


def _group_configs(context: BrokerContext, resource: str) -> tuple[DescribedConfig, ...]:
    """Any group has them, whether or not it exists. What it inherits counts as the default."""
    own = context.image.configs.get(resource, {})
    values = describe(group_config(context.config, {})) | own
    sources = {name: DYNAMIC_GROUP_CONFIG if name in own else DEFAULT for name in values}
    return tuple(
        DescribedConfig(name, False, (ConfigValue(name, values[name], sources[name]),))
        for name in sorted(values)
    )


def _broker_configs(context: BrokerContext) -> tuple[DescribedConfig, ...]:
    layers = {
        DYNAMIC_BROKER_CONFIG: context.image.configs.get(broker_resource(context.broker_id), {}),
        DYNAMIC_DEFAULT_CONFIG: context.image.configs.get(CLUSTER_DEFAULT, {}),
        STATIC_CONFIG: context.setup.config,
    }
    in_force = describe(context.config)
    configs = []
    for name in sorted(set(in_force).union(*layers.values())):
        values = [
            _broker_value(name, layer[name], source)
            for source, layer in layers.items()
            if name in layer
        ]
        synonyms = tuple(values) or (ConfigValue(name, in_force[name], DEFAULT),)
        configs.append(DescribedConfig(name, not is_dynamic(name), synonyms))
    return tuple(configs)


def _broker_value(name: str, value: str, source: int) -> ConfigValue:
    """A setting that is not modelled may be a password. Kafka too withholds what it cannot type."""
    return ConfigValue(name, value if is_modelled("broker", name) else None, source)
