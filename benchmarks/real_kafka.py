"""One scenario as a whole process, simulated and on real Kafka."""

import os
from collections.abc import Iterator

from benchmarks.figures import Figure, medians, rounded, timed_module
from fidelity import HarnessError
from fidelity.cases import CASES
from fidelity.player import prepare
from fidelity.release import Release
from fidelity.sandbox import sandboxed

SCENARIO = "leader-crash"


def figures(runs: int) -> Iterator[Figure]:
    work, case = f"{SCENARIO}: against real Kafka", CASES[SCENARIO]
    try:
        sandboxed(os.getpid)  # Needs Java, and the right to make namespaces.
        prepare(Release(case.kafka))  # Installing is not timed.
    except HarnessError as error:
        yield Figure(work, None, beside=" ".join(str(error).split()))
        return
    commands = (("kafkasim", "run", SCENARIO), ("fidelity", "play", SCENARIO))
    ours, real = medians([timed_module(*command)[0] for command in commands] for _ in range(runs))
    beside = f"{rounded(ours)} s; Kafka {case.kafka}: {rounded(real)} s"
    yield Figure(work, real / ours, "x", beside, at_least=30)
