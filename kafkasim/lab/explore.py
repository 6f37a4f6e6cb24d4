"""Hunts for the failure that a configuration allows."""

from collections import Counter
from collections.abc import Callable
from random import Random

from kafkasim.engine import Engine
from kafkasim.errors import listing
from kafkasim.findings.catalog import KINDS
from kafkasim.lab.fault_run import Trial, Verdict, calm_version, judge
from kafkasim.lab.pool import Mapper, Stopped
from kafkasim.lab.shrink import shrink
from kafkasim.lab.storm import Storm
from kafkasim.observe.report import Data
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.scenario import Scenario
from kafkasim_protocol.settings.values import LONG_MAX

NOTHING_WRITTEN = "the scenario writes no record, so none can be lost; add a producer or an expect"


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
    trials = (draw_trial(scenario, base, storm, number) for number in range(runs))
    harm = Counter(dict.fromkeys(KINDS, 0))
    finished = failures = violations = 0
    worst: tuple[tuple[bool, int], Verdict] | None = None
    example = stopped = calm = None
    # Under faults a send may rightly fail, since the producer is told. With none, it must not.
    expect = base["expect"] | ({} if scenario.expect else {"records.failed": 0})
    no_faults = Trial(base | {"expect": expect}, scenario.seed, [])
    try:
        ((_, calm),) = mapper(judge, [no_faults])
        if not (scenario.expect or calm.symptoms or calm.records["sent"]):
            raise Stopped(NOTHING_WRITTEN)
        for number, verdict in mapper(judge, trials):
            harm.update({finding["kind"] for finding in verdict.findings})
            finished += 1
            failures += bool(verdict.failed)
            violations += bool(verdict.violations)
            rank = not verdict.violations, number  # Whatever the order in which runs finish.
            if verdict.symptoms and (worst is None or rank < worst[0]):
                worst = rank, verdict
            on_run()
    except Stopped as reason:
        stopped = str(reason)
    if calm and calm.symptoms and (calm.violations or not worst):
        example = _example(no_faults, calm, 0)
    elif worst:
        (_, number), verdict = worst
        trial = draw_trial(scenario, base, storm, number)
        drawn = len(trial.faults)
        if not stopped:
            try:
                trial, verdict = shrink(trial, verdict, mapper)
            except Stopped as reason:
                stopped = str(reason)
        example = _example(trial, verdict, drawn)
    return {
        "scenario": scenario.name,
        "seed": scenario.seed,
        "warnings": list(dict.fromkeys(scenario.warnings)),
        "baseline": calm and _baseline(calm),
        "runs": finished,
        "stopped": stopped,
        "failures": failures,
        "violations": violations,
        "harm": dict(harm),
        "example": example,
    }


def _baseline(verdict: Verdict) -> Data:
    return {
        "passed": not verdict.symptoms,
        "records": verdict.records,
        "failed": verdict.failed,
        "findings": verdict.findings,
        "violations": verdict.violations,
    }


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
