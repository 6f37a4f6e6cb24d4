"""Decisions about dynamic settings. Each returns records and changes nothing."""

from kafkasim_actors.controller.topics import existing_topic
from kafkasim_actors.controller.view import View
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT, topic_resource
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.metadata.records import ConfigRecord, MetadataRecord
from kafkasim_protocol.names import topic_of
from kafkasim_protocol.settings import ConfigError, broker_config, is_dynamic, topic_config

MIN_ISR = "min.insync.replicas"


def alter_configs(view: View, request: IncrementalAlterConfigsRequest) -> list[MetadataRecord]:
    resource = request.resource
    merged = view.image.configs.get(resource, {}) | request.configs
    values = {name: value for name, value in merged.items() if value is not None}
    kind, _, name = resource.partition(":")
    try:
        if kind == "topic":
            topic_config(view.config, values)
            existing_topic(view, name)
        else:
            broker_config(view.static | values)
            _check_broker_change(request, view.zookeeper)
    except ConfigError as error:
        code = Error.INVALID_CONFIG if kind == "topic" else Error.INVALID_REQUEST  # KAFKA-13609.
        raise ApiError(code, str(error)) from None
    records: list[MetadataRecord] = [ConfigRecord(resource, values)]
    if MIN_ISR in request.configs:
        # An ELR's promise rests on the minimum that held when it was formed.
        records += (
            state._replace(elr=(), partition_epoch=state.partition_epoch + 1)
            for state in view.image.partitions.values()
            if state.elr and resource in (CLUSTER_DEFAULT, topic_resource(topic_of(state.name)))
        )
    return records


def _check_broker_change(request: IncrementalAlterConfigsRequest, zookeeper: bool) -> None:
    for name, value in request.configs.items():
        if value is not None and not is_dynamic(name):
            raise ApiError(Error.INVALID_REQUEST, f"{name} cannot change on a running broker")
    if (
        not zookeeper
        and MIN_ISR in request.configs
        and (request.resource != CLUSTER_DEFAULT or request.configs[MIN_ISR] is None)
    ):
        raise ApiError(
            Error.INVALID_CONFIG,
            f"with eligible leader replicas, {MIN_ISR} must have one value for all brokers",
        )
