"""FindCoordinator, answered from this broker's own view."""

from typing import Any

from kafkasim_actors.broker.apis.auto_topic_creation import AutoTopicCreation
from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.coordinators.host import CoordinatorHosts
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.messages.find_coordinator import (
    FindCoordinatorRequest,
    FindCoordinatorResponse,
)
from kafkasim_protocol.metadata.image import MetadataImage


def find_coordinator(
    context: BrokerContext,
    groups: CoordinatorHosts[Any],
    transactions: CoordinatorHosts[Any],
    creation: AutoTopicCreation,
    request: FindCoordinatorRequest,
    call: Call,
) -> None:
    """KafkaApis.getCoordinator. The first to ask has the topic created, and must ask again."""
    image, shards = context.image, transactions if request.transactional else groups
    if shards.topic not in image.topics:
        creation.create(shards.topic)  # Whatever auto.create.topics.enable says.
    state = image.partitions.get(shards.partition_for(request.group))
    alive = state and state.leader in image.unfenced_brokers()
    _reply(request, state.leader if state and alive else None, call)


def find_forwarder(context: BrokerContext, request: FindCoordinatorRequest, call: Call) -> None:
    """Where the controller coordinates groups, clients are sent to a broker that forwards to it."""
    _reply(request, forwarder_for(context.image, request.group), call)


def forwarder_for(image: MetadataImage, group: str) -> int | None:
    """The broker that would lead the group's partition of a striped `__consumer_offsets`."""
    brokers = sorted(image.brokers)
    first = offsets_partition_for(group) % max(len(brokers), 1)
    return next(filter(image.is_active, brokers[first:] + brokers[:first]), None)


def _reply(request: FindCoordinatorRequest, broker: int | None, call: Call) -> None:
    if broker is None:
        call.reply(request.refuse(Error.COORDINATOR_NOT_AVAILABLE))
    else:
        call.reply(FindCoordinatorResponse(0, broker))
