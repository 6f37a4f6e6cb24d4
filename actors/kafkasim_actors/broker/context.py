"""What every part of one broker process shares."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kafkasim_actors.broker.client_quotas import ClientQuotaManager
from kafkasim_actors.clients.zookeeper_session import ZooKeeperSession
from kafkasim_actors.coordinator.transaction.metadata import KIP_890
from kafkasim_actors.runtime.channel import BROKER_PORT, CONTROLLER_PORT, Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.snapshots import TopicCounters
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT, broker_resource
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.names import broker_name
from kafkasim_protocol.quotas import CONSUMER_BYTE_RATE, PRODUCER_BYTE_RATE
from kafkasim_protocol.settings import BrokerConfig, ClientConfig, TopicConfig, broker_config


@dataclass(frozen=True)
class OnKRaft:
    voters: tuple[str, ...]


@dataclass(frozen=True)
class OnZooKeeper:
    # Starts the controller actor that a broker hosts, given its id and its session.
    host_controller: Callable[[int, ZooKeeperSession], object]


@dataclass(frozen=True)
class BrokerSetup:
    """A broker's server.properties."""

    broker_id: int
    rack: str | None
    config: dict[str, str]
    control_plane: OnKRaft | OnZooKeeper
    coordinates: bool = False  # It hosts coordinators, and does not leave that to the controller.
    startup: int = 0  # How long it takes to load its logs,
    recovery: int = 0  # and how much longer after an unclean stop.


@dataclass(eq=False)
class FetchCount:
    """The requests of one fetch session."""

    requests: int = 0


@dataclass
class TopicMetrics:
    """Kafka's BrokerTopicMetrics. Replication counts towards the fetch requests only."""

    bytes_in: int = 0
    bytes_out: int = 0
    messages_in: int = 0
    total_produce_requests: int = 0
    failed_produce_requests: int = 0
    # Kafka counts a fetch once for each partition of its session, even an idle one. To keep idle
    # partitions free of cost, this is worked out from how many each session has.
    _fetch_requests: int = 0
    _in_session: dict[FetchCount, int] = field(default_factory=dict)

    def add_to_session(self, session: FetchCount, partitions: int) -> None:
        """A negative number takes them out of it."""
        self._fetch_requests -= partitions * session.requests
        self._in_session[session] = self._in_session.get(session, 0) + partitions
        if not self._in_session[session]:
            del self._in_session[session]

    def snapshot(self) -> TopicCounters:
        in_sessions = sum(session.requests * n for session, n in self._in_session.items())
        return TopicCounters(
            bytes_in=self.bytes_in,
            bytes_out=self.bytes_out,
            messages_in=self.messages_in,
            total_produce_requests=self.total_produce_requests,
            failed_produce_requests=self.failed_produce_requests,
            total_fetch_requests=self._fetch_requests + in_sessions,
        )


class BrokerContext:
    def __init__(self, process: Process, setup: BrokerSetup) -> None:
        self.process = process
        self.clock = process.clock
        self.setup = setup
        self.broker_id = setup.broker_id
        self.epoch = -1
        self.image = MetadataImage()  # Its own view, which may be stale.
        self.topic_metrics: dict[str, TopicMetrics] = {}
        self.replication_bytes_in = self.replication_bytes_out = 0
        # The topics of the coordinators that it hosts, and how each is created.
        self.internal_topics: dict[str, CreateTopicsRequest] = {}
        self.controller = process.name  # Until it has heard of one, this refuses connections.
        self._controller_channels: list[Channel] = []
        self.produce_quotas = ClientQuotaManager(process, setup.broker_id, PRODUCER_BYTE_RATE)
        self.fetch_quotas = ClientQuotaManager(process, setup.broker_id, CONSUMER_BYTE_RATE)
        self.reconfigure()

    def reconfigure(self) -> None:
        self.process.observer.configured(self.broker_id, self.setup.config, self.image.configs)
        self.config = self.image.broker_config(self.setup.config, self.broker_id)
        self.produce_quotas.configure(self.config, self.image.configs)
        self.fetch_quotas.configure(self.config, self.image.configs)
        self._topic_configs: dict[str, TopicConfig] = {}
        self._connection_times = ClientConfig(
            socket_connection_setup_timeout_ms=self.config.socket_connection_setup_timeout_ms,
            socket_connection_setup_timeout_max_ms=(
                self.config.socket_connection_setup_timeout_max_ms
            ),
        )

    @property
    def transaction_version(self) -> int:
        """The level of Kafka's feature. A cluster on ZooKeeper has no features."""
        return KIP_890 if isinstance(self.setup.control_plane, OnKRaft) else 0

    def dynamic_only(self, name: str) -> BrokerConfig:
        """With a setting that Kafka does not read from the broker's file."""
        layers = (
            self.image.configs.get(r, {})
            for r in (CLUSTER_DEFAULT, broker_resource(self.broker_id))
        )
        values = [layer[name] for layer in layers if name in layer]
        return broker_config({name: values[-1]} if values else {})

    def topic_config(self, topic: str) -> TopicConfig:
        if topic not in self._topic_configs:
            self._topic_configs[topic] = self.image.topic_config(self.config, topic)
        return self._topic_configs[topic]

    def channel(self, node: str, port: str) -> Channel:
        return Channel(self.process, node, port, self._connection_times)

    def broker_channel(self, broker_id: int) -> Channel:
        return self.channel(broker_name(broker_id), BROKER_PORT)

    def controller_channel(self, handshake_ms: int | None = None) -> Channel:
        """A channel that goes wherever the controller is."""
        times = self._connection_times
        if handshake_ms is not None:
            times = replace(times, request_timeout_ms=handshake_ms)
        self._controller_channels.append(
            Channel(self.process, self.controller, CONTROLLER_PORT, times, asks_versions=True)
        )
        return self._controller_channels[-1]

    def follow_controller(self, node: str) -> bool:
        """Returns whether it has moved."""
        moved, self.controller = node != self.controller, node
        for channel in self._controller_channels if moved else ():
            channel.redirect(node)
        return moved
