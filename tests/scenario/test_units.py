from random import Random

import pytest

from kafkasim.errors import InputError
from kafkasim.spec.loader import parse_duration
from kafkasim.spec.reading.units import (
    format_duration,
    format_size,
    read_bandwidth,
    read_share,
    read_size,
)


@pytest.mark.parametrize(
    ("written", "nanoseconds", "saved"),
    [
        (0, 0, "0s"),
        (0.1, 10**8, "100ms"),
        ("39.5", 39_500_000_000, "39.5s"),
        ("1e3 MS", 10**9, "1s"),
        ("120 seconds", 120 * 10**9, "2m"),
        ("0.5ms", 500_000, "500us"),
        ("3 Ticks", 21, "21ns"),
        ("1.000000001s", 10**9 + 1, "1.000000001s"),
        ("48h", 172_800 * 10**9, "2d"),
    ],
)
def test_durations(written, nanoseconds, saved):
    assert parse_duration(written, 7) == nanoseconds
    assert format_duration(nanoseconds) == saved


@pytest.mark.parametrize(
    "written", [True, None, "", "-1s", "1:30", "1,5s", "1m30s", "0.1ns", "1e99", float("nan"), [1]]
)
def test_refused_durations(written):
    with pytest.raises(InputError, match="must be"):
        parse_duration(written, 1)


def test_saved_values_read_back_exactly():
    random = Random(1)
    for _ in range(500):
        value = random.randrange(10 ** random.randrange(1, 19))
        assert parse_duration(format_duration(value), 1) == value
        assert read_size(format_size(value)) == value


def test_sizes_bandwidths_and_shares():
    assert [read_size(size) for size in (5, "10kB", "1.5 kib", "1GB")] == [5, 10**4, 1536, 10**9]
    assert [read_bandwidth(speed) for speed in ("2MB/s", "2 mb/S", 2e6)] == [2_000_000] * 3
    assert [read_share(share) for share in (0.1, "10%", "10 %", "1")] == [0.1, 0.1, 0.1, 1]


@pytest.mark.parametrize(
    ("read", "written", "cause"),
    [
        (read_size, "0.5B", "whole number of bytes"),
        (read_size, "10k", "a size such as"),
        (read_bandwidth, "100Mb/s", "not bits"),
        (read_bandwidth, "1gbps", "not bits"),
        (read_bandwidth, 0, "at least 1B/s"),
        (read_share, 10, "from 0 to 1"),
    ],
)
def test_ambiguous_or_impossible_quantities(read, written, cause):
    with pytest.raises(ValueError, match=cause):
        read(written)
