"""Warnings of what a run left hanging, though nothing stands in its way."""

from collections.abc import Iterator

from kafkasim.errors import listing
from kafkasim.observe.report import Data
from kafkasim.observe.writability import Writability
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import is_internal

_SETTLED_AFTER = 5 * SECOND


def unfinished(report: Data, writability: Writability, now: int) -> Iterator[str]:
    for roll in report["rolling_restarts"]:
        if roll["until"] is None:
            yield (
                f"the rolling restart that began at {roll['since']:g} s is not over: it has"
                f" restarted {roll['restarted']} of {len(roll['nodes'])}, and is waiting for"
                f" {roll['waiting_for']}"
            )
    if not report["records"]["pending"] and (stuck := list(_stuck(report, writability, now))):
        yield (
            f"no consumer can read the last records of {listing(stuck)}, although every in-sync"
            " replica has them: Kafka raises a high watermark that was held up only with the next"
            " write, or a change of the ISR"
        )


def _stuck(report: Data, writability: Writability, now: int) -> Iterator[str]:
    for name, partition in report["partitions"].items():
        writes, end = writability.partitions[name], partition["log_end_offset"]
        if partition["high_watermark"] == end or is_internal(name):
            continue
        logs = (partition["logs"].get(str(broker), {}) for broker in partition["isr"])
        copied = all(log.get("log_end_offset") == end for log in logs)
        if copied and not writes.reason and now - writes.acked_at >= _SETTLED_AFTER:
            yield name
