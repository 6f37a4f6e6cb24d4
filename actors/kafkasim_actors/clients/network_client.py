"""Kafka's NetworkClient: a client's connections, and its choice of a broker to ask."""

from collections.abc import Callable, Iterable

from kafkasim_actors.runtime.channel import BROKER_PORT, Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.names import broker_name
from kafkasim_protocol.settings import ClientConfig, ProducerConfig

Bootstrap = Callable[[], Iterable[int]]  # bootstrap.servers, resolved afresh like a DNS name.

_MAX_IN_FLIGHT = 100  # Of a client that has no setting for it.


class NetworkClient:
    def __init__(
        self,
        process: Process,
        config: ClientConfig,
        bootstrap: Bootstrap,
        on_change: Callable[[Channel], None],
    ) -> None:
        self._process = process
        self._config = config
        self._bootstrap = bootstrap
        self._on_change = on_change
        self._channels: dict[int, Channel] = {}
        self._max_in_flight = (
            config.max_in_flight_requests_per_connection
            if isinstance(config, ProducerConfig)
            else _MAX_IN_FLIGHT
        )
        self.next_look: Callable[[], int] | None = None  # For its channels.
        self.brokers: tuple[int, ...] = ()  # Empty while it bootstraps.

    def channel(self, node: int) -> Channel:
        """A negative id is that of a bootstrap server: `~broker_id`."""
        if (channel := self._channels.get(node)) is None:
            channel = self._channels[node] = self.new_channel(max(node, ~node))
            channel.next_look = self.next_look
        return channel

    def new_channel(self, broker_id: int) -> Channel:
        name = broker_name(broker_id)
        return Channel(
            self._process, name, BROKER_PORT, self._config, self._on_change, asks_versions=True
        )

    def nodes(self) -> list[Channel]:
        """A client cannot tell which broker a bootstrap server is. So once it has metadata, that
        connection is of no more use, and it may have none but the one to a frozen leader."""
        return [self.channel(node) for node in self.brokers or [~b for b in self._bootstrap()]]

    def look_for_timeouts(self) -> None:
        for channel in list(self._channels.values()):
            channel.look_for_timeouts()

    def least_loaded_node(self) -> Channel | None:
        """An open connection, or else one that is being made, or else the one tried longest ago.

        So while a Java client connects to a frozen broker, it asks no other. librdkafka does.
        """
        nodes, now = self.nodes(), self._process.clock.now
        start = self._process.random.randrange(len(nodes))
        nodes = nodes[start:] + nodes[:start]
        if ready := [c for c in nodes if c.ready and not c.full and self._has_room(c)]:
            return min(ready, key=lambda channel: len(channel.pending))
        connecting = [channel for channel in nodes if channel.connecting]
        closed = [channel for channel in nodes if not channel.socket and channel.retry_at <= now]
        closed.sort(key=lambda channel: channel.retry_at)
        choices = connecting + closed if self._config.profile == "java" else closed + connecting
        return choices[0] if choices else None

    def least_loaded(self) -> Channel:
        """For a request that can wait, if no node is to be had at once."""
        return self.least_loaded_node() or min(self.nodes(), key=lambda channel: channel.retry_at)

    def _has_room(self, channel: Channel) -> bool:
        return len(channel.pending) < self._max_in_flight
