"""The recorder's own copy of a partition's log: which record is at each offset."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.observer import LogView
from kafkasim_protocol.records.batch import Batch

_offset = attrgetter("offset")


@dataclass(slots=True)
class Span:
    """Neighbouring records from one producer in one leader epoch."""

    offset: int
    length: int
    origin: str
    serial: int
    leader_epoch: int
    producer_epoch: int
    timestamp: int
    duplicate: bool
    reordered: bool


class History:
    """It follows the leader with the highest epoch, as consumers do."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.start = 0  # Records below this have been deleted on purpose.
        self.stored = RecordSet()  # Those here, and those deleted on purpose.
        self.duplicated = 0
        self.reordered = 0

    def append(self, batch: Batch) -> Span:
        offset, length, origin, serial = batch.base_offset, batch.span, batch.origin, batch.serial
        stored = self.stored[origin]
        late = serial < stored.end
        if late and serial + length > stored.end:  # A real client's retry took in new records.
            old = stored.end - serial
            span = self.append(batch._replace(span=old))
            self.append(
                batch._replace(base_offset=offset + old, span=length - old, serial=serial + old)
            )
            return span
        duplicate = not stored.add(serial, serial + length)
        reordered = late and not duplicate
        if late:
            self.duplicated += length * duplicate
            self.reordered += length * reordered
        last = self.spans[-1] if self.spans else None
        if (
            last
            and last.serial + last.length == serial
            and last.offset + last.length == offset
            and last.origin == origin
            and last.leader_epoch == batch.leader_epoch
            and last.producer_epoch == batch.producer_epoch
            and last.duplicate == duplicate
            and last.reordered == reordered
        ):
            last.length += length
            last.timestamp = batch.max_timestamp
            return last
        span = Span(
            offset,
            length,
            origin,
            serial,
            batch.leader_epoch,
            batch.producer_epoch,
            batch.max_timestamp,
            duplicate,
            reordered,
        )
        self.spans.append(span)
        return span

    def holds(self, batch: Batch) -> bool:
        """Whether this batch is at its offset here, as far as is still known."""
        if batch.base_offset < self.start:
            return True
        position = bisect_right(self.spans, batch.base_offset, key=_offset) - 1
        if position < 0:
            return False
        span = self.spans[position]
        into = batch.base_offset - span.offset
        return (
            into < span.length
            and span.leader_epoch == batch.leader_epoch
            and (span.origin, span.serial + into) == (batch.origin, batch.serial)
        )

    def divergence(self, log: LogView) -> int:
        """The offset from which a log no longer agrees."""
        offset = log.end_offset
        for segment in reversed(log.segments):
            for batch in reversed(segment.batches):
                if batch.end_offset <= log.start_offset or self.holds(batch):
                    return offset
                offset = batch.base_offset
        return offset

    def records_between(self, start: int, end: int) -> RecordSet:
        found = RecordSet()
        for span, skip, length in self._parts(start, end):
            found[span.origin].add(span.serial + skip, span.serial + skip + length)
        return found

    def truncate(self, offset: int) -> RecordSet:
        """Returns the records that no longer have a copy here."""
        gone = RecordSet()
        while self.spans and (span := self.spans[-1]).offset + span.length > offset:
            keep = max(offset - span.offset, 0)
            length = span.length - keep
            self.duplicated -= length * span.duplicate
            self.reordered -= length * span.reordered
            if not span.duplicate:
                gone[span.origin].add(span.serial + keep, span.serial + span.length)
                self.stored[span.origin].remove(span.serial + keep, span.serial + span.length)
            span.length = keep
            if not keep:
                self.spans.pop()
        self.start = min(self.start, offset)
        return gone

    def forget_below(self, offset: int) -> None:
        self.start = max(self.start, offset)
        position = max(bisect_right(self.spans, offset, key=_offset) - 1, 0)
        del self.spans[:position]
        if self.spans and (skip := offset - self.spans[0].offset) > 0:
            first = self.spans[0]
            first.offset, first.serial, first.length = (
                offset,
                first.serial + skip,
                first.length - skip,
            )
            if first.length <= 0:
                del self.spans[0]

    def _parts(self, start: int, end: int) -> Iterator[tuple[Span, int, int]]:
        first = max(bisect_right(self.spans, start, key=_offset) - 1, 0)
        for position in range(first, len(self.spans)):
            span = self.spans[position]
            if span.offset >= end:
                return
            skip = max(start - span.offset, 0)
            length = min(span.length, end - span.offset) - skip
            if length > 0:
                yield span, skip, length
