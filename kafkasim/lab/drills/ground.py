"""Runs a drill's cases on the workers, each only once, and holds them to its marks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kafkasim.errors import InputError, SimulationError
from kafkasim.lab.drills.cases import WARM_UP, Case, Site
from kafkasim.lab.drills.catalog import FIGURES, Marks, amount
from kafkasim.lab.drills.play import Played, play, task
from kafkasim.lab.drills.workload import Workload
from kafkasim.lab.pool import Mapper
from kafkasim.lab.reruns import Once, OnProgress
from kafkasim.observe.report import Data

SURVEY = Case("no fault", [], WARM_UP, 0)  # Only to see where the replicas and the controller are.


class Ground(Once[Played]):
    """Its methods raise Stopped."""

    def __init__(self, outage: int, mapper: Mapper, on_progress: OnProgress) -> None:
        super().__init__(play, mapper, on_progress)
        self.outage = outage

    def play(self, cases: Iterable[tuple[Workload, Case]]) -> list[Played]:
        return self._results_of([task(work.data, case) for work, case in cases])

    def known(self, work: Workload, case: Case) -> Played | None:
        return self._results.get(task(work.data, case))

    def survey(self, work: Workload) -> Site:
        """Raises InputError if the cluster does not start."""
        (played,) = self.play([(work, SURVEY)])
        if played.run.internal_error:
            raise SimulationError(played.run.internal_error)
        if played.run.refusal:
            raise InputError(played.run.refusal)
        return Site(work, self.outage, played.placed, played.controller)

    def bugs(self) -> Iterator[Data]:
        """Each run's first, with the scenario that repeats it."""
        for _, played in sorted(self._results.items()):
            if bug := played.run.bug:
                yield bug | {"scenario": played.scenario}


@dataclass(frozen=True)
class Verdict:
    case: Case
    played: Played
    marks: Marks

    @property
    def broken(self) -> list[str]:
        """The figures that are past their marks."""
        figures = self.played.figures
        return [name for name, most in self.marks.items() if figures.get(name, 0) > most]

    @property
    def passed(self) -> bool:
        return self.played.run.finished and not (self.broken or self.played.mishaps)

    @property
    def severity(self) -> tuple[float, ...]:
        figures = self.played.figures
        order = ("lost", "failed", "skipped", "unwritable_seconds", "longest_pause_seconds")
        past = [figures[name] if name in self.broken else 0 for name in order]
        return (not self.passed, *past[:3], len(self.broken), *(figures.get(n, 0) for n in order))

    def past_mark(self, figure: str) -> dict[str, float]:
        """By how much, for each partition or group that is, the worst first."""
        if figure not in self.broken:
            return {}
        parts = self.played.parts.get(figure, {"": self.played.figures[figure]})
        ranked = sorted(parts.items(), key=lambda part: -part[1])
        return {
            name: value - self.marks[figure] for name, value in ranked if value > self.marks[figure]
        }

    def faults(self) -> list[str]:
        """Why it did not pass."""
        run, said = self.played.run, []
        for figure in self.broken:
            worst, *others = self.past_mark(figure)
            where = f" for {'' if figure == 'unwritable_seconds' else 'group '}{worst}"
            where += f" and {len(others):,} more" if others else ""
            said.append(
                f"{FIGURES[figure]}: {amount(figure, self.played.figures[figure])}"
                f" (the mark is {amount(figure, self.marks[figure])}){where if worst else ''}"
            )
        return [*said, *self.played.mishaps, *filter(None, [run.refusal, run.internal_error])]
