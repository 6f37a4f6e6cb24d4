"""Holds the simulator to the recorded runs of real Kafka. Needs no Java."""

import pytest

from fidelity import results, table
from fidelity.cases import CASES
from fidelity.compare import Comparison
from fidelity.simulated import SEEDS

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def unexplained(case, real, seeds):
    return [str(d) for d in Comparison(case, real, seeds).differences() if not d.cause(case)]


@each_case
def test_the_simulator_does_what_real_kafka_did(case):
    real = results.load(case, case.kafka)
    assert len(real) == 3
    # One seed is the stricter test, and the quicker. The others are for outcomes of chance.
    if unexplained(case, real, 1):
        assert unexplained(case, real, SEEDS) == []


@pytest.mark.slow
@each_case
def test_the_published_table_is_current(case):
    real = results.load(case, case.kafka)
    comparison = Comparison(case, real)
    assert table.findings(case, real, comparison) in table.PAGE.read_text(), "fidelity table"
    causes = {difference.cause(case) for difference in comparison.differences()}
    assert causes == set(case.differs.values())
