"""Committed metadata, ready to send to a broker however far behind it is."""

from collections.abc import Sequence

from kafkasim_protocol.codec import encode
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import CoordinatorRecord, LogRecord

_RECENT_RECORDS = 1000


class MetadataFeed:
    def __init__(self, committed: MetadataImage) -> None:
        self.image = committed
        self._recent: list[bytes] = []

    def add(self, records: Sequence[LogRecord]) -> bool:
        """Note records that the image has just taken in. Returns whether brokers care."""
        fresh = [encode(record) for record in records if not isinstance(record, CoordinatorRecord)]
        if fresh:
            self._recent = self._recent[-_RECENT_RECORDS:] + fresh
        return bool(fresh)

    def since(self, offset: int) -> tuple[bool, tuple[bytes, ...]]:
        """Whether it takes a snapshot to catch up from `offset`, and the records that do so."""
        behind = self.image.offset - offset
        if behind <= 0:
            return False, ()
        if offset and behind <= len(self._recent):
            return False, tuple(self._recent[-behind:])
        return True, tuple(map(encode, self.image.snapshot()))
