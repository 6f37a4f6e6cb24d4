"""The demo for a long time, with a fault of any kind every few minutes."""

import json
import sys
from collections.abc import Iterator
from random import Random

from benchmarks.measure import peak_memory, refuse_if_wrong
from kafkasim import Simulation
from kafkasim.scenario import load_scenario
from kafkasim.search.storm import Storm

FAULT_EVERY = 180  # Seconds.
LOOKS = 10


def watch(seconds: int) -> Iterator[dict[str, float]]:
    """How things stand after each tenth of the time."""
    demo, random, storm = load_scenario("demo"), Random(1), Storm(max_faults=1)
    faults = 0
    with Simulation("demo") as simulation:
        for look in range(1, LOOKS + 1):
            until = seconds * look // LOOKS
            while (due := (faults + 1) * FAULT_EVERY) < until:
                simulation.advance(due - round(simulation.time))
                (fault,) = storm.draw(demo, random)
                simulation.apply(**{name: fault[name] for name in fault if name != "at"})
                faults += 1
            simulation.advance(until - round(simulation.time))
            refuse_if_wrong(report := simulation.report())
            records = report["records"]["acked"]
            yield {"time": until, "faults": faults, "records": records, "memory": peak_memory()}


if __name__ == "__main__":
    for figures in watch(int(sys.argv[1])):
        print(json.dumps(figures), flush=True)
