"""The figures by which one run is judged against another."""

from collections.abc import Callable

from kafkasim.observe.report import Data
from kafkasim_protocol.names import is_internal


def outcomes(report: Data) -> dict[str, float]:
    """More is worse in each, except `acked`."""

    # What an internal topic's trouble does to clients shows in their own figures.
    own = {name: state for name, state in report["partitions"].items() if not is_internal(name)}
    report = report | {"partitions": own}

    def worst(section: str, figure: Callable[[Data], float]) -> float:
        return max(map(figure, report[section].values()), default=0)

    records, groups = report["records"], report["groups"].values()
    # Processors that share a group and an output share their figures too.
    tallies = {(p["group"], p["output"]): p for p in report["processors"].values()}.values()
    copies = {"missing": "missing", "duplicated_copies": "duplicated"} if tallies else {}
    return {
        **{name: records[name] for name in ("acked", "lost", "duplicated", "reordered", "failed")},
        **{
            name: sum(group[name] for group in groups) for name in ("redelivered", "skipped", "lag")
        },
        **{name: sum(tally[field] for tally in tallies) for name, field in copies.items()},
        "latency_p99_ms": worst("producers", lambda producer: producer["latency_ms"]["p99"]),
        "latency_max_ms": worst("producers", lambda producer: producer["latency_ms"]["max"]),
        "leaderless_seconds": worst("partitions", lambda state: state["leaderless_seconds"]),
        "unavailable_seconds": worst("partitions", lambda state: state["unavailable_seconds"]),
        "unwritable_seconds": worst("partitions", lambda state: state["unwritable_seconds"]),
        "peak_lag": worst("groups", lambda group: group["peak_lag"]),
        "longest_pause_seconds": worst("groups", lambda group: group["longest_pause_seconds"]),
        "violations": len(report["violations"]),
    }
