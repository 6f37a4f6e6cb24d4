"""The calling side of requests: one connection to one node, made again when it is lost."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Final, NamedTuple, TypeVar

from kafkasim_actors.kernel.sockets import Socket
from kafkasim_actors.kernel.time import LONG_AGO, MS, NEVER
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import exponential_backoff
from kafkasim_protocol.codec import decode, encode
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages import Request
from kafkasim_protocol.settings import ClientConfig, ProducerConfig

R = TypeVar("R")
BROKER_PORT = "broker"
CONTROLLER_PORT = "controller"  # Open only on the active one.
CONTROL_PLANE_PORT = "control-plane"  # Where a broker hears from the controller, under ZooKeeper.
QUORUM_PORT = "quorum"
ZOOKEEPER_PORT = "zookeeper"
NO_REPLY_WANTED: Final = -1
# The defaults of a client's send.buffer.bytes and a broker's socket.receive.buffer.bytes.
SOCKET_BUFFERS = 131_072 + 102_400


# A request's monotonic deadline, the request, and whom to give the reply. Every request makes one,
# so it is a plain tuple, which takes no Python call to build.
_Pending = tuple[int, Request[Any], Callable[[Any], object]]


class _Buffered(NamedTuple):
    """A frame that wants no reply, and that the peer has yet to read."""

    number: int
    size: int


class Channel:
    """Every request gets exactly one reply: the peer's, NETWORK_EXCEPTION or REQUEST_TIMED_OUT.

    As in Kafka's NetworkClient, a request that times out takes the connection down with it.
    """

    __slots__ = (
        "_asks_versions",
        "_backoff",
        "_buffered",
        "_buffered_bytes",
        "_clock",
        "_correlation",
        "_failures",
        "_on_change",
        "_port",
        "_process",
        "_setup_timeout",
        "_setups",
        "_throttled_until",
        "_timeout",
        "_times",
        "_unsent",
        "_versions_due",
        "full",
        "next_look",
        "peer",
        "pending",
        "ready",
        "retry_at",
        "socket",
    )

    def __init__(
        self,
        process: Process,
        peer: str,
        port: str,
        times: ClientConfig,
        on_change: Callable[["Channel"], None] = lambda channel: None,
        asks_versions: bool = False,
    ) -> None:
        self.peer = peer
        self.ready = False
        self.full = False  # Requests that want no reply have filled the sockets' buffers.
        self.retry_at = LONG_AGO
        self.socket: Socket | None = None
        self.pending: dict[int, _Pending] = {}  # By correlation id.
        # Asked once a request is overdue: when its owner will next look, on the monotonic clock.
        self.next_look: Callable[[], int] | None = None
        self._process = process
        self._clock = process.clock
        self._port = port
        self._times = times
        self._on_change = on_change
        self._asks_versions = asks_versions
        self._correlation = 0
        self._failures = 0
        self._setups = 0  # Attempts in a row that got no TCP handshake. Each may take longer.
        self._throttled_until = LONG_AGO
        self._versions_due = NEVER  # When a new connection's ApiVersions times out.
        self._unsent: dict[int, tuple[bytes, int, int]] = {}  # Frame, payload size and timeout.
        self._buffered: deque[_Buffered] = deque()
        self._buffered_bytes = 0
        self._timeout = Alarm(process, self._expire_requests, monotonic=True)
        self._setup_timeout = Alarm(process, self._on_setup_timeout)
        self._backoff = Alarm(process, self.connect)

    @property
    def connecting(self) -> bool:
        return self._setup_timeout.when < NEVER

    def connect(self) -> None:
        """Start connecting, once the reconnect backoff allows."""
        if self.socket:
            return
        now, times = self._clock.now, self._times
        if now < self.retry_at:
            self._backoff.set(self.retry_at)
            return
        self.socket = socket = Socket(self._process, self.peer)
        socket.polled = not isinstance(times, ProducerConfig)
        socket.asks_versions = self._asks_versions
        socket.on_handshake = self._on_handshake
        socket.on_open = self._on_open
        socket.on_frame = self._on_frame
        socket.on_close = self._disconnect
        socket.connect(self._port)
        patience = exponential_backoff(
            self._process.random,
            times.socket_connection_setup_timeout_ms,
            times.socket_connection_setup_timeout_max_ms,
            self._setups,
        )
        self._setups += 1
        self._setup_timeout.set(now + max(patience, MS))

    def send(
        self,
        request: Request[R],
        timeout_ms: int,
        on_reply: Callable[[R], object],
        payload_size: int = 0,
    ) -> None:
        self._correlation = correlation = self._correlation + 1
        deadline = self._clock.now - self._clock.skipped + (timeout_ms or 1) * MS
        self.pending[correlation] = (deadline, request, on_reply)
        if deadline < self._timeout.when:
            self._timeout.set(deadline)
        frame = encode(request, correlation)
        if self.ready:
            assert self.socket
            self.socket.send(frame, payload_size)
        else:
            self._unsent[correlation] = (frame, payload_size, timeout_ms or 1)
            self.connect()

    def send_one_way(self, request: Request[object], payload_size: int) -> Callable[[], bool]:
        """Returns, for observers, a way to ask whether the request is still in transit."""
        assert self.socket
        self.socket.send(frame := encode(request, NO_REPLY_WANTED), payload_size)
        size = len(frame) + payload_size
        self._buffered.append(_Buffered(self.socket.frames_sent, size))
        self._buffered_bytes += size
        if not self.full and not self._has_room():
            self.full = True
            gives_up_at = self._clock.now + self._times.request_timeout_ms * MS
            self._process.call_later(MS, self._await_room, self.socket, gives_up_at)
        return partial(self.socket.in_transit, self.socket.frames_sent)

    def _has_room(self) -> bool:
        assert self.socket
        while self._buffered and self.socket.has_handled(self._buffered[0].number):
            self._buffered_bytes -= self._buffered.popleft().size
        return self._buffered_bytes < SOCKET_BUFFERS

    def _await_room(self, socket: Socket, gives_up_at: int) -> None:
        if socket is not self.socket:
            return
        if self._has_room():
            self.full = False
            self._on_change(self)
        elif self._clock.now >= gives_up_at:
            self._disconnect(Error.REQUEST_TIMED_OUT)
        else:
            self._process.call_later(MS, self._await_room, socket, gives_up_at)

    def request(self, request: Request[R], timeout_ms: int) -> asyncio.Future[R]:
        future: asyncio.Future[R] = self._process.loop.create_future()
        self.send(
            request, timeout_ms, lambda reply: None if future.done() else future.set_result(reply)
        )
        return future

    def close(self) -> None:
        """Drop the connection and fail what is waiting on it."""
        if self.socket or self.pending:
            self._disconnect()

    def throttle(self, throttle_ms: int) -> None:
        """NetworkClient.maybeThrottle (KIP-219): send nothing, and give what is in flight longer.

        The broker will not read it meanwhile, so it would time out and be sent again.
        """
        if not (self._times.heeds_throttle_times and self.socket):
            return
        for number, (deadline, request, on_reply) in self.pending.items():
            if number not in self._unsent:
                self.pending[number] = (deadline + throttle_ms * MS, request, on_reply)
        self.ready = False
        self._throttled_until = max(self._throttled_until, self._clock.now + throttle_ms * MS)
        self._end_throttle(self.socket)

    def _end_throttle(self, socket: Socket) -> None:
        if (left := self._throttled_until - self._clock.now) > 0:
            self._process.call_later(left, self._end_throttle, socket)
        elif socket is self.socket and not self.ready:
            self._on_open()

    def _on_handshake(self) -> None:
        """What is left to wait for is a request, ApiVersions, which a frozen peer never answers."""
        self._setups = 0
        self._versions_due = self._clock.now + max(self._times.request_timeout_ms, 1) * MS
        self._setup_timeout.set(self._versions_due)

    def _on_setup_timeout(self) -> None:
        asleep = 0
        if self.next_look and self._versions_due < NEVER:
            asleep = self.next_look() - self._clock.monotonic
        if asleep > 0:
            self._setup_timeout.set(self._clock.now + asleep)
        else:
            self._disconnect()

    def look_for_timeouts(self) -> None:
        """NetworkClient.handleTimedOutRequests, for an owner that has slept through some."""
        if self._versions_due <= self._clock.now:
            self._disconnect()
        else:
            self._expire_requests()

    def redirect(self, peer: str) -> None:
        """Give up on the present peer, and go to another with a clean slate."""
        self.peer = peer
        self.close()
        self.retry_at, self._failures, self._setups = LONG_AGO, 0, 0
        if self.pending:
            self.connect()

    def _on_open(self) -> None:
        assert self.socket
        self._failures, self._versions_due = 0, NEVER
        self._setup_timeout.clear()
        if self._clock.now < self._throttled_until:  # It outlasts the connection that earned it.
            self._end_throttle(self.socket)
            return
        self.ready = True
        for number, (frame, payload_size, timeout_ms) in self._unsent.items():
            # NetworkClient times a request from when it leaves. If connecting counted too, a slow
            # link would time out the first request of every connection, and so never recover.
            _, request, on_reply = self.pending[number]
            self.pending[number] = (self._clock.monotonic + timeout_ms * MS, request, on_reply)
            self.socket.send(frame, payload_size)
        self._unsent.clear()
        self._on_change(self)

    def _on_frame(self, frame: bytes) -> None:
        reply, correlation = decode(frame)
        _, _, on_reply = self.pending.pop(correlation)
        on_reply(reply)

    def _expire_requests(self) -> None:
        now, soonest = self._clock.monotonic, NEVER
        for deadline, _, _ in self.pending.values():
            soonest = min(soonest, deadline)
        if soonest > now:  # The usual case: the request that set the alarm was answered long ago.
            self._timeout.set(soonest)
            return
        if self.next_look and (later := self.next_look()) > now:
            self._timeout.set(later)
            return
        expired = [number for number, (deadline, _, _) in self.pending.items() if deadline <= now]
        if any(number not in self._unsent for number in expired):
            self._disconnect(Error.REQUEST_TIMED_OUT)
            return
        # These never left, so the attempt to connect goes on without them.
        calls = [self.pending.pop(number) for number in expired]
        for number in expired:
            del self._unsent[number]
        self._timeout.set(
            min((deadline for deadline, _, _ in self.pending.values()), default=NEVER)
        )
        for _, request, on_reply in calls:
            on_reply(request.refuse(Error.REQUEST_TIMED_OUT))

    def _disconnect(self, error: int = Error.NETWORK_EXCEPTION) -> None:
        if self.socket:
            self.socket.close()
        self.socket = None
        self.ready = self.full = False
        self._buffered.clear()
        self._buffered_bytes = 0
        self._versions_due = NEVER
        self._setup_timeout.clear()
        self._backoff.clear()
        self.retry_at = self._clock.now + exponential_backoff(
            self._process.random,
            self._times.reconnect_backoff_ms,
            self._times.reconnect_backoff_max_ms,
            self._failures,
        )
        self._failures += 1
        failed, self.pending = self.pending, {}
        self._unsent.clear()
        for _, request, on_reply in failed.values():
            if self._process.alive:  # One of these may end the thread.
                on_reply(request.refuse(error))
        self._on_change(self)
