"""Takes faults out of a failing run, for as long as it goes on failing."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, combinations, tee

from kafkasim.lab.fault_run import Trial, Verdict, judge
from kafkasim.lab.pool import Mapper

_EXHAUSTIVE = 3  # Every subset up to this size is tried. Larger ones are too many.


def shrink(trial: Trial, verdict: Verdict, mapper: Mapper) -> tuple[Trial, Verdict]:
    """Fails in the same way, and would not with any one fault less."""

    def first_that_fails(sizes: Iterable[int]) -> tuple[Trial, Verdict] | None:
        # All sizes in one stream, so that no worker waits for the last run of a size.
        subsets = chain.from_iterable(combinations(trial.faults, size) for size in sizes)
        smaller, tasks = tee(replace(trial, faults=list(kept)) for kept in subsets)
        results = zip(smaller, _in_order(mapper(judge, tasks)), strict=True)
        return next((found for found in results if found[1].symptoms & verdict.symptoms), None)

    if found := first_that_fails(range(min(_EXHAUSTIVE + 1, len(trial.faults)))):
        return found
    while (size := len(trial.faults) - 1) > _EXHAUSTIVE and (found := first_that_fails([size])):
        trial, verdict = found
    return trial, verdict


def _in_order(results: Iterable[tuple[int, Verdict]]) -> Iterator[Verdict]:
    early, due = {}, 0
    for place, verdict in results:
        early[place] = verdict
        while due in early:
            yield early.pop(due)
            due += 1
