"""Kafka's AutoTopicCreationManager, which Metadata and FindCoordinator share."""

from functools import partial

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.events import InternalTopicRefused
from kafkasim_actors.runtime.channel import Channel
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import AdminResponse
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest


class AutoTopicCreation:
    """Clients ask again and again until the topic is there, so one request at a time keeps them
    from flooding the controller.
    """

    def __init__(self, context: BrokerContext, controller: Channel) -> None:
        self._context = context
        self._controller = controller
        self._in_flight: set[str] = set()
        self._refusals: set[InternalTopicRefused] = set()

    def create(self, topic: str) -> None:
        if topic in self._in_flight:
            return
        self._in_flight.add(topic)
        config = self._context.config
        request = self._context.internal_topics.get(topic) or CreateTopicsRequest(
            topic=topic,
            num_partitions=config.num_partitions,
            replication_factor=config.default_replication_factor,
            assignment=None,
            configs={},
        )
        self._controller.send(request, config.request_timeout_ms, partial(self._on_answer, topic))

    def _on_answer(self, topic: str, response: AdminResponse) -> None:
        self._in_flight.remove(topic)
        # Kafka never makes do with fewer replicas (KIP-115), and tells the client nothing of why.
        refused = response.message and response.error != Error.TOPIC_ALREADY_EXISTS
        if refused and topic in self._context.internal_topics:
            event = InternalTopicRefused(topic, response.message)
            if event not in self._refusals:
                self._refusals.add(event)
                self._context.process.emit(event)
