"""What all clients share: a cache of metadata that can go stale, and how it is refreshed."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from kafkasim_actors.clients.error_table import Handling, error_table
from kafkasim_actors.clients.metadata_snapshot import (
    NOTHING_KNOWN,
    LeaderAndEpoch,
    MetadataSnapshot,
)
from kafkasim_actors.clients.metadata_snapshot import UNKNOWN_LEADER as UNKNOWN_LEADER
from kafkasim_actors.clients.network_client import Bootstrap as Bootstrap
from kafkasim_actors.clients.network_client import NetworkClient
from kafkasim_actors.kernel.time import LONG_AGO, MS, NEVER
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.channel import Channel
from kafkasim_actors.runtime.idle import close_idle_connections
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import exponential_backoff
from kafkasim_protocol.errors import INVALID_METADATA, NO_REPLY
from kafkasim_protocol.messages.metadata import MetadataRequest, MetadataResponse
from kafkasim_protocol.names import NO_LEADER
from kafkasim_protocol.quotas import ANONYMOUS, Caller
from kafkasim_protocol.settings import ClientConfig


class KnownMetadata(NamedTuple):
    leaders: dict[str, int]
    refresh_at: int


class ClusterClient:
    def __init__(
        self,
        process: Process,
        config: ClientConfig,
        bootstrap: Bootstrap,
        auto_create: bool = False,
        on_metadata: Callable[[], None] = lambda: None,
        on_connected: Callable[[], None] = lambda: None,
        forgets: bool = False,
    ) -> None:
        self._process = process
        self._config = config
        self._errors = error_table(config)
        self.network = NetworkClient(process, config, bootstrap, self._on_channel_change)
        self._auto_create = auto_create
        self._on_metadata = on_metadata
        self._on_connected = on_connected
        self._forgets = forgets  # Its metadata, when it has to bootstrap again.
        self.caller: Caller | None = None  # If it is not what a broker takes for granted.
        if process.node.user or config.client_id:
            self.caller = Caller(process.node.user or ANONYMOUS, config.client_id or process.name)
        self._refresh = Alarm(process, self._maybe_update)
        self._rebootstrap_trigger = Alarm(process, self._on_rebootstrap_trigger, monotonic=True)
        self._all_topics = False
        self._updating = False
        self._update_again = False
        self._due = False  # An update waits for a connection.
        self._not_before = LONG_AGO
        self._full_update_at = LONG_AGO  # Until then it asks only about new topics.
        self._partial = False
        self._expires_at = LONG_AGO
        self._failures = 0  # In a row.
        self._equivalent = 0  # Answers in a row that brought nothing new.
        # Each topic of interest and its error, or None until a broker has said.
        self.topics: dict[str, int | None] = {}
        self._adopt(NOTHING_KNOWN)
        close_idle_connections(process, config.connections_max_idle_ms)

    def _adopt(self, snapshot: MetadataSnapshot, shared: bool = True) -> None:
        self._snapshot, self._shared = snapshot, shared
        self.topic_ids, self.remade = snapshot.topic_ids, snapshot.remade
        self.partitions, self.leaders = snapshot.partitions, snapshot.leaders

    def known(self) -> KnownMetadata:
        leaders = {name: known.leader for name, known in self.leaders.items()}
        return KnownMetadata(leaders, self._refresh.when)

    def channel(self, broker_id: int) -> Channel:
        return self.network.channel(broker_id)

    def handling(self, api: str, error: int, channel: Channel | None = None) -> Handling:
        """What its library does next. `channel` is the one that has just given the error."""
        if channel and error in NO_REPLY and not channel.ready:
            return Handling.RECONNECT
        return self._errors[api][error]

    def is_online(self, broker_id: int) -> bool:
        return broker_id in self.network.brokers

    def backoff(self, attempts: int) -> int:
        config = self._config
        return exponential_backoff(
            self._process.random, config.retry_backoff_ms, config.retry_backoff_max_ms, attempts
        )

    def want(self, topics: Iterable[str]) -> None:
        for topic in topics:
            if topic not in self.topics:
                self.topics[topic] = None
                self._not_before = LONG_AGO
                self.request_update()

    def await_topic(self, topic: str) -> None:
        """ProducerMetadata.requestUpdateForTopic. A new one is asked about alone (KIP-526).

        Otherwise a producer's nth topic would cost an answer about all n.
        """
        now = self._process.clock.now
        if now >= self._full_update_at or self.topics.get(topic) is not None:
            self.want([topic])
            self.request_update()
        elif topic not in self.topics:
            self.topics[topic] = None
            if not self._updating:
                self._refresh.set(now)

    def find_topics(self, everywhere: bool) -> None:
        """Ask again, to learn the name behind a topic id. A pattern's topics could be any."""
        self._all_topics = everywhere
        self.request_update()

    def request_update(self) -> None:
        self._full_update_at = LONG_AGO
        if self._updating:
            self._update_again = True
        elif not self._due and (self.topics or self._all_topics):
            self._refresh.no_later_than(max(self._not_before, self._process.clock.now))

    def take_hint(self, partition: str, leader: int, epoch: int) -> bool:
        """A broker that refuses a request may know the new leader (KIP-951)."""
        news = leader != NO_LEADER and self._is_newer(partition, epoch)
        if news:
            self._set_leader(partition, leader, epoch)
        return news

    def saw_epoch(self, partition: str, epoch: int) -> None:
        """A committed offset can prove that the leader we know has been deposed (KIP-320)."""
        if self._is_newer(partition, epoch):
            self._set_leader(partition, NO_LEADER, epoch)
            self.request_update()

    def _set_leader(self, partition: str, leader: int, epoch: int) -> None:
        if self._shared:
            self._adopt(self._snapshot.copy(), shared=False)
        self.leaders[partition] = LeaderAndEpoch(leader, epoch)

    def _is_newer(self, partition: str, epoch: int) -> bool:
        return partition in self.leaders and epoch > self.leaders[partition].epoch

    def _on_channel_change(self, channel: Channel) -> None:
        if not channel.ready:
            if self._due:  # DefaultMetadataUpdater.handleServerDisconnect
                self._due = False
                self._refresh.clear()
                self._fail_update()
            self.request_update()
        elif self._due:
            self._refresh.no_later_than(self._process.clock.now)
        self._on_connected()

    def _maybe_update(self) -> None:
        """DefaultMetadataUpdater.maybeUpdate. It asks only over a connection that is open."""
        network, now = self.network, self._process.clock.now
        channel = network.least_loaded_node()
        if not (channel or any(node.ready for node in network.nodes())) and self._rebootstrap():
            channel = network.least_loaded_node()
        if self._rebootstrap_trigger.when == NEVER:
            self._arm_rebootstrap_trigger()
        if channel and channel.ready:
            self._send(channel)
            return
        self._due = True
        if channel:
            channel.connect()
        else:
            soonest = min(node.retry_at for node in network.nodes())
            self._refresh.set(max(soonest, now + max(self._config.reconnect_backoff_ms, 1) * MS))

    def _rebootstrap(self) -> bool:
        """Metadata.rebootstrap (KIP-899), or a client whose brokers are all replaced is lost.

        A producer keeps only the epochs that it has seen, so send() blocks as at its start.
        """
        if self._config.metadata_recovery_strategy == "none":
            return False
        self.network.brokers = ()
        self._arm_rebootstrap_trigger()
        if self._forgets:
            self.partitions, self.leaders = {}, {}
        return True

    def _arm_rebootstrap_trigger(self) -> None:
        config = self._config
        if config.profile == "java" and config.metadata_recovery_strategy != "none":
            delay_ms = config.metadata_recovery_rebootstrap_trigger_ms + 1
            self._rebootstrap_trigger.set(self._process.clock.monotonic + delay_ms * MS)

    def _on_rebootstrap_trigger(self) -> None:
        """NetworkClient.handleRebootstrap (KIP-1102), for connections that hang and never fail."""
        for channel in self.network.nodes():
            channel.close()
        self._rebootstrap()

    def _send(self, channel: Channel) -> None:
        now = self._process.clock.now
        self._updating, self._update_again, self._due = True, False, False
        self._partial = now < self._full_update_at
        if now >= self._expires_at:
            self._equivalent = 0
        topics = [t for t, error in self.topics.items() if error is None or not self._partial]
        request = MetadataRequest(None if self._all_topics else tuple(topics), self._auto_create)
        channel.send(request, self._config.request_timeout_ms, self._on_response)

    def _fail_update(self) -> None:
        """Metadata.failedUpdate."""
        self._not_before = self._process.clock.now + self.backoff(self._failures)
        self._failures, self._equivalent = self._failures + 1, 0

    def _on_response(self, response: MetadataResponse) -> None:
        self._updating = False
        if response.error or not response.brokers:
            self._fail_update()
            self.request_update()
            return
        self._rebootstrap_trigger.clear()
        self.network.brokers = response.brokers
        self.topics |= {topic.name: topic.error for topic in response.topics}
        update = self._snapshot.after(response)
        self._adopt(update.snapshot)
        self._failures, self._equivalent = 0, 0 if update.news else self._equivalent + 1
        now = self._process.clock.now
        self._not_before = now + self.backoff(max(self._equivalent - 1, 0))
        if not self._partial:
            self._full_update_at = self._expires_at = now + self._config.metadata_max_age_ms * MS
        self._refresh.set(max(self._not_before, self._full_update_at))
        incomplete = any(e is None or e in INVALID_METADATA for e in self.topics.values())
        if incomplete or self._update_again:
            self.request_update()
        self._on_metadata()
