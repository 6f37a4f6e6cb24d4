"""The judge: a real run agrees if one simulated run, of one seed, matches it as a whole."""

from collections.abc import Iterator, Sequence
from itertools import islice, tee
from typing import NamedTuple

from fidelity.cases import Case
from fidelity.difference import Difference
from fidelity.match_changes import differing_changes
from fidelity.match_reports import differing_reports
from fidelity.outcome import Outcome
from fidelity.simulated import simulate, starting_at
from fidelity.tolerance import Tolerance
from kafkasim_actors.seams import Seams

SEEDS = 20


class Match(NamedTuple):
    simulated: Outcome
    differences: list[Difference]


class Comparison:
    """`seams` plants a bug in the simulator."""

    def __init__(
        self, case: Case, real: Sequence[Outcome], seeds: int = SEEDS, seams: Seams | None = None
    ) -> None:
        self._case = case
        self._real = real
        self._tolerance = tolerance = Tolerance.of(case)
        moments = {moment for run in real for at in run.reports for moment in tolerance.window(at)}
        self._moments, self._seeds, self._seams = {0, *moments}, seeds, seams
        self._simulated: dict[object, Iterator[Outcome]] = {}

    def matches(self) -> list[Match]:
        return [self.nearest(run) for run in self._real]

    def differences(self) -> list[Difference]:
        return [difference for match in self.matches() for difference in match.differences]

    def nearest(self, run: Outcome) -> Match:
        """The first seed that matches, or else the one that leaves least unexplained."""
        found = []
        for simulated in self._candidates(run):
            found.append(Match(simulated, list(self._between(run, simulated))))
            if not found[-1].differences:
                break
        return min(found, key=self._distance)

    def _distance(self, match: Match) -> tuple[int, int]:
        unexplained = sum(not each.cause(self._case) for each in match.differences)
        return unexplained, len(match.differences)

    def _candidates(self, run: Outcome) -> Iterator[Outcome]:
        """Each is played once, when first needed. Twenty seeds cannot cover the phases of several
        brokers' timers, so in a case that turns on those, the real run's are used."""
        started = run.started if self._case.timer else ()
        if started not in self._simulated:
            seams = starting_at(dict(started), self._seams)
            runs = simulate(self._case.loaded, self._moments, seams)
            self._simulated[started] = islice(runs, self._seeds)
        self._simulated[started], again = tee(self._simulated[started])
        return again

    def _between(self, real: Outcome, simulated: Outcome) -> Iterator[Difference]:
        if real.refused != simulated.refused:
            yield Difference("refused", 0, real.refused, simulated.refused)
        elif not real.refused:
            case, tolerance = self._case, self._tolerance
            yield from differing_changes(real, simulated, tolerance, case.end)
            yield from differing_reports(real, simulated, tolerance, case.loaded.cluster.voters)
