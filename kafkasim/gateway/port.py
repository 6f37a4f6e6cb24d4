"""A broker's TCP port, which accepts connections or refuses them as the broker would."""

import asyncio
import socket
import sys
from collections.abc import Callable

_BACKLOG = 1024
_REST_SECONDS = 0.1  # After running out of file descriptors.


class Port:
    """Raises OSError if the port cannot be had."""

    def __init__(self, host: str, number: int) -> None:
        self._family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._socket = self._bind((host, number))
        self._address = self._socket.getsockname()
        self.number: int = self._address[1]
        self.accepting = False

    def accept(self, on_connection: Callable[[socket.socket], None]) -> None:
        """Raises OSError if another program has taken the port in the meantime."""
        if self._socket.fileno() < 0:
            self._socket = self._bind(self._address)
        self._socket.listen(_BACKLOG)
        self._loop = asyncio.get_running_loop()
        self._watch(self._socket, on_connection)
        self.accepting = True

    def refuse(self) -> None:
        self.close()
        # Keep the number from being handed out. Elsewhere this would hang clients, not refuse.
        if sys.platform == "linux":
            self._socket = self._bind(self._address)

    def close(self) -> None:
        if self.accepting:
            self._loop.remove_reader(self._socket)
        self.accepting = False
        self._socket.close()

    def _bind(self, address: tuple[str, int]) -> socket.socket:
        bound = socket.socket(self._family)
        try:
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            bound.setblocking(False)
            bound.bind(address)
        except BaseException:
            bound.close()
            raise
        return bound

    def _watch(
        self, listener: socket.socket, on_connection: Callable[[socket.socket], None]
    ) -> None:
        def take() -> None:
            try:
                accepted, _ = listener.accept()
                accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            except (BlockingIOError, ConnectionError):
                pass
            except OSError:
                self._loop.remove_reader(listener)
                self._loop.call_later(_REST_SECONDS, self._watch, listener, on_connection)
            else:
                on_connection(accepted)

        if listener.fileno() >= 0:
            self._loop.add_reader(listener, take)
