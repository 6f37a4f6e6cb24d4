"""Kafka's LogValidator: checks a real producer's batch before it is stored."""

from functools import cache

from crc32c import crc32c

from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.records.compression import MAX_INFLATED_BYTES, decompress
from kafkasim_protocol.records.record_format import (
    CHECKED_FROM,
    CODEC,
    CONTROL,
    HEADER,
    LOG_APPEND_TIME,
    LOG_OVERHEAD,
    MAGIC,
    MAGIC_AT,
    MAX_RECORDS,
    TRANSACTIONAL,
    Header,
    read_bytes,
    read_header,
    read_headers,
    read_varint,
    read_zigzag,
    seal,
    signed,
    varint,
)

_ONE_BY_ONE = 16  # Records between looks for a stretch of like ones.
_ALIKE_UNTIL = {1: 64, 2: 8192, 3: 10_000}  # By the bytes in an offset delta. The last is a choice.


def validate(data: bytes) -> tuple[bytes, bool]:
    """The batch as it is to be stored, and whether every record has a key.

    Raises ApiError for bytes that are not exactly one sound batch from a producer.
    """
    header = _check_header(data)
    try:
        body = decompress(header.attributes & CODEC, data[HEADER.size :])
    except ValueError as error:  # Kafka has no code for its codecs' exceptions.
        raise ApiError(Error.UNKNOWN_SERVER_ERROR, str(error)) from None
    try:
        latest, keyed = _check_records(body, header.records)
    except IndexError:
        raise ApiError(Error.INVALID_RECORD, "the batch ends in the middle of a record") from None
    except ValueError as error:
        raise ApiError(Error.INVALID_RECORD, str(error)) from None
    max_timestamp = max(header.base_timestamp + latest, -1)
    if max_timestamp.bit_length() > 63:
        raise ApiError(Error.INVALID_TIMESTAMP, "a record's timestamp is out of range")
    # The broker sets both, whatever the client said.
    attributes = header.attributes & ~LOG_APPEND_TIME
    stored = header._replace(attributes=attributes, max_timestamp=max_timestamp)
    if stored != header:
        data = seal(stored, data[HEADER.size :])
    return data, keyed


def _check_header(data: bytes) -> Header:
    if len(data) > MAGIC_AT and data[MAGIC_AT] < MAGIC:
        raise ApiError(Error.INVALID_RECORD, "only batches of format version 2 are accepted")
    if len(data) < HEADER.size:
        raise ApiError(Error.CORRUPT_MESSAGE, "the batch is shorter than a batch's header")
    header = read_header(data)
    size = header.length + LOG_OVERHEAD
    if header.magic != MAGIC or not HEADER.size <= size <= len(data):
        raise ApiError(Error.CORRUPT_MESSAGE, "the batch's length or format version is wrong")
    if size < len(data):
        raise ApiError(Error.INVALID_RECORD, "a request may hold one batch for each partition")
    if size > MAX_INFLATED_BYTES or header.records > MAX_RECORDS:
        limits = f"{MAX_INFLATED_BYTES >> 20} MiB and {MAX_RECORDS:,} records"
        raise ApiError(Error.MESSAGE_TOO_LARGE, f"the limits for a batch are {limits}")
    if crc32c(memoryview(data)[CHECKED_FROM:]) != header.crc:
        raise ApiError(Error.CORRUPT_MESSAGE, "the batch fails its CRC check")
    if header.attributes & CONTROL:
        raise ApiError(Error.INVALID_RECORD, "a client may not write a control batch")
    if header.attributes & TRANSACTIONAL and header.producer_id < 0:
        raise ApiError(Error.INVALID_RECORD, "a transactional batch needs a producer id")
    if header.base_offset:
        raise ApiError(Error.INVALID_RECORD, "a producer's batch has the base offset 0")
    if header.records < 1 or header.last_offset_delta != header.records - 1:
        raise ApiError(Error.INVALID_RECORD, "the batch's offsets do not match its record count")
    if header.producer_id >= 0 and header.base_sequence < 0:
        raise ApiError(Error.INVALID_RECORD, "a producer id needs a sequence number")
    return header


