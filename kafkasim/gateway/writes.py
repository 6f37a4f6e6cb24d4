"""Tells the observer of a real producer's records, as far as the wire shows them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.errors import RETRIABLE, Error
from kafkasim_protocol.names import origin_name
from kafkasim_protocol.records.batch import SEQUENCE_LIMIT, Batch

RETRIES_END_AFTER = 300 * SECOND  # librdkafka's delivery timeout. Java's is shorter.
MAX_AWAITING_RETRY = 200_000  # Records of one client. The oldest then count as failed.

_RETRIED = RETRIABLE | {Error.OUT_OF_ORDER_SEQUENCE_NUMBER}


@dataclass(frozen=True)
class IdempotentWriter:
    producer_id: int
    epoch: int


@dataclass(frozen=True)
class PlainWriter:
    """With no producer id, only a connection keeps records in order."""

    connection: int
    acks: int


Writer = IdempotentWriter | PlainWriter
Origins = dict[Writer, str]  # They outlive a node's process, as the real client does.


@dataclass(eq=False)
class Stream:
    """What one producer, or one connection if it has no producer id, sends to one partition."""

    origin: str
    end: int = 0  # The next serial.
    epoch: int = -1  # Of a transactional producer, and the serial at which that began.
    epoch_start: int = 0


class Attempt(NamedTuple):
    partition: str
    stream: Stream
    batch: Batch
    acks: int
    at: int
    marks: Sequence[int] | None  # If they have been worked out.


class _Setback(NamedTuple):
    at: int
    partition: str
    stream: Stream
    serials: range
    error: int


class Writes:
    """A record is pending from when it is first seen until it is acknowledged or given up."""

    def __init__(self, process: Process, origins: Origins) -> None:
        self._process = process
        self._origins = origins
        self._streams: dict[tuple[str, str], Stream] = {}
        # By partition, the records whose last attempt failed: a hash of each, and how it failed.
        self._awaiting: dict[str, dict[tuple[Stream, int], tuple[int, _Setback]]] = {}
        self._setbacks: deque[_Setback] = deque()
        self._in_setbacks = 0

    def attempt(
        self,
        partition: str,
        batch: Batch,
        acks: int,
        connection: int,
        marks: Sequence[int] | None = None,
    ) -> Attempt:
        """Give a batch its origin and serial, which are those of the last attempt if any."""
        if batch.transactional and (latest := self._transactional(partition, batch)):
            stream = latest
            since = stream.end - stream.epoch_start
            serial = stream.epoch_start + _unwrap(batch.base_sequence, since)
        elif batch.producer_id >= 0:
            stream = self._stream(
                partition, IdempotentWriter(batch.producer_id, batch.producer_epoch)
            )
            serial = _unwrap(batch.base_sequence, stream.end)
        elif retried := self._recognise(partition, iter(marks) if marks else marks_of(batch)):
            stream, serial = retried
        else:
            stream = self._stream(partition, PlainWriter(connection, acks))
            serial = stream.end
        stream.end = max(stream.end, serial + batch.span)
        again = self._stop_awaiting(partition, stream, range(serial, serial + batch.span))
        self._process.observer.sent(self._process.name, batch.span - again)
        batch = batch._replace(origin=stream.origin, serial=serial)
        return Attempt(partition, stream, batch, acks, self._process.loop.now, marks)

    def settle(
        self, attempt: Attempt, error: int, in_transit: Callable[[], bool] | None = None
    ) -> None:
        partition, stream, batch, acks, at, marks = attempt
        observer, name = self._process.observer, self._process.name
        if not error:
            described = batch._replace(payload=b"")  # The observer may keep it.
            observer.acked(name, partition, described, acks, [(at, batch.span)], in_transit)
        elif error not in _RETRIED or batch.span > MAX_AWAITING_RETRY:
            observer.failed(name, batch.span, Error(error).name, partition)
        else:
            observer.retried(name, partition, error)
            serials = range(batch.serial, batch.serial + batch.span)
            # The same records may have been in flight twice. Only one lot can be retried.
            if twice := self._stop_awaiting(partition, stream, serials):
                observer.failed(name, twice, Error(error).name, partition)
            setback = _Setback(self._process.loop.now, partition, stream, serials, error)
            awaiting = self._awaiting.setdefault(partition, {})
            for serial, mark in zip(serials, marks or marks_of(batch), strict=True):
                awaiting[stream, serial] = (mark, setback)
            self._setbacks.append(setback)
            self._in_setbacks += batch.span
            self.give_up_on_old_ones()

    def needs_marks(self, partition: str, batch: Batch, error: int = 0) -> bool:
        """Whether attempting this batch, or settling it with this error, reads its records."""
        if error:
            return error in _RETRIED and batch.span <= MAX_AWAITING_RETRY
        return batch.producer_id < 0 and partition in self._awaiting

    def give_up_on_old_ones(self) -> None:
        cutoff = self._process.loop.now - RETRIES_END_AFTER
        while self._setbacks and (
            self._setbacks[0].at <= cutoff or self._in_setbacks > MAX_AWAITING_RETRY
        ):
            old = self._setbacks.popleft()
            self._in_setbacks -= len(old.serials)
            if count := self._stop_awaiting(old.partition, old.stream, old.serials, old):
                self._process.observer.failed(
                    self._process.name, count, Error(old.error).name, old.partition
                )

    def _stream(self, partition: str, writer: Writer) -> Stream:
        if (origin := self._origins.get(writer)) is None:
            origin = self._origins[writer] = origin_name(self._process.name, len(self._origins) + 1)
        if (origin, partition) not in self._streams:
            self._streams[origin, partition] = Stream(origin)
        return self._streams[origin, partition]

    def _transactional(self, partition: str, batch: Batch) -> Stream | None:
        """One stream for all its epochs, as each transaction may have one. None if it is late."""
        stream = self._stream(partition, IdempotentWriter(batch.producer_id, -1))
        if batch.producer_epoch > stream.epoch:
            stream.epoch, stream.epoch_start = batch.producer_epoch, stream.end
        return stream if batch.producer_epoch == stream.epoch else None

    def _recognise(self, partition: str, marks: Iterator[int]) -> tuple[Stream, int] | None:
        """A retry has the timestamps, keys and values that failed, then perhaps new records."""
        if not (awaiting := self._awaiting.get(partition)):
            return None
        first = next(marks)
        found = next((record for record, (mark, _) in awaiting.items() if mark == first), None)
        if found is None:
            return None
        stream, start = found
        for serial, mark in zip(range(start + 1, stream.end), marks, strict=False):
            if (stream, serial) not in awaiting or awaiting[stream, serial][0] != mark:
                return None
        return found

    def _stop_awaiting(
        self, partition: str, stream: Stream, serials: range, after: _Setback | None = None
    ) -> int:
        """Returns how many were awaited; with `after`, takes only those that failed then."""
        if not (awaiting := self._awaiting.get(partition)):
            return 0
        before = len(awaiting)
        for serial in serials:
            if (entry := awaiting.get((stream, serial))) and (after is None or entry[1] is after):
                del awaiting[stream, serial]
        if not awaiting:
            del self._awaiting[partition]
        return before - len(awaiting)


def marks_of(batch: Batch) -> Iterator[int]:
    """Of each record, a hash of what it keeps when its client sends it again."""
    for run in batch.runs():
        yield hash((run.timestamp, run.key, run.value))


def _unwrap(sequence: int, near: int) -> int:
    """Sequence numbers wrap round, and serials must not."""
    laps = (near - sequence + SEQUENCE_LIMIT // 2) // SEQUENCE_LIMIT
    return sequence + max(laps, 0) * SEQUENCE_LIMIT
