from collections import Counter
from fractions import Fraction
from random import Random

import pytest

from kafkasim_actors.apps.workload import Arrivals, Workload
from kafkasim_actors.kernel.time import SECOND


def test_an_even_rate_does_not_drift():
    arrivals = Arrivals(Workload(period=Fraction(SECOND, 3)), 0, Random(0))
    assert (arrivals.due(0), arrivals.next_at) == (1, 333_333_334)
    assert arrivals.due(1_000_000 * SECOND - 1) == 3_000_000
    arrivals.take(3_000_000)
    assert arrivals.due(1_000_000 * SECOND) == 1


def test_poisson_arrivals_have_the_rate_as_their_mean():
    arrivals = Arrivals(Workload(period=Fraction(SECOND, 100), poisson=True), 0, Random(0))
    assert arrivals.due(100 * SECOND) == pytest.approx(10_000, abs=300)


def test_keys_go_in_turn():
    keys = [Workload(keys=2).record(number, Random(0))[0] for number in range(3)]
    assert keys == [b"key-0", b"key-1", b"key-0"]


def test_skewed_keys_follow_zipf():
    workload, random = Workload(keys=("a", "b", "c"), key_skew=1.0), Random(0)
    drawn = Counter(workload.record(number, random)[0] for number in range(11_000))
    assert drawn == pytest.approx({b"a": 6000, b"b": 3000, b"c": 2000}, abs=160)
