"""A client's session with ZooKeeper. It outlives connections, and ends only by expiry."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from kafkasim_actors.kernel.sockets import Socket
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.channel import ZOOKEEPER_PORT, Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.messages import Request
from kafkasim_protocol.messages.zookeeper import (
    CloseSessionRequest,
    ConnectRequest,
    GetTreeRequest,
    MultiRequest,
    Op,
    PingRequest,
    Znode,
    ZooKeeperError,
    ZooKeeperResponse,
)
from kafkasim_protocol.names import ZOOKEEPER
from kafkasim_protocol.settings import ClientConfig

OnReply = Callable[[ZooKeeperResponse], object]
_RETRY_AFTER = 100 * MS
_ANSWERS = {0, *ZooKeeperError}


class _Call(NamedTuple):
    request: Request[ZooKeeperResponse]
    on_reply: OnReply


class _Watch(NamedTuple):
    paths: set[str]
    socket: Socket | None  # The connection on which it was set.


class ZooKeeperSession:
    """A client learns that its session has expired only when it reaches ZooKeeper again.

    Whatever depends on the session runs in `thread`, which ends with it.
    """

    def __init__(
        self,
        process: Process,
        timeout_ms: int,
        on_connected: Callable[[], None],
        on_expired: Callable[[], None],
    ) -> None:
        self.thread = process.fork()
        self.id = 0
        self._timeout_ms = timeout_ms
        self._on_expired = on_expired
        # ZooKeeper's client tries for a session's length, then rests for one to two seconds.
        times = ClientConfig(
            socket_connection_setup_timeout_ms=timeout_ms,
            socket_connection_setup_timeout_max_ms=timeout_ms,
            reconnect_backoff_ms=1500,
            reconnect_backoff_max_ms=1800,
        )
        self._channel = Channel(self.thread, ZOOKEEPER, ZOOKEEPER_PORT, times)
        self._calls: deque[_Call] = deque()
        self._watchers: dict[Callable[[], None], _Watch] = {}
        self._xid = 0
        self._call(ConnectRequest(timeout_ms), partial(self._on_connected, on_connected))

    def get_tree(
        self,
        path: str,
        then: Callable[[tuple[Znode, ...]], object],
        watcher: Callable[[], None] | None = None,
    ) -> None:
        def on_reply(response: ZooKeeperResponse) -> None:
            if watcher:
                paths = {path, *(node.path for node in response.nodes)}
                self._watchers[watcher] = _Watch(paths, self._channel.socket)
            then(response.nodes)

        self._call(GetTreeRequest(self.id, path, watch=watcher is not None), on_reply)

    def multi(self, ops: Sequence[Op], then: OnReply) -> None:
        self._xid += 1
        self._call(MultiRequest(self.id, self._xid, tuple(ops)), then)

    def close(self, then: Callable[[], None]) -> None:
        self._on_expired = then
        self._call(CloseSessionRequest(self.id), lambda response: self._end())

    def _on_connected(self, then: Callable[[], None], response: ZooKeeperResponse) -> None:
        self.id, self._timeout_ms = response.number, response.timeout_ms
        self._ping()
        then()

    def _call(self, request: Request[ZooKeeperResponse], on_reply: OnReply) -> None:
        """Calls go one at a time, each repeated until ZooKeeper answers it."""
        self._calls.append(_Call(request, on_reply))
        if len(self._calls) == 1:
            self._send()

    def _send(self) -> None:
        self._channel.send(self._calls[0].request, self._timeout_ms * 2 // 3, self._on_reply)

    def _on_reply(self, response: ZooKeeperResponse) -> None:
        if response.error == ZooKeeperError.SESSION_EXPIRED:
            self._end()
        elif response.error not in _ANSWERS:
            self.thread.call_later(_RETRY_AFTER, self._send)
        else:
            call = self._calls.popleft()
            if self._calls:
                self._send()
            call.on_reply(response)

    def _ping(self) -> None:
        wait_ms = self._timeout_ms // 3
        if self.thread.clock.now < 0:  # Where between two pings a broker dies has to be chance.
            wait_ms -= self.thread.random.randrange(wait_ms)
        request = PingRequest(self.id, wait_ms)
        self._channel.send(request, self._timeout_ms * 2 // 3, self._on_ping)

    def _on_ping(self, response: ZooKeeperResponse) -> None:
        if response.error == ZooKeeperError.SESSION_EXPIRED:
            self._end()
            return
        self.thread.call_later(_RETRY_AFTER if response.error else 0, self._ping)
        for watcher, (paths, socket) in list(self._watchers.items()):
            # News may have been lost with the connection, so then every watcher looks again.
            # That goes for one that broke between two pings too.
            lost = response.error or socket is not self._channel.socket
            if lost or not paths.isdisjoint(response.fired):
                del self._watchers[watcher]
                watcher()

    def _end(self) -> None:
        self.thread.end()
        self._on_expired()
