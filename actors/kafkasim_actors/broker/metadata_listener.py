"""Pulls the controller's committed metadata and applies it."""

from collections.abc import Callable

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.log_manager import LogManager
from kafkasim_actors.broker.replica_manager import ReplicaManager
from kafkasim_actors.runtime.time import MS
from kafkasim_protocol.codec import decode_body
from kafkasim_protocol.image import MetadataImage
from kafkasim_protocol.messages.control import FetchMetadataRequest, FetchMetadataResponse
from kafkasim_protocol.records import ConfigRecord, PartitionRecord, RemoveTopicRecord

# News ends the wait at once, so a longer one than Kafka's 500 ms only saves idle traffic.
MAX_WAIT_MS = 1500
REQUEST_TIMEOUT_MS = 2000
_RETRY_AFTER = 20 * MS


class MetadataListener:
    def __init__(
        self,
        context: BrokerContext,
        logs: LogManager,
        replicas: ReplicaManager,
        on_silence: Callable[[], None],
    ) -> None:
        self._context = context
        self._logs = logs
        self._replicas = replicas
        self._on_silence = on_silence
        self._channel = context.controller_channel()

    def fetch(self) -> None:
        request = FetchMetadataRequest(self._context.image.offset, MAX_WAIT_MS)
        self._channel.send(request, REQUEST_TIMEOUT_MS, self._on_response)

    def _on_response(self, response: FetchMetadataResponse) -> None:
        if response.error:
            self._on_silence()
            self._context.process.call_later(_RETRY_AFTER, self.fetch)
            return
        if response.records:
            self._apply(response)
        self.fetch()

    def _apply(self, response: FetchMetadataResponse) -> None:
        context = self._context
        changed: dict[str, None] = {}
        reconfigure = response.snapshot
        if response.snapshot:
            context.image = MetadataImage()
            changed = dict.fromkeys(self._logs.logs)  # Some of these may be strays by now.
        for record in map(decode_body, response.records):
            if isinstance(record, PartitionRecord):
                if context.broker_id in record.replicas or record.name in self._logs.logs:
                    changed[record.name] = None
            elif isinstance(record, RemoveTopicRecord):
                changed |= {p.name: None for p in context.image.partitions_of(record.name)}
                reconfigure = True
            elif isinstance(record, ConfigRecord):
                reconfigure = True
            context.image.apply(record)
        if reconfigure:
            context.reconfigure()
        self._replicas.apply_metadata(changed)
        if reconfigure:
            self._replicas.apply_configs()
            for topic in [t for t in context.topic_metrics if t not in context.image.topics]:
                del context.topic_metrics[topic]
