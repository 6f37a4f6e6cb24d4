"""Runs versions of a scenario for `explain`, each only once however many findings ask for it."""

import json
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Generic

from kafkasim.engine import Engine
from kafkasim.errors import InputError, SimulationError
from kafkasim.lab.outcomes import outcomes
from kafkasim.lab.pool import Mapper, Result
from kafkasim.observe.report import Data
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.catalog import ACTIONS
from kafkasim.spec.loader import load_scenario

SAMPLES = 200  # Of each group's progress, evenly over a run.
_DROPPED = ("events", "expectations")

OnProgress = Callable[[int, int], None]  # Takes the runs finished, and those planned so far.


@dataclass
class Run:
    """What `explain` keeps of a run."""

    report: Data = field(default_factory=dict)
    outcomes: dict[str, float] = field(default_factory=dict)
    placement: dict[str, list[int]] = field(default_factory=dict)  # The replicas at time 0.
    # The nodes that each fault struck, in time order. None for one that could not start.
    strikes: list[list[str] | None] = field(default_factory=list)
    restarted: list[str] = field(default_factory=list)  # By rolling restarts, which are no faults.
    failed_steps: int = 0
    # For each group, the different records that it had processed by each sample.
    progress: dict[str, list[int]] = field(default_factory=dict)
    # Either of these means that there is nothing else.
    refusal: str | None = None
    internal_error: str | None = None

    @property
    def finished(self) -> bool:
        return bool(self.report)

    @property
    def bug(self) -> Data | None:
        """Its internal error, or the first guarantee that it broke."""
        if self.internal_error:
            return {"invariant": "internal_error", "at": None, "detail": self.internal_error}
        return next(iter(self.report.get("violations", ())), None)

    def hear(self, event: Data) -> None:
        if event["type"] == "fault_started":
            self.strikes.append(event["nodes"])
        elif event["type"] == "restart_ordered":
            self.restarted.append(event["target"])
        elif event["type"] == "action_failed":
            self.failed_steps += 1
            if issubclass(ACTIONS[event["action"]], Fault):
                self.strikes.append(None)


def play(scenario: str) -> Run:
    """What a worker does with a scenario in JSON."""
    try:
        with closing(Engine(load_scenario(json.loads(scenario)))) as engine:
            return _watch(engine)
    except InputError as error:
        return Run(refusal=str(error))
    except SimulationError as error:
        return Run(internal_error=str(error))


def _watch(engine: Engine) -> Run:
    run = Run()
    run.placement = {name: p["replicas"] for name, p in engine.report()["partitions"].items()}
    for event in engine.journal.after(0):
        run.hear(event)
    engine.journal.listeners.append(run.hear)
    for sample in range(SAMPLES):
        engine.advance_to(engine.scenario.duration * (sample + 1) // SAMPLES)
        for group, account in engine.recorder.ledger.groups.items():
            done = account.processed - account.redelivered
            run.progress.setdefault(group, [0] * SAMPLES)[sample] = done
    report = engine.finish()
    run.report = {name: section for name, section in report.items() if name not in _DROPPED}
    run.outcomes = outcomes(report)
    return run


class Once(Generic[Result]):
    """Has the workers play each text only once, and keeps what came of it."""

    def __init__(
        self, play: Callable[[str], Result], mapper: Mapper, on_progress: OnProgress
    ) -> None:
        self._play = play
        self._mapper = mapper
        self._on_progress = on_progress
        self._results: dict[str, Result] = {}

    def __len__(self) -> int:
        return len(self._results)

    def _results_of(self, texts: list[str]) -> list[Result]:
        """Raises Stopped."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._results]:
            planned = len(self) + len(new)
            for place, result in self._mapper(self._play, new):
                self._results[new[place]] = result
                self._on_progress(len(self), planned)
        return [self._results[text] for text in texts]


class Reruns(Once[Run]):
    def __init__(self, mapper: Mapper, on_progress: OnProgress) -> None:
        super().__init__(play, mapper, on_progress)

    def of(self, scenarios: Iterable[Data]) -> list[Run]:
        """Raises Stopped."""
        return self._results_of([json.dumps(scenario) for scenario in scenarios])

    def bugs(self) -> list[Data]:
        """Each run's first, with the scenario that repeats it."""
        runs = sorted(self._results.items())
        return [run.bug | {"scenario": json.loads(text)} for text, run in runs if run.bug]
