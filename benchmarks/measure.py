"""Times one run of a scenario, and takes the process's peak memory."""

import resource
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import kafkasim
from benchmarks.figures import Failed

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Measured(NamedTuple):
    simulated: float
    wall: float
    cpu: float
    records: float
    megabytes: float


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_UNIT / 1e6


def refuse_if_wrong(report: dict[str, Any]) -> None:
    problems = [found["message"] for found in report["expectations"] if not found["passed"]]
    problems += [f"{found['invariant']}: {found['detail']}" for found in report["violations"]]
    if problems:
        raise Failed("; ".join(problems))


def measure(scenario: Path | dict[str, Any], overrides: Sequence[str] = ()) -> Measured:
    run = kafkasim.run  # Loads the simulator, which is not timed.
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        report = run(scenario, overrides=overrides)
    except (kafkasim.InputError, kafkasim.SimulationError) as error:
        raise Failed(str(error)) from None
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    refuse_if_wrong(report)
    return Measured(report["time"], wall, cpu, report["records"]["acked"], peak_megabytes())
