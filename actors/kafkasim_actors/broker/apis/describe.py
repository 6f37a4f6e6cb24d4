"""What a broker tells an admin client about the cluster, its settings and its disks."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.log_manager import LogManager
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT, broker_resource, topic_resource
from kafkasim_protocol.messages.describe_cluster import (
    DescribeClusterRequest,
    DescribeClusterResponse,
    DescribedBroker,
)
from kafkasim_protocol.messages.describe_configs import (
    DEFAULT,
    DYNAMIC_BROKER_CONFIG,
    DYNAMIC_DEFAULT_CONFIG,
    STATIC_CONFIG,
    TOPIC_CONFIG,
    ConfigValue,
    DescribeConfigsRequest,
    DescribeConfigsResponse,
    DescribedConfig,
)
from kafkasim_protocol.messages.describe_log_dirs import (
    DescribedLogDir,
    DescribeLogDirsRequest,
    DescribeLogDirsResponse,
)
from kafkasim_protocol.messages.list_partition_reassignments import (
    ListPartitionReassignmentsRequest,
    ListPartitionReassignmentsResponse,
    Reassignment,
)
from kafkasim_protocol.settings import describe, is_dynamic, is_modelled
from kafkasim_protocol.settings.names import TOPIC_SYNONYMS


def describe_cluster(context: BrokerContext, request: DescribeClusterRequest, call: Call) -> None:
    brokers = (DescribedBroker(b.broker_id, b.fenced) for b in context.image.brokers.values())
    call.reply(DescribeClusterResponse(0, tuple(sorted(brokers))))


def list_reassignments(
    context: BrokerContext, request: ListPartitionReassignmentsRequest, call: Call
) -> None:
    moving = (
        Reassignment(state.name, state.replicas, state.adding, state.removing)
        for state in context.image.partitions.values()
        if state.adding or state.removing
    )
    call.reply(ListPartitionReassignmentsResponse(0, tuple(moving)))


def describe_log_dirs(
    context: BrokerContext, logs: LogManager, request: DescribeLogDirsRequest, call: Call
) -> None:
    log_dirs = (
        DescribedLogDir(
            path,
            Error.KAFKA_STORAGE_ERROR if path in logs.offline_dirs else 0,
            {name: log.size for name, log in logs.logs.items() if log.log_dir == path},
        )
        for path in context.config.log_dirs
    )
    call.reply(DescribeLogDirsResponse(0, tuple(log_dirs)))


def describe_configs(context: BrokerContext, request: DescribeConfigsRequest, call: Call) -> None:
    kind, _, name = request.resource.partition(":")
    if kind == "topic" and name in context.image.topics:
        call.reply(DescribeConfigsResponse(0, "", _topic_configs(context, name)))
    elif kind == "topic":
        problem = f"there is no topic {name}"
        call.reply(DescribeConfigsResponse(Error.UNKNOWN_TOPIC_OR_PARTITION, problem))
    elif request.resource == CLUSTER_DEFAULT:
        shared = context.image.configs.get(CLUSTER_DEFAULT, {})
        values = (_broker_value(*setting, DYNAMIC_DEFAULT_CONFIG) for setting in shared.items())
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


def _broker_configs(context: BrokerContext) -> tuple[DescribedConfig, ...]:
    layers = {
        DYNAMIC_BROKER_CONFIG: context.image.configs.get(broker_resource(context.broker_id), {}),
        DYNAMIC_DEFAULT_CONFIG: context.image.configs.get(CLUSTER_DEFAULT, {}),
        STATIC_CONFIG: context.setup.config,
    }
    in_force = describe(context.config)
    configs = []
    for name in sorted(set(in_force).union(*layers.values())):
        values = [_broker_value(name, set_[name], s) for s, set_ in layers.items() if name in set_]
        synonyms = tuple(values) or (ConfigValue(name, in_force[name], DEFAULT),)
        configs.append(DescribedConfig(name, not is_dynamic(name), synonyms))
    return tuple(configs)


def _broker_value(name: str, value: str, source: int) -> ConfigValue:
    """A setting that is not modelled may be a password. Kafka too withholds what it cannot type."""
    return ConfigValue(name, value if is_modelled("broker", name) else None, source)
