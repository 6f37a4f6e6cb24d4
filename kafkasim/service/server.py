"""Listens, serves until a signal or a failure, and shuts down."""

import asyncio
import errno
import os
import socket
import sys
from collections.abc import Callable
from types import FrameType

import uvicorn

from kafkasim.errors import InputError
from kafkasim.service.app import create_app
from kafkasim.service.guards import Access
from kafkasim.service.service import Service

GRACE_SECONDS = 0.5  # For answers on their way, once the service is stopping.
SWITCH_SECONDS = 0.0005  # A request waits this long for a working thread at each system call.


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


class _Server(uvicorn.Server):
    def __init__(self, service: Service, access: Access, on_ready: Callable[[], None]) -> None:
        app = create_app(service, access)
        super().__init__(
            uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none")
        )
        self._service = service
        self._on_ready = on_ready

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn's own handler raises the signal again, which would make the status non-zero.
        self.should_exit = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.on_stop.append(lambda: setattr(self, "should_exit", True))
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
