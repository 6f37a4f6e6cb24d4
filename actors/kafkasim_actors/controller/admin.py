"""Routes each admin request to its rule."""

from collections.abc import Sequence
from random import Random
from typing import assert_never

from kafkasim_actors.controller import configs, replication, topics
from kafkasim_actors.controller.view import View
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.alter_partition_reassignments import (
    AlterPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.messages.create_partitions import CreatePartitionsRequest
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.messages.delete_topics import DeleteTopicsRequest
from kafkasim_protocol.messages.elect_leaders import ElectLeadersRequest
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.messages.unregister_broker import UnregisterBrokerRequest
from kafkasim_protocol.metadata.records import MetadataRecord, UnregisterBrokerRecord


def decide(view: View, request: AdminRequest, random: Random) -> Sequence[MetadataRecord]:
    """The records that carry a request out. Raises ApiError if Kafka would refuse it."""
    match request:
        case CreateTopicsRequest():
            return topics.create_topic(view, request, random)
        case DeleteTopicsRequest():
            return topics.delete_topic(view, request)
        case CreatePartitionsRequest():
            return topics.create_partitions(view, request, random)
        case IncrementalAlterConfigsRequest():
            return configs.alter_configs(view, request)
        case ElectLeadersRequest():
            return replication.elect_leaders(view, request)
        case AlterPartitionReassignmentsRequest():
            return replication.reassign(view, request)
        case UnregisterBrokerRequest():
            return _unregister(view, request.broker_id)
        case _:
            assert_never(request)


def _unregister(view: View, broker_id: int) -> list[MetadataRecord]:
    if view.brokers.pop(broker_id, None) is None:
        raise ApiError(Error.BROKER_ID_NOT_REGISTERED, f"there is no broker {broker_id}")
    changes = replication.remove_from_isrs(view, broker_id, unclean=True)
    return [*changes, UnregisterBrokerRecord(broker_id)]
