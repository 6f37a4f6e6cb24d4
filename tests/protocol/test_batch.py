"""Sizes are checked against a v2 batch that is really written out, byte by byte."""

import struct
from random import Random

import pytest

from kafkasim_protocol.records.batch import (
    VERBATIM,
    Batch,
    Run,
    batch_size,
    content_size,
    fit_records,
    records_of,
    value_bytes,
)
from tests.actors.batches import batch_of


def varint(number):
    bits = (number << 1) ^ (number >> 63)
    out = bytearray()
    while bits > 0x7F:
        out.append(bits & 0x7F | 0x80)
        bits >>= 7
    return bytes([*out, bits])


def field(data):
    return varint(-1) if data is None else varint(len(data)) + data


def write_v2(runs):
    """Offset, length, epoch, magic, CRC, attributes, last delta, 2 times, producer, count."""
    out = struct.pack(">qiibIhiqqqhii", *[0] * 13)
    for first, count, timestamp, key, value in runs:
        data = b"x" * value if isinstance(value, int) else value
        for delta in range(first, first + count):
            body = b"\0" + varint(timestamp - runs[0].timestamp) + varint(delta)
            body += field(key) + field(data) + varint(0)
            out += varint(len(body)) + body
    return out


def test_one_record_of_100_bytes_makes_a_batch_of_170():
    assert batch_size([Run(0, 1, 0, None, 100)]) == 170


@pytest.mark.parametrize("value", [None, 0, b"real", 57, 58, 63, 64, 8184, 8185, 8191, 8192])
def test_size_is_exact_where_a_length_needs_another_byte(value):
    runs = [Run(0, 66, 0, None, value)]
    assert batch_size(runs) == len(write_v2(runs))


def test_size_is_exact_where_an_offset_delta_needs_a_third_byte():
    runs = [Run(0, 8200, 0, b"k", 1)]
    assert batch_size(runs) == len(write_v2(runs))


def test_size_is_exact_for_mixed_records_with_gaps_and_times_out_of_order():
    random = Random(1)
    for _ in range(100):
        runs, delta = [], 0
        for _ in range(random.randint(1, 6)):
            count, when = random.randint(1, 40), random.choice([0, 63, 64, 65, 8192, 10**7])
            key = random.choice([None, b"", b"k" * 64])
            runs.append(Run(delta, count, when, key, random.choice([None, 0, 55, 200])))
            delta += count + random.choice([0, 30])
        assert batch_size(runs) == len(write_v2(runs))


@pytest.mark.parametrize("room", [0, 108, 109, 64 * 109, 64 * 109 + 109, 16_323])
def test_a_batch_takes_every_record_that_fits_and_no_more(room):
    def needed(count):
        return len(write_v2([Run(0, count, 0, None, 100)])) - 61

    taken, used = fit_records(room, 1000, content_size(None, 100), 0, 0)
    assert used == needed(taken) <= room < needed(taken + 1)


def test_a_described_value_reads_as_its_origin_and_serial():
    batch = batch_of([Run(0, 2, 5, None, 10), (3, 1, 6, b"k", b"real")], base_offset=40, serial=7)
    records = list(records_of(batch))
    assert [r[:4] for r in records] == [
        (40, 5, None, 10),
        (41, 5, None, 10),
        (43, 6, b"k", b"real"),
    ]
    assert [value_bytes(batch, r) for r in records] == [b"app#7.....", b"app#8.....", b"real"]


def test_replicas_share_a_real_producers_bytes_only_if_all_of_them_are_equal():
    def received(payload):
        return Batch.read(
            batch_of([Run(0, 1, 0, None, 1)])._replace(payload=payload, flags=VERBATIM).fields()
        )

    header = bytes(61)
    first, again, other = (received(header + end) for end in (b"a", b"a", b"b"))
    assert again.payload is first.payload
    assert other.payload == header + b"b"
