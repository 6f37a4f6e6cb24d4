"""Answers the brokers' long polls for committed metadata."""

from collections.abc import Sequence

from kafkasim_actors.controller.metadata_feed import MetadataFeed
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.fetch_metadata import FetchMetadataRequest, FetchMetadataResponse
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import LogRecord


class MetadataPolls:
    def __init__(self, thread: Process, committed: MetadataImage) -> None:
        self._thread = thread
        self._feed = MetadataFeed(committed)
        self._waiting: dict[Call, int] = {}

    def publish(self, records: Sequence[LogRecord]) -> None:
        if self._feed.add(records):
            for call in list(self._waiting):
                self._answer(call)

    def fetch(self, request: FetchMetadataRequest, call: Call) -> None:
        self._waiting[call] = request.offset
        if request.offset < self._feed.image.offset:
            self._answer(call)
        else:
            self._thread.call_later(request.max_wait_ms * MS, self._answer, call)

    def _answer(self, call: Call) -> None:
        if (offset := self._waiting.pop(call, None)) is not None:
            call.reply(FetchMetadataResponse(0, *self._feed.since(offset)))
