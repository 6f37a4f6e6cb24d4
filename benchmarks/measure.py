"""Runs one scenario, with any overrides, in this process, and prints its measurements as JSON."""

import json
import resource
import sys
import time
from typing import Any

from kafkasim import InputError, SimulationError, run

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_UNIT


def refuse_if_wrong(report: dict[str, Any]) -> None:
    """Exits with the reasons, as the speed of a wrong run means nothing."""
    problems = [found["message"] for found in report["expectations"] if not found["passed"]]
    problems += [f"{found['invariant']}: {found['detail']}" for found in report["violations"]]
    if problems:
        sys.exit("; ".join(problems))


def measure(scenario: str, overrides: list[str]) -> dict[str, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    report = run(scenario, overrides=overrides)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    refuse_if_wrong(report)
    return {
        "simulated": report["time"],
        "wall": wall,
        "cpu": cpu,
        "records": report["records"]["acked"],
        "messages": report["bus_messages"],
        "memory": peak_memory(),
    }


if __name__ == "__main__":
    try:
        print(json.dumps(measure(sys.argv[1], sys.argv[2:])))
    except (InputError, SimulationError) as error:
        sys.exit(str(error))
