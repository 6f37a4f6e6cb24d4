"""A segment: one file of batches."""

from bisect import bisect_right
from operator import itemgetter

from kafkasim_actors.runtime.disk import File
from kafkasim_protocol.records.batch import Batch

_base_offset = itemgetter(0)


class Segment:
    __slots__ = ("base_offset", "batches", "file", "max_timestamp", "size")

    def __init__(self, base_offset: int, file: File[Batch]) -> None:
        self.base_offset = base_offset
        self.file = file
        self.batches = file.items
        self._measure()

    def _measure(self) -> None:
        self.size = sum(batch.size for batch in self.batches)
        self.max_timestamp = max((batch.max_timestamp for batch in self.batches), default=-1)

    def append(self, batch: Batch, now: int) -> None:
        self.file.append(batch, now)
        self.size += batch.size
        if batch.max_timestamp > self.max_timestamp:
            self.max_timestamp = batch.max_timestamp

    def position(self, offset: int) -> int:
        """The index of the first batch that ends after `offset`."""
        batches = self.batches
        if batches and batches[-1].base_offset == offset:
            return len(batches) - 1
        after = bisect_right(batches, offset, key=_base_offset)
        return after - 1 if after and batches[after - 1].end_offset > offset else after

    def truncate(self, offset: int) -> int:
        """Remove whole batches from `offset` on, and return where the segment now ends."""
        position = self.position(offset)
        if position < len(self.batches):
            offset = min(offset, self.batches[position].base_offset)
        self.file.truncate(position)
        self._measure()
        return offset
