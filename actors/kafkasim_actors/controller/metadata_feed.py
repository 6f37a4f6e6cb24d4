"""Serves committed metadata to the brokers that poll for it."""

from collections.abc import Sequence

from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call
from kafkasim_actors.runtime.time import MS
from kafkasim_protocol.codec import encode
from kafkasim_protocol.image import MetadataImage
from kafkasim_protocol.messages.control import FetchMetadataRequest, FetchMetadataResponse
from kafkasim_protocol.records import CoordinatorRecord, LogRecord

_RECENT_RECORDS = 1000


class MetadataFeed:
    """A broker that is further behind than the recent records gets a snapshot."""

    def __init__(self, process: Process, committed: MetadataImage) -> None:
        self._process = process
        self._image = committed
        self._recent: list[bytes] = []
        self._waiting: dict[Call, int] = {}

    def publish(self, records: Sequence[LogRecord]) -> None:
        fresh = [encode(r) for r in records if not isinstance(r, CoordinatorRecord)]
        if fresh:
            self._recent = self._recent[-_RECENT_RECORDS:] + fresh
            for call in list(self._waiting):
                self._answer(call)

    def fetch(self, request: FetchMetadataRequest, call: Call) -> None:
        self._waiting[call] = request.offset
        if request.offset < self._image.offset:
            self._answer(call)
        else:
            self._process.call_later(request.max_wait_ms * MS, self._answer, call)

    def _answer(self, call: Call) -> None:
        offset = self._waiting.pop(call, None)
        if offset is None:
            return
        behind = self._image.offset - offset
        if behind <= 0:
            call.reply(FetchMetadataResponse(0))
        elif offset and behind <= len(self._recent):
            call.reply(FetchMetadataResponse(0, False, tuple(self._recent[-behind:])))
        else:
            call.reply(FetchMetadataResponse(0, True, tuple(map(encode, self._image.snapshot()))))
