"""Runs one scenario in this process, and prints its measurements as JSON."""

import json
import resource
import sys
import time

import kafkasim
from kafkasim.errors import InputError, SimulationError

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(path: str) -> dict[str, float]:
    """Exits with the reasons if the run is wrong, as its speed then means nothing."""
    wall, cpu = time.perf_counter(), time.process_time()
    report = kafkasim.run(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    problems = [found["message"] for found in report["expectations"] if not found["passed"]]
    problems += [f"{found['invariant']}: {found['detail']}" for found in report["violations"]]
    if problems:
        sys.exit("; ".join(problems))
    return {
        "simulated": report["time"],
        "wall": wall,
        "cpu": cpu,
        "records": report["records"]["acked"],
        "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_UNIT,
    }


if __name__ == "__main__":
    try:
        print(json.dumps(measure(sys.argv[1])))
    except (InputError, SimulationError) as error:
        sys.exit(str(error))
