"""Holds the simulator to the recorded runs of real Kafka. Needs no Java."""

import pytest

from fidelity import results, table
from fidelity.cases import CASES
from fidelity.compare import Comparison

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
QUICK = ("quick-failover", "unclean-election", "redelivery", "compaction", "coordinator-crash")


def unexplained(case, comparison):
    return [str(d) for d in comparison.differences() if not d.cause(case)]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=name, marks=() if name in QUICK else pytest.mark.slow)
        for name, case in CASES.items()
    ],
)
def test_the_simulator_does_what_real_kafka_did(case):
    real = results.load(case, case.kafka)
    assert len(real) == 3
    # Fewer seeds are the stricter test, and the quicker. More are for outcomes of chance.
    comparison = Comparison(case, real, seeds=1)
    while left := unexplained(case, comparison):
        assert comparison.add_seed(), "\n".join(left)


@pytest.mark.slow
@each_case
def test_the_published_table_is_current(case):
    real = results.load(case, case.kafka)
    comparison = Comparison(case, real)
    assert table.findings(case, real, comparison) in table.PAGE.read_text(), "fidelity table"
    causes = {difference.cause(case) for difference in comparison.differences()}
    assert causes == set(case.differs.values())


@pytest.mark.slow
def test_the_published_probes_are_current():
    for rows in table.probes().values():
        assert rows in table.PAGE.read_text(), "fidelity table"
