from hypothesis import given, settings
from hypothesis import strategies as st

from kafkasim.observe.latency import Latencies
from kafkasim.observe.ranges import RangeSet

EDITS = st.lists(st.tuples(st.booleans(), st.integers(0, 30), st.integers(0, 8)), max_size=15)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def build(edits):
    ranges, numbers = RangeSet(), set()
    for adding, start, length in edits:
        these = set(range(start, start + length))
        assert ranges.overlap(start, start + length) == len(these & numbers)
        if adding:
            assert ranges.add(start, start + length) == len(these - numbers)
            numbers |= these
        else:
            ranges.remove(start, start + length)
            numbers -= these
    return ranges, numbers


def members(ranges):
    return [number for start, end in ranges for number in range(start, end)]


@seeded
@given(EDITS, EDITS)
def test_ranges_behave_as_sets(first, second):
    (left, left_numbers), (right, right_numbers) = build(first), build(second)
    assert members(left) == sorted(left_numbers)
    assert left.size == len(left_numbers)
    assert len(list(left)) == sum(number - 1 not in left_numbers for number in left_numbers)
    assert members(left - right) == sorted(left_numbers - right_numbers)


def test_a_quantile_is_within_a_hundredth():
    latencies = Latencies()
    for milliseconds in range(1, 1001):
        latencies.add(milliseconds * 1_000_000, 2)
    assert 495_000_000 <= latencies.quantile(0.5) <= 500_000_000
    assert 980_000_000 <= latencies.quantile(0.99) <= 990_000_000
    assert latencies.max == 1_000_000_000
