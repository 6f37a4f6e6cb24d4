"""The simulated half of a real connection: a socket on the bus, worked from the real loop."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from kafkasim.service.pacer import Pacer
from kafkasim_actors.kernel.sockets import Socket
from kafkasim_actors.runtime.channel import BROKER_PORT, NO_REPLY_WANTED
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.codec import decode, encode
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages import Request
from kafkasim_protocol.names import broker_name

R = TypeVar("R")
SEND_WINDOW = 32  # Requests that want no reply, and that the broker has yet to read.


class _Pending(NamedTuple):
    request: Request[object]
    reply: asyncio.Future[Any]


class BrokerLink:
    """It has no timeouts: those are the real client's business."""

    def __init__(
        self, process: Process, broker: int, pacer: Pacer, on_lost: Callable[[], None]
    ) -> None:
        self._process = process
        process.bus.repeatable = False
        self._pacer = pacer
        self._on_lost = on_lost
        self._loop = asyncio.get_running_loop()
        self._sent = 0
        self._abandoned = False
        self._pending: dict[int, _Pending] = {}
        self.opened = asyncio.Event()
        self._socket = socket = Socket(process, broker_name(broker))
        socket.on_open = self.opened.set
        socket.on_frame = self._on_frame
        socket.on_close = self._lose
        self._enter(socket.connect, BROKER_PORT)

    def ask(self, request: Request[R]) -> asyncio.Future[R]:
        """The reply, which is NETWORK_EXCEPTION if the connection ends first."""
        self._sent += 1
        reply: asyncio.Future[R] = self._loop.create_future()
        self._pending[self._sent] = _Pending(request, reply)
        self._enter(self._socket.send, encode(request, self._sent))
        if self._abandoned:
            self.abandon()
        return reply

    def ask_for_change(self, request: Request[R]) -> asyncio.Future[R]:
        """One such as a wide topic takes the controller long, and then each broker."""
        reply = self.ask(request)
        self._pacer.expect_long_work()
        return reply

    async def room(self) -> None:
        """Wait as a writer does while a socket's buffer is full."""
        while self._socket.in_transit(self._sent - SEND_WINDOW):
            await asyncio.sleep(0.002)

    def tell(self, request: Request[object]) -> Callable[[], bool]:
        """Send, wanting no reply. Returns a way to ask whether it is still in transit."""
        self._sent += 1
        self._enter(self._socket.send, encode(request, NO_REPLY_WANTED))
        return partial(self._socket.in_transit, self._sent)

    def abandon(self) -> None:
        """The client has gone. What it left behind is passed on until something wants a reply."""
        self._abandoned = True
        if self._pending:
            self._fail_pending()
            self._lose()

    def close(self) -> None:
        self._fail_pending()
        self._process.call_later(0, self._socket.close)
        self._pacer.wake()

    def _enter(self, action: Callable[..., None], *arguments: object) -> None:
        # From a clock that lags, the simulated latency would already have passed.
        self._pacer.catch_up()
        self._process.call_later(0, action, *arguments)
        self._pacer.wake()

    def _on_frame(self, frame: bytes) -> None:
        response, correlation = decode(frame)
        if (pending := self._pending.pop(correlation, None)) and not pending.reply.done():
            pending.reply.set_result(response)

    def _lose(self) -> None:
        self._loop.call_soon(self._on_lost)

    def _fail_pending(self) -> None:
        pending, self._pending = self._pending, {}
        for request, reply in pending.values():
            if not reply.done():
                reply.set_result(request.refuse(Error.NETWORK_EXCEPTION))
