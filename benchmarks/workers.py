"""The same search with one local worker and with two."""

from collections.abc import Iterator

from benchmarks.figures import Failed, Figure, medians, rounded, timed_module
from kafkasim.lab.local import cores

TRIALS = 40
# It only has to lose nothing, one fault at a time, so there is no failure to shrink.
OPTIONS = (f"--runs={TRIALS}", "--set=expect=null", "--overlap=1", "--json")
SEARCH = ("kafkasim", "explore", "leader-crash", *OPTIONS)


def _with_one_and_two() -> tuple[float, float]:
    (one, alone), (two, shared) = (timed_module(*SEARCH, f"--jobs={jobs}") for jobs in (1, 2))
    if alone != shared:
        raise Failed("two workers gave another result than one")
    return one, two


def figures(runs: int) -> Iterator[Figure]:
    work = "workers: two against one"
    if cores() < 2:
        yield Figure(work, None, beside="there is only one core")
        return
    one, two = medians(_with_one_and_two() for _ in range(runs))
    beside = f"{TRIALS} fault schedules in {rounded(two)} s; one worker: {rounded(one)} s"
    yield Figure(work, one / two, "x", beside, at_least=1.7)
