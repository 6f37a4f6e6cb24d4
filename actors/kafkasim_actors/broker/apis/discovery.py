"""Metadata and FindCoordinator, answered from this broker's own view."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.channel import Channel
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.messages.find_coordinator import (
    FindCoordinatorRequest,
    FindCoordinatorResponse,
)
from kafkasim_protocol.messages.metadata import (
    MetadataRequest,
    MetadataResponse,
    PartitionMetadata,
    TopicMetadata,
)
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.names import topic_name_problem


def coordinator_for(image: MetadataImage, group: str) -> int | None:
    """The broker that would lead the group's partition of a striped `__consumer_offsets`."""
    brokers = sorted(image.brokers)
    first = offsets_partition_for(group) % max(len(brokers), 1)
    return next(filter(image.is_active, brokers[first:] + brokers[:first]), None)


class Discovery:
    def __init__(self, context: BrokerContext, controller: Channel) -> None:
        self._context = context
        self._controller = controller
        self._being_created: set[str] = set()

    def find_coordinator(self, request: FindCoordinatorRequest, call: Call) -> None:
        broker = coordinator_for(self._context.image, request.group)
        if broker is None:
            call.reply(request.refuse(Error.COORDINATOR_NOT_AVAILABLE))
        else:
            call.reply(FindCoordinatorResponse(0, broker))

    def metadata(self, request: MetadataRequest, call: Call) -> None:
        image = self._context.image
        names = image.topics if request.topics is None else request.topics
        topics = tuple(self._describe(name, request.allow_auto_topic_creation) for name in names)
        call.reply(MetadataResponse(0, tuple(image.unfenced_brokers()), topics))

    def _describe(self, topic: str, may_create: bool) -> TopicMetadata:
        image = self._context.image
        if topic in image.topics:
            partitions = tuple(
                PartitionMetadata(
                    p.leader, p.leader_epoch, p.replicas, p.isr, bool(p.adding or p.removing)
                )
                for p in image.partitions_of(topic)
            )
            return TopicMetadata(topic, 0, image.topics[topic].topic_id, partitions)
        if topic_name_problem(topic):
            return TopicMetadata(topic, Error.INVALID_TOPIC_EXCEPTION)
        if may_create and self._context.config.auto_create_topics_enable:
            self._auto_create(topic)
        return TopicMetadata(topic, Error.UNKNOWN_TOPIC_OR_PARTITION)

    def _auto_create(self, topic: str) -> None:
        if topic in self._being_created:
            return
        self._being_created.add(topic)
        config = self._context.config
        self._controller.send(
            CreateTopicsRequest(
                topic, config.num_partitions, config.default_replication_factor, None, {}
            ),
            config.request_timeout_ms,
            lambda response: self._being_created.remove(topic),
        )
