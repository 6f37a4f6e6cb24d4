"""The answering side of requests."""

from collections import deque
from collections.abc import Callable
from typing import Any

from kafkasim_actors.kernel.sockets import Socket
from kafkasim_actors.runtime.channel import NO_REPLY_WANTED
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.request_faults import RequestFault
from kafkasim_protocol.codec import decode, encode
from kafkasim_protocol.messages import Request

Handler = Callable[[Any, "Call"], None]


def listen(process: Process, port: str, handler: Handler, *, one_at_a_time: bool) -> None:
    """Serve a port. A Kafka broker reads a connection's next request only after answering.

    Kafka's SocketServer mutes the connection meanwhile, so that its requests are never reordered.
    """

    def accept(socket: Socket) -> None:
        Connection(socket, handler, one_at_a_time, process.node.request_faults)

    process.listeners[port] = accept


class Connection:
    __slots__ = (
        "_faults",
        "_handler",
        "_one_at_a_time",
        "_throttled",
        "client",
        "muted",
        "on_close",
        "socket",
        "unread",
    )

    def __init__(
        self, socket: Socket, handler: Handler, one_at_a_time: bool, faults: list[RequestFault]
    ) -> None:
        self.socket = socket
        self.client = socket.peer_name
        self.on_close: list[Callable[[], None]] = []
        self._handler = handler
        self._one_at_a_time = one_at_a_time
        self._faults = faults
        self.muted = False
        self._throttled = False
        self.unread: deque[bytes] = deque()
        socket.on_frame = self._on_frame
        socket.on_close = self._on_peer_closed

    def _on_frame(self, frame: bytes) -> None:
        if self.muted:
            self.unread.append(frame)
            return
        self.muted = self._one_at_a_time
        request, correlation = decode(frame)
        call = Call(self, correlation)
        if self._faults:
            fault = next((f for f in self._faults if f.strikes(request, self.client)), None)
            if fault:
                call = _FailingCall(self, correlation, request, fault)
                if not fault.after_write:
                    call.reply(None)
                    return
        self._handler(request, call)

    def throttle(self, duration: int) -> None:
        """Kafka's ThrottledChannel. Call it just after a reply: no request is read meanwhile."""
        self.muted = self._throttled = True
        self.socket.process.call_later(duration, self._end_throttle)

    def _end_throttle(self) -> None:
        self._throttled = False
        self.read_next()

    def read_next(self) -> None:
        if self._throttled:
            return
        self.muted = False
        if self.unread:
            self._on_frame(self.unread.popleft())

    def hang_up(self) -> None:
        self.socket.close()
        self._on_peer_closed()

    def _on_peer_closed(self) -> None:
        # Kafka handles requests that a client left behind only until a reply fails to send.
        # Those that want no reply therefore all get handled.
        while self.unread and _wants_reply(self.unread[-1]):
            self.unread.pop()
        while self.on_close:
            self.on_close.pop()()


def _wants_reply(frame: bytes) -> bool:
    _, correlation = decode(frame)
    return correlation != NO_REPLY_WANTED


class Call:
    """One request that is waiting for its answer."""

    __slots__ = ("connection", "correlation")

    def __init__(self, connection: Connection, correlation: int) -> None:
        self.connection = connection
        self.correlation = correlation

    def reply(self, response: object, payload_size: int = 0) -> None:
        connection = self.connection
        socket = connection.socket
        if self.correlation != NO_REPLY_WANTED:
            socket.send(encode(response, self.correlation), payload_size)
        socket.frames_handled += 1
        if connection.unread:
            # Not at once: the handler that just answered may be in the middle of something.
            socket.process.call_later(0, connection.read_next)
        else:
            connection.muted = False


class _FailingCall(Call):
    """A call whose answer a fault replaces."""

    __slots__ = ("_fault", "_request")

    def __init__(
        self,
        connection: Connection,
        correlation: int,
        request: Request[object],
        fault: RequestFault,
    ) -> None:
        super().__init__(connection, correlation)
        self._request = request
        self._fault = fault

    def reply(self, response: object, payload_size: int = 0) -> None:
        error = self._fault.error
        if error is None or self.correlation == NO_REPLY_WANTED:
            self.connection.hang_up()
        super().reply(self._request.refuse(error or 0))
