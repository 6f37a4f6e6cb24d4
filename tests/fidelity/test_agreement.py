"""Holds the simulator to the recorded runs of real Kafka. Needs no Java."""

import re

import pytest

from fidelity import HarnessError, results, table
from fidelity.cases import CASES, Case
from fidelity.compare import Comparison
from fidelity.hunt import tally
from fidelity.sandbox import ROOT
from fidelity.support import check_playable
from kafkasim.spec.bundled import bundled_scenarios

QUICK = (
    "quick-failover",
    "unclean-election",
    "redelivery",
    "compaction",
    "coordinator-crash",
    "late-handshake",
    "lowered-min-isr",
    "failed-follower-dir",
    "fenced-commit",
    "refused-members",
)


def explained_matches(case):
    real = results.load(case, case.kafka)
    assert real
    matches = Comparison(case, real).matches()
    left = [str(d) for match in matches for d in match.differences if not d.cause(case)]
    assert not left, "\n".join(left)
    return real, matches


@pytest.mark.parametrize("name", QUICK)
def test_the_simulator_does_what_real_kafka_did(name):
    explained_matches(CASES[name])


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_case_is_as_published(case):
    real, matches = explained_matches(case)
    published = table.published_rows().get(case.name, "").split(" | ")[:6]
    found = table.findings(case, real, matches).removesuffix(" |").split(" | ")
    # The simulator's figures move by milliseconds with any change. The verdict bounds them.
    del published[4:5], found[4]
    assert published == found, f"fidelity table {case.name}"
    causes = {difference.cause(case) for match in matches for difference in match.differences}
    assert causes == set(case.differs.values())


def test_the_published_figures_are_those_of_the_rows():
    for rows in table.figures().values():
        assert rows in table.PAGE.read_text(), "fidelity table"


def test_the_readme_quotes_published_figures():
    (line,) = (x for x in (ROOT / "README.md").read_text().splitlines() if "#against-real" in x)
    quoted = re.findall(r"\d+ of \d+", line)
    assert quoted
    assert all(f"| {figure} |" in table.figures()["Scenarios"] for figure in quoted)


def test_each_random_scenario_that_disagreed_has_a_cause():
    rows = re.findall(r"^\| ([\d, ]+) \|", table.CASES_PAGE.read_text(), re.MULTILINE)
    listed = sorted(int(number) for row in rows for number in row.split(","))
    assert listed == [played.number for played in tally.load() if played.differences]


def test_a_bundled_scenario_is_a_case_or_is_published_as_unplayable():
    played = [case.scenario or case.name for case in CASES.values()]
    for name in (name for name in bundled_scenarios() if name not in played):
        assert f"`{name}`" in table.CASES_PAGE.read_text()
        with pytest.raises(HarnessError):
            check_playable(Case(name).loaded)


@pytest.mark.slow
def test_the_published_probes_are_current():
    for rows in table.probes().values():
        assert rows in table.PAGE.read_text(), "fidelity table"
