"""One real client's TCP connection to one broker's port."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from kafkasim.gateway import slices
from kafkasim.gateway.apis import api_versions, produce
from kafkasim.gateway.broker_link import BrokerLink
from kafkasim.gateway.clients import Client, Clients
from kafkasim.gateway.exchange import APIS, Answer, Api, Exchange
from kafkasim.gateway.fetch_sessions import FetchSession
from kafkasim.gateway.listener import Listener
from kafkasim.gateway.sasl import API_VERSIONS, MAX_LOGIN_BYTES, Login, LoginRefused, Stage
from kafkasim.gateway.watcher import Call, Watcher
from kafkasim.gateway.wire import (
    LIGHT_ELEMENTS,
    BadRequest,
    Reader,
    RequestHeader,
    Struct,
    count_elements,
    write_response,
)
from kafkasim.logs import log
from kafkasim.service.pacer import Pacer

MAX_REQUEST_BYTES = 100 << 20  # Kafka's socket.request.max.bytes.
LARGE_REQUEST_BYTES = 4 << 20  # Larger ones take turns, which bounds the memory that they hold.
MAX_IN_FLIGHT, MAX_IN_FLIGHT_BYTES = 32, 8 << 20

# In real seconds.
LARGE_REQUEST_TIMEOUT = 30
LINGER = 5  # For the requests that a client left behind.

_TLS_HELLO, _TLS_HANDSHAKE_FAILURE = b"\x16\x03", b"\x15\x03\x03\x00\x02\x02\x28"


class _Protocol(asyncio.StreamReaderProtocol):
    """Tells of the client's going at once, not when everything before it has been read."""

    def __init__(self, reader: asyncio.StreamReader, on_gone: Callable[[], None]) -> None:
        super().__init__(reader)
        self._on_gone = on_gone

    def eof_received(self) -> bool | None:
        self._on_gone()
        return super().eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_gone()
        super().connection_lost(exc)


class GatewayView(Protocol):
    """What a connection needs of the gateway."""

    pacer: Pacer
    clients: Clients
    large_requests: asyncio.Semaphore
    watcher: Watcher | None
    connections: "dict[ClientConnection, None]"

    def warn(self, message: str) -> None: ...


