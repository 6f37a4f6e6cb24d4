"""Listens, serves until a signal or a failure, and shuts down."""

import asyncio
import errno
import os
import socket
import sys
from collections.abc import Callable
from importlib import import_module
from types import FrameType
from typing import Any

import uvicorn

from kafkasim import heap
from kafkasim.errors import InputError
from kafkasim.service.access import Access
from kafkasim.service.service import Service

GRACE_SECONDS = 0.5  # For answers on their way, once the service is stopping.
SWITCH_SECONDS = 0.0005  # A request waits this long for a working thread at each system call.
_ROUTES = "kafkasim.service.app"


def listen(host: str, port: int) -> socket.socket:
    """Raises InputError."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"--host: {host!r} is not an address or a known name") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} on {host} is in use; choose another") from None
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def import_routes() -> None:
    """It is a third of a start. Unless this has been called, `serve` does it once it is ready."""
    with heap.building():
        import_module(_ROUTES)


class _Server(uvicorn.Server):
    def __init__(self, service: Service, access: Access, on_ready: Callable[[], None]) -> None:
        super().__init__(
            uvicorn.Config(
                self._answer,
                interface="asgi3",
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
            )
        )
        self._service = service
        self._access = access
        self._on_ready = on_ready

    async def _make_app(self) -> Any:
        try:
            if _ROUTES not in sys.modules:
                await asyncio.to_thread(import_routes)
            from kafkasim.service.app import create_app

            return create_app(self._service, self._access)
        except Exception as error:
            self._service.fail(error)
            raise

    async def _answer(self, scope: Any, receive: Any, send: Any) -> None:
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn's own handler raises the signal again, which would make the status non-zero.
        self.should_exit = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.on_stop.append(lambda: setattr(self, "should_exit", True))
        self._app = asyncio.create_task(self._make_app())
        if _ROUTES in sys.modules:
            await self._app
        self._service.start()
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stop()
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        """On clients that have stalled, which uvicorn would wait for."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def serve(
    service: Service, listener: socket.socket, access: Access, on_ready: Callable[[], None]
) -> None:
    """Returns after SIGTERM or SIGINT, or when `service.failure` is set."""
    sys.setswitchinterval(SWITCH_SECONDS)
    asyncio.run(_Server(service, access, on_ready).serve([listener]))
