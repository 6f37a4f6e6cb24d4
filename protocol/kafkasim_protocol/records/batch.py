"""Record batches.

A simulated producer's only describe their records, yet have the exact size of Kafka's v2 format.
A real producer's keep the bytes that they came in.
"""

import struct
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from math import ceil
from typing import Final, NamedTuple

import msgpack
from mypy_extensions import mypyc_attr

from kafkasim_protocol.native import Message, Native
from kafkasim_protocol.records import log_validator, record_format
from kafkasim_protocol.records.record_format import CONTROL, LOG_APPEND_TIME, TRANSACTIONAL
from kafkasim_protocol.records.shared_payloads import shared

BATCH_OVERHEAD: Final = 61
MAX_RECORD_OVERHEAD: Final = 21
NO_PRODUCER_ID: Final = -1
SEQUENCE_LIMIT: Final = 1 << 31
_NO_LIMIT = 1 << 62

# A batch's flags, beside Kafka's own LOG_APPEND_TIME, TRANSACTIONAL and CONTROL.
NO_FLAGS: Final = 0
VERBATIM: Final = 0x01  # The payload is a v2 batch, and not packed runs.
COMMITS = 0x02  # It is the marker of a commit, and not of an abort.
PRELOADED: Final = 0x04  # It stands for many like batches, and the payload is their Shape.
_CODEC_AT = 8  # From this bit up, the codec that a simulated producer has used.

_MARKER_KEY = struct.Struct(">hh")  # The version, then 0 to abort or 1 to commit.
_MARKER_VALUE = struct.Struct(">hi")  # The version, then the coordinator's epoch.

# Real bytes, None for a tombstone, or just the length of a value that nobody has looked at.
Value = bytes | int | None


class Run(NamedTuple):
    """Neighbouring records that are alike."""

    offset_delta: int  # Of the first, from the batch's base offset.
    records: int
    timestamp: int
    key: bytes | None
    value: Value

    @property
    def end_delta(self) -> int:
        return self.offset_delta + self.records


# Run._make without its Python frame, since every record comes through here, in and out.
as_run: Callable[[Iterable[object]], Run] = partial(tuple.__new__, Run)


def _run_of_one(record: record_format.StoredRecord) -> Run:
    return Run(record.offset_delta, 1, record.timestamp, record.key, record.value)


class Shape(NamedTuple):
    """The batches that a partition starts with, which differ only in their offsets and times."""

    batches: int
    records: int  # In each.
    size: int  # Of each.
    record_size: int
    keyed: bool
    first_timestamp: int
    last_timestamp: int

    @staticmethod
    def key(offset: int) -> bytes:
        return b"preload-%016d" % offset

    @staticmethod
    def unpack(payload: bytes) -> "Shape":
        return Shape(*msgpack.unpackb(payload))

    def pack(self) -> bytes:
        return _pack(self)

    def timestamp(self, number: int) -> int:
        age = self.last_timestamp - self.first_timestamp
        return self.first_timestamp + age * number // max(self.batches - 1, 1)

    def runs(self, batch: "Batch", first: int, since: int | None) -> Iterator[Run]:
        base, end = batch.base_offset, batch.end_offset // self.records
        number = (base + max(first, 0)) // self.records
        if since is not None and number < end:
            number = bisect_left(range(end), since, number, key=self.timestamp)
        while number < end:
            timestamp = self.timestamp(number)
            after = end if timestamp == batch.max_timestamp else number + 1
            start, stop = number * self.records, after * self.records
            if self.keyed:
                for offset in range(start, stop):
                    yield Run(offset - base, 1, timestamp, self.key(offset), self.record_size)
            else:
                yield Run(start - base, stop - start, timestamp, None, self.record_size)
            number = after


