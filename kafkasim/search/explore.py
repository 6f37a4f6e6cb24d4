"""Hunts for the failure that a configuration allows, and shrinks it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import Any

from kafkasim.checker.findings import KINDS
from kafkasim.engine import Engine
from kafkasim.errors import listing
from kafkasim.scenario import Scenario, format_duration, load_scenario
from kafkasim.search.pool import Mapper
from kafkasim.search.storm import Storm
from kafkasim.search.trial import Trial, Verdict, calm_version, judge
from kafkasim_protocol.settings.values import LONG_MAX

Data = dict[str, Any]


def draw_trial(scenario: Scenario, base: Data, storm: Storm, number: int) -> Trial:
    faults = storm.draw(scenario, Random(f"{scenario.seed}/storm/{number}"))
    return Trial(base, (scenario.seed + number) % LONG_MAX, faults)


def explore(
    scenario: Scenario,
    runs: int,
    storm: Storm,
    mapper: Mapper,
    on_run: Callable[[], None] = lambda: None,
) -> Data:
    Engine(scenario).close()  # So that bad input is refused once, here, with its line.
    base = calm_version(scenario)
    trials = [draw_trial(scenario, base, storm, number) for number in range(runs)]
    harm = Counter(dict.fromkeys(KINDS, 0))
    failures = violations = 0
    worst: tuple[Trial, Verdict] | None = None
    for trial, verdict in zip(trials, mapper(judge, trials), strict=True):
        harm.update(dict.fromkeys((finding["kind"] for finding in verdict.findings), 1))
        failures += bool(verdict.failed)
        violations += bool(verdict.violations)
        if (verdict.failed and worst is None) or (verdict.violations and violations == 1):
            worst = trial, verdict
        on_run()
    return {
        "scenario": scenario.name,
        "seed": scenario.seed,
        "runs": runs,
        "failures": failures,
        "violations": violations,
        "harm": dict(harm),
        "example": _example(*shrink(*worst, mapper), len(worst[0].faults)) if worst else None,
    }


def shrink(trial: Trial, verdict: Verdict, mapper: Mapper) -> tuple[Trial, Verdict]:
    """The fewest faults that still fail in the same way."""

    def first_that_fails(size: int) -> tuple[Trial, Verdict] | None:
        smaller = [replace(trial, faults=list(kept)) for kept in combinations(trial.faults, size)]
        results = zip(smaller, mapper(judge, smaller), strict=True)
        return next((found for found in results if found[1].symptoms & verdict.symptoms), None)

    for size in range(min(4, len(trial.faults))):
        if found := first_that_fails(size):
            return found
    # Larger subsets are too many to try, so from here it drops one fault at a time.
    while len(trial.faults) > 4 and (found := first_that_fails(len(trial.faults) - 1)):
        trial, verdict = found
    return trial, verdict


def _example(trial: Trial, verdict: Verdict, drawn: int) -> Data:
    data = trial.scenario()
    data["duration"] = format_duration(verdict.duration)
    data["description"] = (
        f"Found by exploring {data['name']}. Fails on {listing(sorted(verdict.symptoms))}."
    )
    return {
        "seed": trial.seed,
        "faults_drawn": drawn,
        "faults": trial.faults,
        "failed": verdict.failed,
        "findings": verdict.findings,
        "violations": verdict.violations,
        "scenario": load_scenario(data).to_data(),
    }
