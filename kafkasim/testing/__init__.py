"""A cluster in a subprocess, for testing applications that use real Kafka clients."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kafkasim.testing.cluster import Cluster
    from kafkasim.testing.records import Record

__all__ = ["Cluster", "Record"]

_HOMES = {"Cluster": "cluster", "Record": "records"}


def __getattr__(name: str) -> object:
    # Loaded on first use, since the subprocess needs neither, and can start meanwhile.
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
