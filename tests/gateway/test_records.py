"""Record batches as bytes, against aiokafka's reader and writer."""

from itertools import dropwhile, product

import pytest
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from crc32c import crc32c
from hypothesis import given, settings
from hypothesis import strategies as st

from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.records import log_validator, record_format
from kafkasim_protocol.records.batch import (
    Batch,
    Run,
    batch_size,
    from_bytes,
    pack_runs,
    records_of,
    retain,
    to_bytes,
)
from kafkasim_protocol.records.compression import MAX_INFLATED_BYTES
from tests.gateway.raw import NOW, batch, read_batches

CODECS = range(5)
seeded = settings(derandomize=True, database=None, deadline=None)
sizes = st.sampled_from([0, 1, 63, 64, 100, 8191, 8192])
fields = st.none() | st.binary(max_size=5) | sizes.map(bytes)
headers = st.lists(st.tuples(st.text(max_size=3), fields), max_size=2)


def resealed(data):
    """With the length and the checksum put right, so that the damage is looked at."""
    length, crc = (len(data) - 12).to_bytes(4), crc32c(data[21:]).to_bytes(4)
    return data[:8] + length + data[12:17] + crc + data[21:]


@settings(seeded, max_examples=60)
@given(st.lists(st.tuples(fields, fields, headers), min_size=1), st.sampled_from(CODECS))
def test_a_real_batch_is_understood_and_kept_byte_for_byte(records, codec):
    data = batch(*records, codec=codec)
    stored = from_bytes(data)._replace(base_offset=40, leader_epoch=3)

    assert list(records_of(stored)) == [
        (40 + n, NOW + n, key, value, tuple((name.encode(), v) for name, v in extra))
        for n, (key, value, extra) in enumerate(records)
    ]
    assert stored.keyed == all(key is not None for key, _, _ in records)
    assert (stored.size, stored.max_timestamp) == (len(data), NOW + len(records) - 1)
    assert to_bytes(stored) == (40).to_bytes(8) + data[8:12] + (3).to_bytes(4) + data[16:]