@mypyc_attr(acyclic=True)
class Batch(Native):
    __slots__ = (
        "base_offset",
        "base_sequence",
        "flags",
        "keyed",
        "leader_epoch",
        "max_timestamp",
        "origin",
        "payload",
        "producer_epoch",
        "producer_id",
        "records",
        "serial",
        "size",
        "span",
    )

    def __init__(
        self,
        base_offset: int,
        leader_epoch: int,
        span: int,  # Offsets covered, which compaction never changes.
        records: int,
        size: int,
        max_timestamp: int,
        producer_id: int,
        producer_epoch: int,
        base_sequence: int,
        # Record i is the (serial + i)th that client `origin` gave this partition. Only observers
        # read these two: they identify a record however it is retried or renumbered.
        origin: str,
        serial: int,
        keyed: bool,  # Every record has a key.
        payload: bytes,
        flags: int = NO_FLAGS,
    ) -> None:
        self.base_offset: Final = base_offset
        self.leader_epoch: Final = leader_epoch
        self.span: Final = span
        self.records: Final = records
        self.size: Final = size
        self.max_timestamp: Final = max_timestamp
        self.producer_id: Final = producer_id
        self.producer_epoch: Final = producer_epoch
        self.base_sequence: Final = base_sequence
        self.origin: Final = origin
        self.serial: Final = serial
        self.keyed: Final = keyed
        self.payload: Final = payload
        self.flags: Final = flags

    def fields(self) -> Message:
        return (
            self.base_offset,
            self.leader_epoch,
            self.span,
            self.records,
            self.size,
            self.max_timestamp,
            self.producer_id,
            self.producer_epoch,
            self.base_sequence,
            self.origin,
            self.serial,
            self.keyed,
            self.payload,
            self.flags,
        )

    @staticmethod
    def read(f: Message) -> "Batch":
        flags: int = f[13]
        payload = shared(f[12]) if flags & VERBATIM else f[12]
        return Batch(
            f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[10], f[11], payload, flags
        )

    @property
    def verbatim(self) -> bool:
        return bool(self.flags & VERBATIM)

    @property
    def transactional(self) -> bool:
        """It is part of a transaction, or the marker that ends one."""
        return bool(self.flags & TRANSACTIONAL)

    @property
    def is_marker(self) -> bool:
        """It takes one offset, and holds nothing that an application wrote or will see."""
        return bool(self.flags & CONTROL)

    @property
    def commits(self) -> bool:
        return bool(self.flags & COMMITS)

    @property
    def end_offset(self) -> int:
        return self.base_offset + self.span

    def placed(self, base_offset: int, leader_epoch: int) -> "Batch":
        """`_replace` of the first two fields, at a fraction of its cost."""
        return Batch(
            base_offset,
            leader_epoch,
            self.span,
            self.records,
            self.size,
            self.max_timestamp,
            self.producer_id,
            self.producer_epoch,
            self.base_sequence,
            self.origin,
            self.serial,
            self.keyed,
            self.payload,
            self.flags,
        )

    def runs(self, first: int = 0, since: int | None = None) -> Iterator[Run]:
        """Leading ones from before the offset delta `first`, or that time, may be left out."""
        if self.flags and self.flags & PRELOADED:
            return Shape.unpack(self.payload).runs(self, first, since)
        if self.flags & VERBATIM:
            # Not a generator expression: compiled, that would read all the records at once.
            return map(_run_of_one, record_format.read_records(self.payload, first, since))
        runs = map(as_run, msgpack.unpackb(self.payload, use_list=False))
        if self.flags and self.flags & LOG_APPEND_TIME:
            return (run._replace(timestamp=self.max_timestamp) for run in runs)
        return runs


class Record(NamedTuple):
    offset: int
    timestamp: int
    key: bytes | None
    value: Value
    headers: record_format.Headers = ()


def pack_runs(runs: Iterable[Run]) -> bytes:
    return _pack([*runs])


_pack: Final = msgpack.Packer().pack


def records_of(batch: Batch) -> Iterator[Record]:
    if batch.verbatim:
        for r in record_format.read_records(batch.payload):
            yield Record(batch.base_offset + r.offset_delta, r.timestamp, r.key, r.value, r.headers)
        return
    for run in batch.runs():
        for delta in range(run.offset_delta, run.end_delta):
            yield Record(batch.base_offset + delta, run.timestamp, run.key, run.value)


def value_bytes(batch: Batch, record: Record) -> bytes | None:
    """A record's value. One that is only a length reads as its origin and serial, padded."""
    if not isinstance(record.value, int):
        return record.value
    serial = batch.serial + record.offset - batch.base_offset
    return f"{batch.origin}#{serial}".encode().ljust(record.value, b".")[: record.value]


def from_bytes(data: bytes) -> Batch:
    """A real producer's batch, still without an origin. Raises ApiError if it is not sound."""
    data, keyed = log_validator.validate(data)
    header = record_format.read_header(data)
    return Batch(
        base_offset=0,
        leader_epoch=-1,
        span=header.records,
        records=header.records,
        size=len(data),
        max_timestamp=header.max_timestamp,
        producer_id=header.producer_id,
        producer_epoch=header.producer_epoch,
        base_sequence=header.base_sequence,
        origin="",
        serial=0,
        keyed=keyed,
        payload=data,
        flags=VERBATIM | header.attributes & TRANSACTIONAL,
    )


def stamped(batch: Batch, timestamp: int) -> Batch:
    """With LogAppendTime. As in Kafka only the header changes, and readers go by that."""
    batch = batch._replace(max_timestamp=timestamp, flags=batch.flags | LOG_APPEND_TIME)
    if not batch.verbatim:
        return batch
    header = record_format.read_header(batch.payload)
    header = header._replace(
        attributes=header.attributes | LOG_APPEND_TIME, max_timestamp=timestamp
    )
    return batch._replace(payload=record_format.seal(header, batch.payload[BATCH_OVERHEAD:]))


def compressed(batch: Batch, codec: int, ratio: float) -> Batch:
    """A simulated producer's batch, with its records counted at that share of their size."""
    size = compressed_size(batch.size, ratio)
    return batch._replace(size=size, flags=batch.flags | codec << _CODEC_AT)


def compressed_size(size: int, ratio: float) -> int:
    return BATCH_OVERHEAD + ceil((size - BATCH_OVERHEAD) * ratio)