def _check_records(body: bytes, count: int) -> tuple[int, bool]:
    """The greatest timestamp delta, and whether all have keys."""
    at, done, latest, keyed = 0, 0, -(1 << 64), True
    while done < count:
        offsets = range(done, min(done + _ONE_BY_ONE, count))
        last, at, their_latest, their_keyed = _check_each(body, at, offsets)
        alike = _count_alike(body, last, at, range(offsets.stop, count))
        at += alike * (at - last)
        done = offsets.stop + alike
        latest, keyed = max(latest, their_latest), keyed and their_keyed
    if at != len(body):
        raise ValueError("the batch holds more than the records that it counts")
    return latest, keyed


def _check_each(body: bytes, at: int, offsets: range) -> tuple[int, int, int, bool]:
    """Where the last record starts and ends, the greatest timestamp delta, and if all have keys.

    This is the cost of a real producer, so varints of one or two bytes are read in line, and
    left in their zigzag form: twice the number, if that is not negative.
    """
    latest, keyed, previous = -(1 << 64), True, -1
    for wanted in range(2 * offsets.start, 2 * offsets.stop, 2):
        start = at
        if (length := body[at]) < 128:
            at += 1
        elif (high := body[at + 1]) < 128:
            length += high * 128 - 128
            at += 2
        else:
            length, at = read_zigzag(body, at)
        end = at + (length >> 1)

        if (timestamp := body[at + 1]) < 128:
            at += 2
        else:
            timestamp, at = read_zigzag(body, at + 1)
        if timestamp != previous:
            previous = timestamp
            latest = max(latest, signed(timestamp))
            if timestamp >> 63:
                raise ValueError("a record's timestamp is out of range")

        if (offset := body[at]) < 128:
            at += 1
        elif (high := body[at + 1]) < 128:
            offset += high * 128 - 128
            at += 2
        else:
            offset, at = read_zigzag(body, at)

        if (key := body[at]) == 1:
            keyed = False
            at += 1
        elif key & 129:
            at = read_bytes(body, at)[1]
        else:
            at += 1 + (key >> 1)

        if not (value := body[at]) & 129:
            at += 1 + (value >> 1)
        elif not value & 1 and (high := body[at + 1]) < 128:
            at += high * 64 + (value >> 1) - 62
        else:
            at = read_bytes(body, at)[1]

        at = read_headers(body, at)[1] if body[at] else at + 1
        if at != end or offset != wanted or length & 1:
            raise ValueError(f"record {wanted // 2} has the wrong length or offset")
    return start, at, latest, keyed


def _count_alike(body: bytes, start: int, end: int, offsets: range) -> int:
    """How many records after a sound one have its timestamp and layout, and the right offsets.

    Each byte that is not content is compared for all of them at once, as a strided slice.
    """
    size = end - start
    if body[start : start + 2] != body[end : end + 2] or len(offsets) < _ONE_BY_ONE:
        return 0
    offset_at = read_zigzag(body, read_zigzag(body, start)[1] + 1)[1]
    key_at = read_zigzag(body, offset_at)[1]
    layout, at = list(range(start, offset_at)), key_at
    for _ in ("key", "value"):
        length, content_at = read_varint(body, at)
        layout += range(at, content_at)
        at = content_at + max(length, 0)
    width = key_at - offset_at
    if at != end - 1 or width != len(varint(offsets.start)):  # It has headers, or a wider offset.
        return 0
    count = min(offsets.stop, _ALIKE_UNTIL[width]) - offsets.start
    count = max(min(count, (len(body) - end) // size, 1024), 0)
    for place in (*layout, at):
        column = body[place + size : end + count * size : size]
        count -= len(column.lstrip(body[place : place + 1]))
    for byte, wanted in enumerate(_offset_columns()[:width]):
        column = body[offset_at + byte + size : end + count * size : size]
        if column != wanted[offsets.start : offsets.start + count]:
            return 0
    return count


@cache
def _offset_columns() -> list[bytes]:
    """The first, second and third bytes of the varints of 0, 1, 2..."""
    varints = b"".join(varint(offset).ljust(3) for offset in range(_ALIKE_UNTIL[3]))
    return [varints[byte::3] for byte in range(3)]
