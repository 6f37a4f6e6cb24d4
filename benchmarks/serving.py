"""The rows for what `service` measures."""

from collections.abc import Callable, Iterator
from statistics import median

from benchmarks import service
from benchmarks.figures import Failed, Figure, medians, rounded
from benchmarks.growth import MEMORY

ANSWER_MS = 25


def figures(runs: int) -> Iterator[Figure]:
    try:
        yield from _figures(runs)
    except RuntimeError as error:
        raise Failed(str(error)) from None


def _figures(runs: int) -> Iterator[Figure]:
    def middle(measure: Callable[[], float]) -> float:
        return median(measure() for _ in range(runs))

    service.help_seconds()  # Compiles the bytecode, which an installed package comes with.
    yield Figure("service: `kafkasim --help`", middle(service.help_seconds), " s", at_most=0.3)
    yield Figure("service: until healthy", middle(service.healthy_seconds), " s", at_most=1.5)
    p99 = middle(service.saturated_p99_ms)
    yield Figure("service: p99 while saturated", p99, " ms", at_most=ANSWER_MS)

    wide = service.Watched(*medians(service.wide_watched() for _ in range(runs)))
    beside = (
        f"slowest {rounded(wide.others_max_ms)} ms; a scrape takes"
        f" {rounded(wide.scrape_seconds)} s, the state {rounded(wide.state_seconds)} s"
    )
    yield Figure("service: p99 while wide is read", wide.others_p99_ms, " ms", beside)
    p99, slowest = medians(service.replacing_ms() for _ in range(runs))
    yield Figure("service: p99 while wide boots", p99, " ms", f"slowest {rounded(slowest)} ms")

    short, long = (size / 1e6 for size in service.memory_growth())  # Once: it hardly varies.
    work = "service: ten times the duration, memory"
    beside = f"{rounded(short)} MB, then {rounded(long)} MB"
    yield Figure(work, long / short, "x", beside, at_most=MEMORY)