def marker(
    producer_id: int, producer_epoch: int, commit: bool, coordinator_epoch: int, timestamp: int
) -> Batch:
    """Kafka's EndTransactionMarker, in a control batch of its own."""
    run = Run(
        0, 1, timestamp, _MARKER_KEY.pack(0, commit), _MARKER_VALUE.pack(0, coordinator_epoch)
    )
    return Batch(
        base_offset=0,
        leader_epoch=-1,
        span=1,
        records=1,
        size=batch_size([run]),
        max_timestamp=timestamp,
        producer_id=producer_id,
        producer_epoch=producer_epoch,
        base_sequence=-1,
        origin="",
        serial=0,
        keyed=True,
        payload=pack_runs([run]),
        flags=TRANSACTIONAL | CONTROL | (COMMITS if commit else 0),
    )


def coordinator_epoch_of(marker: Batch) -> int:
    value = next(marker.runs()).value
    assert isinstance(value, bytes)
    return int(_MARKER_VALUE.unpack(value)[1])


def to_bytes(batch: Batch) -> bytes:
    """The batch as Kafka would store and serve it: `batch.size` bytes, unless `compressed`."""
    if batch.verbatim:
        return record_format.place(batch.payload, batch.base_offset, batch.leader_epoch)
    records = list(records_of(batch._replace(flags=batch.flags & ~LOG_APPEND_TIME)))
    first = records[0].timestamp
    header = record_format.Header(
        base_offset=batch.base_offset,
        length=0,
        leader_epoch=batch.leader_epoch,
        magic=record_format.MAGIC,
        crc=0,
        attributes=batch.flags & (LOG_APPEND_TIME | TRANSACTIONAL | CONTROL)
        | batch.flags >> _CODEC_AT,
        last_offset_delta=batch.span - 1,
        base_timestamp=first,
        max_timestamp=batch.max_timestamp,
        producer_id=batch.producer_id,
        producer_epoch=batch.producer_epoch,
        base_sequence=batch.base_sequence,
        records=batch.records,
    )
    encoded = (
        record_format.write_record(
            r.offset - batch.base_offset, r.timestamp - first, r.key, value_bytes(batch, r)
        )
        for r in records
    )
    return record_format.write_batch(header, b"".join(encoded))


def retain(batch: Batch, kept: list[Run]) -> Batch:
    """What compaction leaves of a batch. Each run is one record."""
    if not batch.verbatim:
        left = batch._replace(records=len(kept), size=batch_size(kept), payload=pack_runs(kept))
        if codec := batch.flags >> _CODEC_AT:
            plain = batch_size(list(batch.runs())) - BATCH_OVERHEAD
            return compressed(left, codec, min((batch.size - BATCH_OVERHEAD) / plain, 1))
        return left
    deltas = {run.offset_delta for run in kept}
    records = record_format.read_records(batch.payload)
    data = record_format.write_batch(
        record_format.read_header(batch.payload)._replace(records=len(kept)),
        b"".join(record.encoded for record in records if record.offset_delta in deltas),
    )
    return batch._replace(records=len(kept), size=len(data), payload=data)


def varint_size(number: int) -> int:
    if -8192 <= number < 8192:
        return 1 if -64 <= number < 64 else 2
    zigzag = number << 1 if number > 0 else ~(number << 1)
    return (zigzag.bit_length() + 6) // 7


def content_size(key: bytes | None, value: Value) -> int:
    """Bytes of a record's key, value and (empty) headers, with their lengths."""
    size = value if isinstance(value, int) else len(value or b"")
    size += 2 if size < 64 else 3 if size < 8192 else varint_size(size) + 1
    return size + 1 if key is None else size + varint_size(len(key)) + len(key)


@lru_cache(maxsize=4096)
def record_size(content: int, timestamp_delta: int, offset_delta: int) -> int:
    body = 1 + varint_size(timestamp_delta) + varint_size(offset_delta) + content
    return varint_size(body) + body


def fit_records(
    room: int, count: int, content: int, timestamp_delta: int, offset_delta: int
) -> tuple[int, int]:
    """How many of `count` like records fit in `room` bytes, and the bytes they take."""
    last = offset_delta + count - 1
    size = record_size(content, timestamp_delta, last) * count
    if size <= room and (count == 1 or last < 64 or 64 <= offset_delta <= last < 8192):
        return count, size  # The usual case: they all fit, and are of one size.
    taken = used = 0
    while taken < count:
        first = offset_delta + taken
        each = record_size(content, timestamp_delta, first)
        # Records grow by a byte where their offset delta needs a longer varint.
        same_size = (1 << 7 * varint_size(first) - 1) - first
        fitting = min(count - taken, same_size, (room - used) // each)
        if fitting <= 0:
            break
        taken += fitting
        used += fitting * each
    return taken, used


def batch_size(runs: list[Run]) -> int:
    size = BATCH_OVERHEAD
    for run in runs:
        content, since_first = content_size(run.key, run.value), run.timestamp - runs[0].timestamp
        _, used = fit_records(_NO_LIMIT, run.records, content, since_first, run.offset_delta)
        size += used
    return size
