"""Plays the drills on a scenario, and scores them."""

from collections.abc import Sequence
from contextlib import suppress

from kafkasim.engine import Engine
from kafkasim.errors import InputError
from kafkasim.lab.candidates import Candidate
from kafkasim.lab.cures import Load
from kafkasim.lab.drills.cases import WARM_UP, Case, Site
from kafkasim.lab.drills.catalog import FIGURES, KINDS, Drill, is_time
from kafkasim.lab.drills.cures import MOST_RUNS, Search, effort
from kafkasim.lab.drills.ground import Ground, Verdict
from kafkasim.lab.drills.play import Look
from kafkasim.lab.drills.workload import Prepare, Workload, prepare
from kafkasim.lab.pool import Mapper, Stopped
from kafkasim.lab.reruns import OnProgress
from kafkasim.observe.report import Data
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.reading.units import read_duration
from kafkasim_actors.kernel.time import SECOND

OUTAGE = "90s"
_EFFORT_FOR_CURES = 2_500_000  # For all drills together. It is about two minutes of one core.
_FEWEST_RUNS_FOR_CURES = 4  # Until one is found, which the next drills then try first.
_MOST_POINTS = 300


def read_outage(value: object) -> int:
    try:
        outage = read_duration(value, None)
    except ValueError as error:
        raise InputError(f"outage: {error}") from None
    if not SECOND <= outage <= 86_400 * SECOND:
        raise InputError("outage: must be from 1s to 1d")
    return outage


def score(
    load: Load,
    drills: Sequence[Drill],
    outage: int,
    mapper: Mapper,
    on_progress: OnProgress = lambda *_: None,
    full_rate: bool = False,
) -> Data:
    """If it stops early, `passed` and `cures` are None where it did not get to them."""
    scenario = load(())
    # So that a cluster that cannot start is refused here, with its line.
    Engine(scenario.model_copy(update={"timeline": ()})).close()
    work, ground = prepare(scenario, full_rate), Ground(outage, mapper, on_progress)
    calm = Case("no fault", [], WARM_UP + outage, 0)
    plans: dict[str, list[Case] | str] = {}
    cures: dict[str, Data] = {}
    stopped = None
    try:
        site = ground.survey(work)
        work.notes += site.crowded_zones()
        plans = {drill.name: drill.plan(site) for drill in drills}
        cases = [case for plan in plans.values() if not isinstance(plan, str) for case in plan]
        # The longest first, so that no worker is left alone with it at the end.
        cases.sort(key=lambda case: -case.patience)
        ground.play((work, case) for case in [*cases, *([calm] if cases else [])])
        judged = [(drill, _verdicts(drill, plans[drill.name], work, ground)) for drill in drills]
        _find_cures(judged, site, lambda more: prepare(load(more), full_rate), ground, cures)
    except Stopped as reason:
        stopped = str(reason)
    scored = [
        _score(drill, plans.get(drill.name), work, ground) | cures.get(drill.name, {})
        for drill in drills
    ]
    return {
        "scenario": scenario.name,
        "seed": scenario.seed,
        "outage_seconds": outage / SECOND,
        "runs": len(ground),
        "stopped": stopped,
        "notes": [*work.notes, *_doubts(drills, calm, work, ground)],
        "warnings": list(dict.fromkeys(load_scenario(work.data).warnings)),
        "drills": scored,
        "violations": list(ground.bugs()),
    }


def _verdicts(
    drill: Drill, plan: list[Case] | str, work: Workload, ground: Ground
) -> list[Verdict]:
    """Of the cases that have been played, the worst first."""
    known = ((case, ground.known(work, case)) for case in plan if isinstance(case, Case))
    verdicts = (Verdict(case, played, drill.marks) for case, played in known if played)
    return sorted(verdicts, key=lambda verdict: verdict.severity, reverse=True)


def _find_cures(
    judged: list[tuple[Drill, list[Verdict]]],
    site: Site,
    load: Prepare,
    ground: Ground,
    found: dict[str, Data],
) -> None:
    failing = [(d, bad) for d, verdicts in judged if (bad := [v for v in verdicts if v.broken])]
    left = _EFFORT_FOR_CURES
    proven: list[Candidate] = []
    for place, (drill, failures) in enumerate(failing):
        each, before = effort(failures[0].played), len(ground)
        share = left // (len(failing) - place) // each
        allowance = min(max(share, 1 if proven else _FEWEST_RUNS_FOR_CURES), MOST_RUNS)
        search = Search(drill, failures, site, load, ground)
        search.run(allowance, proven)
        found[drill.name] = {"cures": search.cures(allowance), "tried": search.rejected()}
        proven[:0] = [attempt.remedies for attempt in search.best[:1]]
        left -= each * (len(ground) - before)


