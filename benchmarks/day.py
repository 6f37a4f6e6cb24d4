"""The demo for a simulated day, with a fault of any kind every few minutes."""

import time
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from benchmarks.figures import Figure, rounded
from benchmarks.growth import MEMORY, TIME
from benchmarks.measure import peak_megabytes, refuse_if_wrong
from kafkasim import Simulation
from kafkasim.lab.storm import Storm
from kafkasim.spec.loader import load_scenario

DAY, FAULT_EVERY = 86_400, 180  # Seconds.


class Look(NamedTuple):
    wall: float
    faults: int
    records: int
    megabytes: float


def watch(seconds: int) -> Iterator[Look]:
    """How things stand after each tenth of the time."""
    demo, random, storm = load_scenario("demo"), Random(1), Storm(max_faults=1)
    faults, started = 0, time.perf_counter()
    with Simulation("demo") as simulation:
        for tenth in range(1, 11):
            until = seconds * tenth // 10
            while (due := (faults + 1) * FAULT_EVERY) < until:
                simulation.advance(due - round(simulation.time))
                (fault,) = storm.draw(demo, random)
                simulation.apply(**{name: fault[name] for name in fault if name != "at"})
                faults += 1
            simulation.advance(until - round(simulation.time))
            refuse_if_wrong(report := simulation.report())
            wall = time.perf_counter() - started
            yield Look(wall, faults, report["records"]["acked"], peak_megabytes())


def figures(runs: int) -> Iterator[Figure]:
    """One run is enough: it is long, and its memory hardly varies."""
    first, *_, last = looks = list(watch(DAY))
    sizes = ", ".join(f"{look.megabytes:.0f}" for look in looks)
    beside = f"{last.faults} faults, {last.records:,} records; MB after each tenth: {sizes}"
    ratio = last.megabytes / first.megabytes
    yield Figure("day: against its first tenth, memory", ratio, "x", beside, at_most=MEMORY)
    beside = f"{rounded(first.wall)} s, then {rounded(last.wall)} s"
    ratio = last.wall / first.wall
    yield Figure("day: against its first tenth, time", ratio, "x", beside, at_most=TIME)
