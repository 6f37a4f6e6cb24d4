"""Reruns a scenario to find the causes and the cures of each of its findings."""

from kafkasim.engine import Engine
from kafkasim.errors import InputError, SimulationError
from kafkasim.lab.causes import Causes
from kafkasim.lab.cures import Load, Search
from kafkasim.lab.draft import Layout
from kafkasim.lab.harm import Harm
from kafkasim.lab.pool import Mapper, Stopped
from kafkasim.lab.reruns import OnProgress, Reruns
from kafkasim.observe.report import Data

MOST_AT_A_TIME = 32  # More workers than this would seldom have a run.


def explain(load: Load, mapper: Mapper, on_progress: OnProgress = lambda *_: None) -> Data:
    """If it stops early, `causes` and `cures` are None where it did not get to them."""
    scenario = load(())
    Engine(scenario).close()  # So that bad input is refused here, with its line.
    layout, reruns = Layout(scenario), Reruns(mapper, on_progress)
    findings: list[Data] = []
    tried: list[Data] = []
    stopped = None
    try:
        (base,) = reruns.of([layout.data])
        if base.internal_error:
            raise SimulationError(base.internal_error)
        if base.refusal:
            raise InputError(base.refusal)  # Its logs outgrew their limit, as they do in `run`.
        harms = [Harm(finding, base) for finding in base.report["findings"]]
        findings = [harm.finding | {"causes": None, "cures": None} for harm in harms]
        causes = Causes(scenario, base, reruns)
        for place, (harm, finding) in enumerate(zip(harms, findings, strict=True)):
            finding["causes"] = causes.of(harm)
            search = Search(harm, finding["causes"], layout, load, reruns)
            finding["cures"] = search.cures()
            tried += [{"finding": place} | attempt for attempt in search.rejected()]
    except Stopped as reason:
        stopped = str(reason)
    return {
        "scenario": scenario.name,
        "seed": scenario.seed,
        "runs": len(reruns),
        "stopped": stopped,
        "findings": findings,
        "tried": tried,
        "violations": reruns.bugs(),
    }
