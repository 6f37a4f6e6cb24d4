"""Kafka's v2 record batch, as bytes."""

import struct
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from crc32c import crc32c

from kafkasim_protocol.compression import MAX_INFLATED_BYTES, compress, decompress
from kafkasim_protocol.errors import ApiError, Error

MAGIC = 2
LOG_OVERHEAD = 12  # The offset and the length, which the length does not count.
MAX_RECORDS = 1_000_000  # In one batch. The limit is ours, not Kafka's.

_HEADER = struct.Struct(">qiibIhiqqqhii")
_PLACE = struct.Struct(">qii")
_CRC_AT, _CHECKED_FROM = 17, 21
_CODEC, _LOG_APPEND_TIME, _TRANSACTIONAL, _CONTROL = 0x07, 0x08, 0x10, 0x20
_ONE_BY_ONE = 16  # Records between looks for a stretch of like ones.
_ALIKE_UNTIL = {1: 64, 2: 8192, 3: 10_000}  # By the bytes in an offset delta. The last is a choice.

Headers = tuple[tuple[bytes, bytes | None], ...]


class Header(NamedTuple):
    base_offset: int
    length: int
    leader_epoch: int
    magic: int
    crc: int
    attributes: int
    last_offset_delta: int
    base_timestamp: int
    max_timestamp: int
    producer_id: int
    producer_epoch: int
    base_sequence: int
    records: int


class StoredRecord(NamedTuple):
    offset_delta: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers
    encoded: bytes


def read_header(data: bytes) -> Header:
    return Header._make(_HEADER.unpack_from(data))


def write_batch(header: Header, records: bytes) -> bytes:
    """Compresses the records as the header says, and fills in the length and the checksum."""
    body = compress(header.attributes & _CODEC, records)
    return _seal(header._replace(length=_HEADER.size - LOG_OVERHEAD + len(body)), body)


def place(data: bytes, base_offset: int, leader_epoch: int) -> bytes:
    """Stamp a batch as a leader does. The checksum covers neither field."""
    stamp = _PLACE.pack(base_offset, len(data) - LOG_OVERHEAD, leader_epoch)
    return stamp + memoryview(data)[_PLACE.size :]


def varint(number: int) -> bytes:
    zigzag = number << 1 if number >= 0 else ~(number << 1)
    encoded = bytearray()
    while zigzag > 127:
        encoded.append(zigzag & 127 | 128)
        zigzag >>= 7
    encoded.append(zigzag)
    return bytes(encoded)


def write_record(
    offset_delta: int, timestamp_delta: int, key: bytes | None, value: bytes | None
) -> bytes:
    deltas = varint(timestamp_delta) + varint(offset_delta)
    body = b"\0%b%b%b\0" % (deltas, _write_bytes(key), _write_bytes(value))
    return varint(len(body)) + body


def read_records(data: bytes) -> Iterator[StoredRecord]:
    """The records of a batch that has passed `validate`."""
    header = read_header(data)
    body = decompress(header.attributes & _CODEC, data[_HEADER.size :])
    start = 0
    for _ in range(header.records):
        _, at = _read_varint(body, start)
        timestamp_delta, at = _read_varint(body, at + 1)
        offset_delta, at = _read_varint(body, at)
        key, at = _read_bytes(body, at)
        value, at = _read_bytes(body, at)
        headers, at = _read_headers(body, at)
        timestamp = header.base_timestamp + timestamp_delta
        yield StoredRecord(offset_delta, timestamp, key, value, headers, body[start:at])
        start = at


def validate(data: bytes) -> tuple[bytes, bool]:
    """Kafka's LogValidator: the batch as it is to be stored, and whether every record has a key.

    Raises ApiError for bytes that are not exactly one sound batch from a producer.
    """
    header = _check_header(data)
    try:
        body = decompress(header.attributes & _CODEC, data[_HEADER.size :])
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
    attributes = header.attributes & ~_LOG_APPEND_TIME
    stored = header._replace(attributes=attributes, max_timestamp=max_timestamp)
    if stored != header:
        data = _seal(stored, data[_HEADER.size :])
    return data, keyed


