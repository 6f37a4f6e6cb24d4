"""What the controller's rules need of wherever its records are kept."""

from collections.abc import Callable, Sequence
from typing import Protocol

from kafkasim_protocol.metadata.records import LogRecord


class Store(Protocol):
    on_deposed: Callable[[], None]  # Called once the term has ended, and its connections with it.

    def append(self, records: Sequence[LogRecord], then: Callable[[], object]) -> None:
        """Call `then` once these records, and all before them, are committed.

        If the controller is deposed first, `then` is never called.
        """