def like_records(count, key):
    """As a fast producer writes them: of one size, and many in each millisecond."""
    header = record_format.read_header(batch(b""))._replace(
        records=count, last_offset_delta=count - 1
    )
    records = (record_format.write_record(n, n // 150, key, b"v" * 70) for n in range(count))
    return record_format.write_batch(header, b"".join(records))


def test_a_long_batch_of_like_records():
    stored = from_bytes(like_records(10_100, b"k"))
    assert (stored.records, stored.max_timestamp, stored.keyed) == (10_100, NOW + 67, True)


@pytest.mark.parametrize("key", [None, b"k"])
def test_checking_like_records_together_misses_nothing(key, monkeypatch):
    data = like_records(100, key)
    # Each byte of a record with a short offset, and of one with a longer.
    places = [*range(3000, 3080), *range(7400, 7480)]
    changes = [(at, bytes([data[at] ^ bit])) for at in places for bit in (1, 2, 128)]

    def verdicts():
        for at, byte in changes:
            try:
                yield log_validator.validate(resealed(data[:at] + byte + data[at + 1 :]))
            except ApiError as error:
                yield error.code

    together = list(verdicts())
    monkeypatch.setattr(log_validator, "_count_alike", lambda *arguments: 0)
    assert together == list(verdicts())
    assert 20 < together.count(Error.INVALID_RECORD) < 100


@settings(seeded, max_examples=400)
@given(st.sampled_from(CODECS), st.integers(21, 150), st.binary(max_size=3), st.integers(0, 3))
def test_a_damaged_batch_is_refused_or_can_be_read_to_its_end(codec, at, inserted, removed):
    data = batch((b"k", b"v" * 70, [("h", b"x")]), (None, None), b"third", codec=codec)
    try:
        stored = from_bytes(resealed(data[:at] + inserted + data[at + removed :]))
    except ApiError:
        return
    assert [record.offset for record in records_of(stored)] == [0, 1, 2]


@pytest.mark.parametrize(
    ("damage", "error"),
    [
        (lambda data: data[:-2] + b"X" + data[-1:], Error.CORRUPT_MESSAGE),
        (lambda data: data[:-1], Error.CORRUPT_MESSAGE),
        (lambda data: b"", Error.CORRUPT_MESSAGE),
        (lambda data: data + data, Error.INVALID_RECORD),
        (lambda data: data[:16] + b"\1" + data[17:], Error.INVALID_RECORD),
        (lambda data: resealed(data + b"\0"), Error.INVALID_RECORD),
        (lambda data: resealed(data[:22] + b"\x10" + data[23:]), Error.INVALID_RECORD),
        (lambda data: resealed(data[:22] + b"\x05" + data[23:]), Error.UNKNOWN_SERVER_ERROR),
    ],
)
def test_each_kind_of_damage_has_its_error(damage, error):
    with pytest.raises(ApiError) as refusal:
        from_bytes(damage(batch(b"value")))
    assert refusal.value.code == error


@pytest.mark.parametrize("codec", CODECS[1:])
def test_a_batch_that_inflates_past_the_limit_is_refused(codec):
    header = record_format.read_header(batch(b""))._replace(attributes=codec)
    record = record_format.write_record(0, 0, None, bytes(MAX_INFLATED_BYTES))
    with pytest.raises(ApiError, match="inflate past 32 MiB"):
        from_bytes(record_format.write_batch(header, record))


def test_a_missing_max_timestamp_is_filled_in():
    data = batch(b"a", b"b")
    assert from_bytes(resealed(data[:35] + b"\xff" * 8 + data[43:])).payload == data


@pytest.mark.parametrize("codec", CODECS)
def test_compaction_keeps_offsets_headers_and_the_codec(codec):
    stored = from_bytes(
        batch(*[(b"%d" % n, bytes(200), [("n", b"%d" % n)]) for n in range(3)], codec=codec)
    )
    cleaned = retain(stored, list(stored.runs())[1:2])

    (record,) = read_batches(to_bytes(cleaned))
    assert (record.offset, record.timestamp, list(record.headers)) == (1, NOW + 1, [("n", b"1")])
    assert (cleaned.span, cleaned.size, cleaned.payload[22]) == (3, len(cleaned.payload), codec)


def test_a_simulated_batch_becomes_exactly_as_many_bytes_as_it_said():
    runs = [
        Run(0, 70, NOW, None, 100),
        Run(70, 1, NOW + 900, b"k", None),
        Run(71, 1, NOW + 901, b"", b"v"),
    ]
    described = Batch(
        5, 2, 72, 72, batch_size(runs), NOW + 901, 9, 0, 4, "app", 10, False, pack_runs(runs)
    )

    data = to_bytes(described)

    records = read_batches(data)
    assert len(data) == described.size
    assert [record.offset for record in records] == list(range(5, 77))
    assert records[1].value == b"app#11".ljust(100, b".")
    assert [(r.timestamp, r.key, r.value) for r in records[70:]] == [run[2:] for run in runs[1:]]


def test_skipping_into_a_batch_leaves_out_only_what_comes_before():
    builder = DefaultRecordBatchBuilder(2, 0, 0, -1, -1, -1, 1 << 30)
    delays = [0, -5, 70, 60, 9000, -9000, 2_000_000, 3_000_000_000]
    for offset, delay in enumerate(delays):
        builder.append(offset, NOW + delay, b"k", b"v" * 30 * offset, [])
    whole = from_bytes(bytes(builder.build()))
    runs = list(whole.runs())
    for first, since in product(
        range(-1, 10), [None, *(NOW + d + n for d in delays for n in (0, 1))]
    ):
        wanted = dropwhile(
            lambda run, first=first, since=since: (
                run.offset_delta < first or run.timestamp < (since or 0)
            ),
            runs,
        )
        assert list(whole.runs(first, since)) == list(wanted)
    assert list(retain(whole, runs[::2]).runs(4))[-2:] == [runs[4], runs[6]]
