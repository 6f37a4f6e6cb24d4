"""What ten times the duration, the records, the partitions or the clients costs."""

from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.figures import Figure, apart, medians, rounded
from benchmarks.measure import Measured, measure

TIME, MEMORY = 12, 1.2  # The most that ten times the work may cost.


def scenario(seconds: int, rate: int, partitions: int = 6, clients: int = 1) -> dict[str, Any]:
    """`clients` producers send at that rate each, and as many consumers are one group."""
    retention = {"segment.bytes": 16384, "retention.bytes": 32768}
    return {
        "duration": seconds,
        "cluster": {
            "brokers": 3,
            "config": {"min.insync.replicas": 2, "log.retention.check.interval.ms": 5000},
        },
        "topics": {"t": {"partitions": partitions, "replication_factor": 3, "config": retention}},
        "producers": {"app": {"topics": ["t"], "rate": rate, "keys": 10_000, "instances": clients}},
        "consumers": {
            "worker": {
                "topics": ["t"],
                "instances": clients,
                "config": {"auto.offset.reset": "earliest"},
            }
        },
        "expect": {
            "records.acked": {"min": (seconds - 1) * rate * clients},
            "records.lost": 0,
            "groups.worker.processed": {"min": (seconds - 5) * rate * clients},
        },
    }


# Each makes its scenario at a scale of 1 or 10.
DIMENSIONS: dict[str, Callable[[int], dict[str, Any]]] = {
    "duration": lambda scale: scenario(40 * scale, 100),
    "records": lambda scale: scenario(60, 15 * scale),
    "partitions": lambda scale: scenario(60, 20, partitions=1000 * scale),
    "clients": lambda scale: scenario(30, 1, partitions=60, clients=50 * scale),
}


def figures(runs: int) -> Iterator[Figure]:
    for name, at_scale in DIMENSIONS.items():
        pairs = [[apart(measure, at_scale(scale)) for scale in (1, 10)] for _ in range(runs)]
        small, large = (Measured(*medians(side)) for side in zip(*pairs, strict=True))
        work = f"growth: ten times the {name}"
        by_cpu = f"{rounded(large.cpu / small.cpu)}x by CPU time"
        beside = f"{rounded(small.wall)} s, then {rounded(large.wall)} s; {by_cpu}"
        yield Figure(f"{work}, time", large.wall / small.wall, "x", beside, at_most=TIME)
        if name == "duration":
            beside = f"{rounded(small.megabytes)} MB, then {rounded(large.megabytes)} MB"
            ratio = large.megabytes / small.megabytes
            yield Figure(f"{work}, memory", ratio, "x", beside, at_most=MEMORY)
