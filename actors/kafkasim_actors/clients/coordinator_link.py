"""A client's way to a group's or a transaction's coordinator, found again whenever it is lost."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

import anyio

from kafkasim_actors.clients.cluster_client import ClusterClient
from kafkasim_actors.clients.error_table import Handling
from kafkasim_actors.kernel.time import LONG_AGO
from kafkasim_actors.runtime.channel import Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.messages import Request
from kafkasim_protocol.messages.apis import api_name
from kafkasim_protocol.messages.find_coordinator import (
    FindCoordinatorRequest,
    FindCoordinatorResponse,
)
from kafkasim_protocol.settings import ClientConfig


class _HasError(Protocol):
    @property
    def error(self) -> int: ...


R = TypeVar("R", bound=_HasError)


class GroupMetadata(NamedTuple):
    """Kafka's ConsumerGroupMetadata: who a consumer was when it last got its partitions."""

    group: str
    member_id: str = ""
    instance_id: str | None = None
    generation: int = -1


class CoordinatorLink:
    """It has a connection of its own, so that heartbeats never queue behind a long poll.

    `on_refused` is told of an error with which the search for a coordinator throws.
    """

    def __init__(
        self,
        process: Process,
        config: ClientConfig,
        cluster: ClusterClient,
        key: str,
        transactional: bool = False,
        on_refused: Callable[[int], None] = lambda error: None,
    ) -> None:
        self._process = process
        self._config = config
        self._cluster = cluster
        self._find_request = FindCoordinatorRequest(key, transactional)
        self._on_refused = on_refused
        self._channel: Channel | None = None
        self._lookup: anyio.Event | None = None
        self._looking = False
        self._failures = 0
        self._bootstrapping = False  # When it last asked.
        self.found_at = LONG_AGO  # On the monotonic clock.
        self.on_found_without_metadata: Callable[[], None] = lambda: None

    @property
    def known(self) -> bool:
        return self._channel is not None

    async def found(self) -> Channel:
        """Waits as long as it takes to find a coordinator."""
        while self._channel is None:
            self.look_up()
            self._lookup = self._lookup or anyio.Event()
            await self._lookup.wait()
        return self._channel

    def look_up(self) -> None:
        if not self._looking:
            self._looking = True
            self._find_after_backoff()

    async def request(self, request: Request[R], timeout_ms: int | None = None) -> R:
        """Makes one attempt, once there is a coordinator."""
        response, _ = await self.ask(request, timeout_ms)
        return response

    async def ask(self, request: Request[R], timeout_ms: int | None = None) -> tuple[R, Handling]:
        """As `request`, and says what the client's library does with that answer."""
        channel = await self.found()
        response = await channel.request(request, timeout_ms or self._config.request_timeout_ms)
        return response, self._judge(channel, request, response.error)

    def send(self, request: Request[R], on_reply: Callable[[R, Handling], None]) -> bool:
        """Send without waiting, if the coordinator is known."""
        channel = self._channel
        if channel is None:
            return False

        def on_response(response: R) -> None:
            on_reply(response, self._judge(channel, request, response.error))

        channel.send(request, self._config.request_timeout_ms, on_response)
        return True

    def _judge(self, channel: Channel, request: Request[R], error: int) -> Handling:
        handling = self._cluster.handling(api_name(type(request)), error, channel)
        if handling not in (Handling.REDISCOVER, Handling.RECONNECT):
            self._failures = 0
        elif channel is self._channel:
            self._failures += 1
            self.mark_unknown()
        return handling

    def mark_unknown(self) -> None:
        """AbstractCoordinator.markCoordinatorUnknown: it may have moved, so ask again."""
        if channel := self._channel:
            self._channel = None
            channel.close()

    def _find_after_backoff(self) -> None:
        delay = self._cluster.backoff(self._failures - 1) if self._failures else 0
        self._process.call_later(delay, self._find)

    def _find(self) -> None:
        network, timeout_ms = self._cluster.network, self._config.request_timeout_ms
        self._bootstrapping = not network.brokers
        network.least_loaded().send(self._find_request, timeout_ms, self._on_found)

    def _on_found(self, response: FindCoordinatorResponse) -> None:
        if response.error:
            if self._cluster.handling("FindCoordinator", response.error) is Handling.THROW:
                self._on_refused(response.error)
            self._failures += 1
            self._find_after_backoff()
            return
        self._channel, self._looking = self._cluster.network.new_channel(response.broker), False
        self.found_at = self._process.clock.monotonic
        if self._bootstrapping:
            self.on_found_without_metadata()
        if self._lookup:
            self._lookup.set()
            self._lookup = None
