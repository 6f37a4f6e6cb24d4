"""The controller actor."""

from collections.abc import Sequence
from typing import Any

from kafkasim_actors.controller.active import ActiveController
from kafkasim_actors.controller.metadata_feed import MetadataFeed
from kafkasim_actors.controller.store import DiskStore
from kafkasim_actors.runtime.channel import CONTROLLER_PORT
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call, listen
from kafkasim_protocol.messages.control import FetchMetadataRequest
from kafkasim_protocol.records import LogRecord


class Controller:
    """A crash loses sessions, rebalances in progress and writes not yet committed."""

    def __init__(self, config: dict[str, str], process: Process) -> None:
        self._process = process
        store = DiskStore(process, self._on_commit)
        self._feed = MetadataFeed(process, store.committed.metadata)
        self.active = ActiveController(process, config, store.committed, store)

    async def run(self) -> None:
        listen(self._process, CONTROLLER_PORT, self._on_request, one_at_a_time=False)
        await self._process.stopping()
        self._process.exit("shut down cleanly")

    def _on_request(self, request: Any, call: Call) -> None:
        if type(request) is FetchMetadataRequest:
            self._feed.fetch(request, call)
        else:
            self.active.handle(request, call)

    def _on_commit(self, records: Sequence[LogRecord]) -> None:
        self._process.observer.committed(records)
        self._feed.publish(records)
