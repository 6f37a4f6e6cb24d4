"""What every part of one broker process shares."""

from dataclasses import dataclass

from kafkasim_actors.runtime.channel import BROKER_PORT, CONTROLLER_PORT, Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.image import MetadataImage
from kafkasim_protocol.names import broker_name
from kafkasim_protocol.settings import ClientConfig, TopicConfig


@dataclass(frozen=True)
class BrokerSetup:
    """A broker's server.properties."""

    broker_id: int
    rack: str | None
    config: dict[str, str]
    controller: str


@dataclass
class TopicMetrics:
    """Kafka's BrokerTopicMetrics. Replication counts towards the fetch requests only."""

    bytes_in: int = 0
    bytes_out: int = 0
    messages_in: int = 0
    total_produce_requests: int = 0
    failed_produce_requests: int = 0
    total_fetch_requests: int = 0
    failed_fetch_requests: int = 0


class BrokerContext:
    def __init__(self, process: Process, setup: BrokerSetup) -> None:
        self.process = process
        self.loop = process.loop
        self.setup = setup
        self.broker_id = setup.broker_id
        self.epoch = -1
        self.image = MetadataImage()  # Its own view, which may be stale.
        self.topic_metrics: dict[str, TopicMetrics] = {}
        self.reconfigure()

    def reconfigure(self) -> None:
        self.config = self.image.broker_config(self.setup.config, self.broker_id)
        self._topic_configs: dict[str, TopicConfig] = {}
        self._connection_times = ClientConfig(
            socket_connection_setup_timeout_ms=self.config.socket_connection_setup_timeout_ms,
            socket_connection_setup_timeout_max_ms=(
                self.config.socket_connection_setup_timeout_max_ms
            ),
        )

    def topic_config(self, topic: str) -> TopicConfig:
        if topic not in self._topic_configs:
            self._topic_configs[topic] = self.image.topic_config(self.config, topic)
        return self._topic_configs[topic]

    def controller_channel(self) -> Channel:
        return Channel(self.process, self.setup.controller, CONTROLLER_PORT, self._connection_times)

    def broker_channel(self, broker_id: int) -> Channel:
        return Channel(self.process, broker_name(broker_id), BROKER_PORT, self._connection_times)