def _check_header(data: bytes) -> Header:
    if len(data) > 16 and data[16] < MAGIC:
        raise ApiError(Error.INVALID_RECORD, "only batches of format version 2 are accepted")
    if len(data) < _HEADER.size:
        raise ApiError(Error.CORRUPT_MESSAGE, "the batch is shorter than a batch's header")
    header = read_header(data)
    size = header.length + LOG_OVERHEAD
    if header.magic != MAGIC or not _HEADER.size <= size <= len(data):
        raise ApiError(Error.CORRUPT_MESSAGE, "the batch's length or format version is wrong")
    if size < len(data):
        raise ApiError(Error.INVALID_RECORD, "a request may hold one batch for each partition")
    if size > MAX_INFLATED_BYTES or header.records > MAX_RECORDS:
        limits = f"{MAX_INFLATED_BYTES >> 20} MiB and {MAX_RECORDS:,} records"
        raise ApiError(Error.MESSAGE_TOO_LARGE, f"the limits for a batch are {limits}")
    if crc32c(memoryview(data)[_CHECKED_FROM:]) != header.crc:
        raise ApiError(Error.CORRUPT_MESSAGE, "the batch fails its CRC check")
    if header.attributes & (_TRANSACTIONAL | _CONTROL):
        raise ApiError(Error.INVALID_RECORD, "kafkasim does not support transactions")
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
            length, at = _read_zigzag(body, at)
        end = at + (length >> 1)

        if (timestamp := body[at + 1]) < 128:
            at += 2
        else:
            timestamp, at = _read_zigzag(body, at + 1)
        if timestamp != previous:
            previous = timestamp
            latest = max(latest, _signed(timestamp))
            if timestamp >> 63:
                raise ValueError("a record's timestamp is out of range")

        if (offset := body[at]) < 128:
            at += 1
        elif (high := body[at + 1]) < 128:
            offset += high * 128 - 128
            at += 2
        else:
            offset, at = _read_zigzag(body, at)

        if (key := body[at]) == 1:
            keyed = False
            at += 1
        elif key & 129:
            at = _read_bytes(body, at)[1]
        else:
            at += 1 + (key >> 1)

        if not (value := body[at]) & 129:
            at += 1 + (value >> 1)
        elif not value & 1 and (high := body[at + 1]) < 128:
            at += high * 64 + (value >> 1) - 62
        else:
            at = _read_bytes(body, at)[1]

        at = _read_headers(body, at)[1] if body[at] else at + 1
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
    offset_at = _read_zigzag(body, _read_zigzag(body, start)[1] + 1)[1]
    key_at = _read_zigzag(body, offset_at)[1]
    layout, at = list(range(start, offset_at)), key_at
    for _ in ("key", "value"):
        length, content_at = _read_varint(body, at)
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


def _seal(header: Header, body: bytes) -> bytes:
    head = _HEADER.pack(*header)
    crc = crc32c(body, crc32c(head[_CHECKED_FROM:]))
    return head[:_CRC_AT] + crc.to_bytes(4) + head[_CHECKED_FROM:] + body


def _write_bytes(field: bytes | None) -> bytes:
    return b"\1" if field is None else varint(len(field)) + field


def _signed(zigzag: int) -> int:
    return zigzag >> 1 ^ -(zigzag & 1)


def _read_zigzag(body: bytes, at: int) -> tuple[int, int]:
    zigzag = 0
    for shift in range(0, 70, 7):
        byte = body[at]
        at += 1
        zigzag |= (byte & 127) << shift
        if byte < 128:
            return zigzag, at
    raise ValueError("a varint is longer than 10 bytes")


def _read_varint(body: bytes, at: int) -> tuple[int, int]:
    zigzag, at = _read_zigzag(body, at)
    return _signed(zigzag), at


def _read_bytes(body: bytes, at: int) -> tuple[bytes | None, int]:
    size, at = _read_varint(body, at)
    if size < -1:
        raise ValueError("a field's length is negative")
    return (None, at) if size < 0 else (body[at : at + size], at + size)


def _read_headers(body: bytes, at: int) -> tuple[Headers, int]:
    count, at = _read_varint(body, at)
    if not 0 <= count <= MAX_RECORDS:
        raise ValueError(f"a record cannot have {count} headers")
    headers = []
    for _ in range(count):
        name, at = _read_bytes(body, at)
        value, at = _read_bytes(body, at)
        if name is None:
            raise ValueError("a header has no name")
        headers.append((name, value))
    return tuple(headers), at