class ClientConnection:
    """Requests are answered in order. Only Produce requests overlap, as they do in a socket."""

    def __init__(
        self, gateway: GatewayView, listener: Listener, broker: int, accepted: socket.socket
    ) -> None:
        self.broker = broker
        self.link: BrokerLink | None = None  # From the first request on, which names the client.
        self._gateway = gateway
        self._loop = asyncio.get_running_loop()
        self._clients, self._directory = gateway.clients, listener.directory  # Of this run.
        self._listener, self._security = listener, listener.security
        self._login = Login(listener.security.users)
        self._fetch_session = FetchSession()
        self._number = self._clients.next_connection()
        self._client: Client | None = None
        self._gone = False
        self._in_flight: dict[asyncio.Future[Struct], int] = {}
        self._reader = asyncio.StreamReader(limit=1 << 20)
        self._task = self._loop.create_task(self._run(accepted))
        self._task.add_done_callback(lambda task: gateway.connections.pop(self))

    def close(self) -> None:
        """May be called from inside the simulation."""
        self._loop.call_soon(self._task.cancel)  # By then the task has taken over the socket.

    async def _run(self, accepted: socket.socket) -> None:
        protocol = _Protocol(self._reader, self._on_client_gone)
        try:
            transport, _ = await self._loop.connect_accepted_socket(
                lambda: protocol, accepted, ssl=self._security.tls
            )
        except OSError as error:
            if isinstance(error, ssl.SSLError):
                wanted = f"this port needs security.protocol={self._security.protocol}"
                self._warn(f"its TLS handshake failed with {error.reason}; {wanted}")
            return
        self._writer = asyncio.StreamWriter(transport, protocol, self._reader, self._loop)
        try:
            while self._login.stage is not Stage.FAILED:
                await self._next_request()
            self._warn(f"its login was refused: {self._login.failure}")
        except (asyncio.IncompleteReadError, ConnectionError, ssl.SSLError):
            pass
        except BadRequest as error:
            self._warn(f"its connection was closed, because {error}")
        except Exception as error:
            log.error("A bug in kafkasim closed a client's connection.", exc_info=error)
        finally:
            transport.abort()
            if self.link and self._client:
                del self._client.connections[self.close]
                self.link.close()

    async def _next_request(self) -> None:
        prefix = await self._reader.readexactly(4)
        size = int.from_bytes(prefix)
        if prefix.startswith(_TLS_HELLO):
            self._writer.write(_TLS_HANDSHAKE_FAILURE)
            raise BadRequest(f"it asked for TLS; use security.protocol={self._security.protocol}")
        if self._login.stage is not Stage.COMPLETE and size > MAX_LOGIN_BYTES:
            raise BadRequest(f"before its login, a request may be {MAX_LOGIN_BYTES >> 10} KiB")
        if self._login.stage is Stage.BARE_TOKENS:
            with suppress(LoginRefused):  # There is no frame to say it in.
                token = self._login.evaluate(await self._reader.readexactly(size))
                self._writer.write(len(token).to_bytes(4) + token)
            return
        if size > MAX_REQUEST_BYTES:
            raise BadRequest(f"a request may be at most {MAX_REQUEST_BYTES >> 20} MiB")
        if size <= LARGE_REQUEST_BYTES:
            await self._serve(await self._reader.readexactly(size))
            return
        async with self._gateway.large_requests:
            try:
                frame = await asyncio.wait_for(
                    self._reader.readexactly(size), LARGE_REQUEST_TIMEOUT
                )
            except TimeoutError:
                raise BadRequest(f"a request took over {LARGE_REQUEST_TIMEOUT} s to come") from None
            await self._serve(frame)
            await self._wait_for_room(0)

    async def _serve(self, frame: bytes) -> None:
        reader = Reader(frame)
        header = reader.header()
        self._login.admit(header.key)
        client, link = await self._connected(header.client_id)
        await self._wait_for_room(MAX_IN_FLIGHT - 1 if header.key == produce.KEY else 0)
        api = APIS.get(header.key)
        if api is None:
            raise BadRequest(f"requests with API key {header.key} are not supported")
        if header.version not in api.versions:
            if header.key != API_VERSIONS:
                raise BadRequest(f"version {header.version} of {api.name} is not supported")
            self._write(header._replace(version=0), api_versions.too_new())
            return
        exchange = Exchange(
            version=header.version,
            broker=self.broker,
            connection=self._number,
            client=client,
            client_id=header.client_id,
            link=link,
            directory=self._directory,
            login=self._login,
            fetch_session=self._fetch_session,
            warn=self._warn,
        )
        if (request := reader.light_request(header)) is None:
            request = await asyncio.to_thread(reader.request, header)
            api = api._replace(handler=partial(slices.serve, api))
            exchange = replace(exchange, heavy=True)
        if watcher := self._gateway.watcher:
            answer = await self._handle_watched(watcher, api, request, exchange)
        else:
            answer = await api.handler(request, exchange)
        if isinstance(answer, asyncio.Future):
            self._in_flight[answer] = len(frame)
            answer.add_done_callback(partial(self._write_later, header))
        elif answer is not None:
            if self._in_flight:  # Their answers come first.
                await self._wait_for_room(0)
            if count_elements(answer, LIGHT_ELEMENTS) > LIGHT_ELEMENTS:
                self._send(await asyncio.to_thread(write_response, header, answer))
            else:
                self._write(header, answer)

    async def _handle_watched(
        self, watcher: Watcher, api: Api, request: Struct, exchange: Exchange
    ) -> Answer:
        call = Call(api.name, request, self._listener, self.broker, self._number, self._hang_up)
        await watcher.asked(call)
        answer = await api.handler(request, exchange)
        if isinstance(answer, asyncio.Future):
            answer.add_done_callback(lambda later: watcher.answered(call, later.result()))
        else:
            watcher.answered(call, answer or {})
        return answer

    def _hang_up(self) -> bool:
        was_open = not self._writer.is_closing()
        self._writer.transport.abort()
        self.close()
        return was_open

    async def _connected(self, client_id: str) -> tuple[Client, BrokerLink]:
        if self._client is None or self.link is None:
            pacer = self._gateway.pacer
            pacer.catch_up()
            if (client := self._clients.get(client_id)) is None:
                raise ConnectionRefusedError
            self._client, self.link = (
                client,
                BrokerLink(client.process, self.broker, pacer, self.close),
            )
            client.connections[self.close] = None
            if self._gone:
                self.link.abandon()
        await self.link.opened.wait()
        return self._client, self.link

    async def _wait_for_room(self, in_flight: int) -> None:
        """A client that does not read its answers gets no more."""
        waiting = self._in_flight
        while len(waiting) > in_flight or sum(waiting.values()) > MAX_IN_FLIGHT_BYTES:
            await asyncio.wait([next(iter(waiting))])
        if not self._gone:
            await self._writer.drain()

    def _write_later(self, header: RequestHeader, answer: asyncio.Future[Struct]) -> None:
        del self._in_flight[answer]
        self._write(header, answer.result())

    def _write(self, header: RequestHeader, response: Struct) -> None:
        self._send(write_response(header, response))

    def _send(self, frame: bytearray) -> None:
        if not (self._gone or self._writer.is_closing()):
            self._writer.write(frame)

    def _on_client_gone(self) -> None:
        if not (self._gone or self._task.done()):
            timer = self._loop.call_later(LINGER, self.close)
            self._task.add_done_callback(lambda task: timer.cancel())
        self._gone = True
        if self.link:
            self.link.abandon()

    def _warn(self, problem: str) -> None:
        who = f"Client {self._client.name}" if self._client else "A client"
        self._gateway.warn(f"{who}: {problem}.")
