"""FindCoordinator, answered from this broker's own view."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.messages.find_coordinator import (
    FindCoordinatorRequest,
    FindCoordinatorResponse,
)
from kafkasim_protocol.metadata.image import MetadataImage


def coordinator_for(image: MetadataImage, group: str) -> int | None:
    """The broker that would lead the group's partition of a striped `__consumer_offsets`."""
    brokers = sorted(image.brokers)
    first = offsets_partition_for(group) % max(len(brokers), 1)
    return next(filter(image.is_active, brokers[first:] + brokers[:first]), None)


def find_coordinator(context: BrokerContext, request: FindCoordinatorRequest, call: Call) -> None:
    broker = coordinator_for(context.image, request.group)
    if broker is None:
        call.reply(request.refuse(Error.COORDINATOR_NOT_AVAILABLE))
    else:
        call.reply(FindCoordinatorResponse(0, broker))
