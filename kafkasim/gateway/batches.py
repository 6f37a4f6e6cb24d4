"""What a Produce request holds for one partition, and why Kafka would refuse it."""

from collections.abc import Iterable
from typing import NamedTuple

from kio.schema.errors import ErrorCode

from kafkasim.gateway.exchange import outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.records.batch import BATCH_OVERHEAD, Batch, from_bytes
from kafkasim_protocol.records.compression import ZSTD, decompress
from kafkasim_protocol.records.record_format import (
    CODEC,
    FLAGS_AT,
    LOG_OVERHEAD,
    MAGIC,
    MAGIC_AT,
    TRANSACTIONAL,
    read_header,
)

_SMALLEST_RECORD = 14  # Of format version 0.
_ZSTD_SINCE = 7
_LIGHT_BYTES, _LIGHT_RECORDS = 1 << 20, 20_000


class Unsound(NamedTuple):
    """Kafka finds the partition before it looks at the bytes, so the broker is still asked."""

    refusal: Struct
    size: int
    framed: bool  # If so, only the leader finds the fault, as it appends.

    @property
    def stand_in(self) -> Batch:
        """One with no records, which a leader refuses as CORRUPT_MESSAGE."""
        return Batch(
            base_offset=0,
            leader_epoch=-1,
            span=0,
            records=0,
            size=self.size,
            max_timestamp=-1,
            producer_id=-1,
            producer_epoch=-1,
            base_sequence=-1,
            origin="",
            serial=0,
            keyed=True,
            payload=b"",
        )

    def yields_to(self, error: int) -> bool:
        """Whether Kafka would have met the broker's error first."""
        if self.framed:
            return error != Error.CORRUPT_MESSAGE
        return error == Error.UNKNOWN_TOPIC_OR_PARTITION


def is_transactional(records: bytes) -> bool:
    return (
        len(records) >= BATCH_OVERHEAD
        and records[MAGIC_AT] == MAGIC
        and bool(records[FLAGS_AT] & TRANSACTIONAL)
    )


def is_heavy(batches: Iterable[bytes]) -> bool:
    """Whether reading all their records would hold up the service."""
    size = count = 0
    for data in batches:
        if len(data) >= BATCH_OVERHEAD:
            count += max(read_header(data).records, 0)
            try:
                size += len(decompress(data[FLAGS_AT] & CODEC, data[BATCH_OVERHEAD:]))
            except ValueError:
                return True  # Finding that out may have been slow.
        if size > _LIGHT_BYTES or count > _LIGHT_RECORDS:
            return True
    return False


def read_batch(records: bytes, version: int) -> Batch | Unsound:
    try:
        data = _only_batch(records)
    except ApiError as error:
        return Unsound(outcome(error.code, error.message), len(records), framed=False)
    if version < _ZSTD_SINCE and len(data) > FLAGS_AT and data[FLAGS_AT] & CODEC == ZSTD:
        problem = f"zstd needs version {_ZSTD_SINCE} of Produce"
        return Unsound(
            outcome(ErrorCode.unsupported_compression_type, problem), len(data), framed=False
        )
    try:
        return from_bytes(data)
    except ApiError as error:
        return Unsound(outcome(error.code, error.message), len(data), framed=True)


def _only_batch(records: bytes) -> bytes:
    """Kafka's ProduceRequest.validateRecords. A last batch that is cut short is not seen."""
    size = _whole_batch_size(records, 0)
    if not size:
        raise ApiError(Error.INVALID_RECORD, "the request holds no whole batch for this partition")
    if records[MAGIC_AT] != MAGIC:
        raise ApiError(Error.INVALID_RECORD, "only batches of format version 2 are accepted")
    if _whole_batch_size(records, size):
        raise ApiError(Error.INVALID_RECORD, "a request may hold one batch for each partition")
    return records[:size]


def _whole_batch_size(records: bytes, start: int) -> int:
    """0 if the batch that starts there is cut short."""
    header = records[start : start + MAGIC_AT + 1]
    if len(header) < LOG_OVERHEAD:
        return 0
    length = int.from_bytes(header[LOG_OVERHEAD - 4 : LOG_OVERHEAD], signed=True)
    if length < _SMALLEST_RECORD or (len(header) > MAGIC_AT and header[MAGIC_AT] > MAGIC):
        raise ApiError(Error.CORRUPT_MESSAGE, "the batch's length or format version is wrong")
    size = LOG_OVERHEAD + length
    return size if start + size <= len(records) else 0