def _score(drill: Drill, plan: list[Case] | str | None, work: Workload, ground: Ground) -> Data:
    scored: Data = {
        "name": drill.name,
        "description": drill.description,
        "passed": None,
        "applies": not isinstance(plan, str),
        "reason": plan if isinstance(plan, str) else "It was stopped before its end.",
        **dict.fromkeys(FIGURES),
        "marks": dict(drill.marks),
        "worst_case": None,
        "cases": [],
        "findings": [],
        "chart": None,
        "scenario": None,
        "cures": [],
        "tried": [],
    }
    verdicts = _verdicts(drill, plan or [], work, ground)
    if not verdicts or (verdicts[0].passed and len(verdicts) < len(plan or ())):
        return scored
    worst = verdicts[0]
    return scored | {
        "passed": worst.passed,
        "reason": "; ".join(worst.faults()) or None,
        **worst.played.figures,
        "worst_case": worst.case.name,
        "cases": [
            {"name": v.case.name, "alike": v.case.alike, "passed": v.passed, **v.played.figures}
            for v in verdicts
        ],
        "findings": _findings(worst),
        "chart": _chart(worst),
        "scenario": _as_scenario(drill, worst),
        "cures": None if worst.broken else [],
    }


def _findings(verdict: Verdict) -> list[Data]:
    """Those that tell why it failed come first. What a new group skipped beforehand is left out."""
    played = verdict.played
    found = played.run.report.get("findings", ())
    kept = (f for f in found if f["kind"] != "skipped" or played.figures["skipped"])
    telling = {KINDS[figure] for figure in verdict.broken}
    telling |= {"lagging"} if "peak_lag" in verdict.broken else set()
    return sorted(kept, key=lambda finding: finding["kind"] not in telling)


def _chart(verdict: Verdict) -> Data:
    """Where there are too many looks, each point is the worst of several."""
    looks = verdict.played.looks
    width = -(-len(looks) // _MOST_POINTS) or 1
    spans = (looks[at : at + width] for at in range(0, len(looks), width))
    points = [Look(*map(max, zip(*span, strict=True))) for span in spans]
    report = verdict.played.run.report
    faults = [*report.get("faults", ()), *report.get("rolling_restarts", ())]
    return {
        "faults": [[fault["since"], fault["until"] or report["time"]] for fault in faults],
        **{name: [getattr(point, name) for point in points] for name in Look._fields},
    }


def _as_scenario(drill: Drill, verdict: Verdict) -> Data:
    """It expects the marks that were broken, so that `kafkasim run` fails on it too."""
    expect = {}
    for figure in verdict.broken:
        worst = next(iter(verdict.past_mark(figure)))
        section = "partitions" if figure == "unwritable_seconds" else "groups"
        if worst:
            expect[f"{section}.{worst}.{figure}"] = {"max": drill.marks[figure]}
        elif figure in ("lost", "failed", "duplicated"):
            expect[f"records.{figure}"] = {"max": drill.marks[figure]}
    data = verdict.played.scenario
    words = {
        "name": f"{data['name']}-{drill.name}",
        "description": f"{drill.description} The case: {verdict.case.name}.",
    }
    with suppress(InputError):  # A path has a limit on its length, and a group's name has none.
        return load_scenario(data | words | {"expect": expect}).to_data()
    return data | words


def _doubts(drills: Sequence[Drill], calm: Case, work: Workload, ground: Ground) -> list[str]:
    """What a reader must know to trust the verdicts."""
    doubts = []
    marks = [(figure, most) for drill in drills for figure, most in drill.marks.items()]
    if any(is_time(figure) and most * SECOND >= ground.outage for figure, most in marks):
        doubts.append(
            f"A fault lasts {ground.outage / SECOND:g} s, which is within a pass mark, so an"
            " outage that lasts as long as the fault may pass."
        )
    if played := ground.known(work, calm):
        strictest = dict(sorted(marks, key=lambda mark: -mark[1]))
        if faults := Verdict(calm, played, strictest).faults():
            doubts.append(f"The cluster is in trouble with no fault at all: {'; '.join(faults)}.")
    return doubts
