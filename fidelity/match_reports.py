"""Holds the reports of one real run against those of one simulated run.

The fields of one subject, such as a partition, a replica's log or a group, must all fit at the same
simulated moment. Subjects may differ in that: a broker's slow start does not delay a producer.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from fidelity.difference import Difference
from fidelity.outcome import Outcome
from fidelity.tolerance import BATCH_HEADER, Tolerance

Report = dict[str, Any]

_HARMS = (
    "lost",
    "duplicated",
    "reordered",
    "redelivered",
    "skipped",
    "failed",
    "failed_commits",
    "errors",
    "missing",
    "aborted",
)
_OFFSETS = (
    "log_start_offset",
    "high_watermark",
    "log_end_offset",
    "last_stable_offset",
    "committed",
)
_COUNTS = (*_HARMS, *_OFFSETS, "sent", "acked", "processed", "copied")
_BY_KEY = ("errors", "committed")
# A client or a group that a later step adds is in no report yet.
_UNBORN: tuple[object, ...] = (None, 0, [], "Empty")


def differing_reports(
    real: Outcome, simulated: Outcome, tolerance: Tolerance, voters: int
) -> Iterator[Difference]:
    for at, report in real.reports.items():
        first, *_, last = tolerance.window(at)
        moments = sorted(moment for moment in simulated.reports if first <= moment <= last)
        spans = sorted(pairwise(moments), key=lambda span: abs(span[1] - at))
        window = [[simulated.reports[moment] for moment in span] for span in spans]
        subjects: dict[str, list[str]] = {}
        for path in report:
            if path != "controller.epoch" or voters == 1:  # The number of split votes is chance.
                subjects.setdefault(path.rpartition(".")[0], []).append(path)
        for paths in subjects.values():
            yield from _nearest(paths, at, report, window, tolerance)


def _nearest(
    paths: list[str], at: float, report: Report, window: list[list[Report]], tolerance: Tolerance
) -> list[Difference]:
    """What differs at the moment that fits best, which may lie between two reports."""
    tried = []
    for around in window:
        found = [each for path in paths for each in _field(path, at, report, around, tolerance)]
        if not found:
            return []
        tried.append(found)
    return min(tried, key=len)


def _field(
    path: str, at: float, report: Report, around: Sequence[Report], tolerance: Tolerance
) -> Iterator[Difference]:
    value, (parent, _, name) = report[path], path.rpartition(".")
    nearby: list[Any] = [near.get(path) for near in around]
    if path == "controller.active":  # Which one wins is chance.
        value, nearby = bool(value), [bool(near) for near in nearby]
    if name in _BY_KEY:
        maps = [near or {} for near in nearby]
        for key in sorted({*value, *(key for near in maps for key in near)}):
            counts = [near.get(key, 0) for near in maps]
            yield from _count(f"{path}.{key}", name, at, value.get(key, 0), counts, tolerance)
    elif name in _COUNTS:
        yield from _count(path, name, at, value, [near or 0 for near in nearby], tolerance)
    elif name == "size_bytes":  # How records fall into batches is a matter of milliseconds.
        held = report[f"{parent}.log_end_offset"] - report.get(f"{parent}.log_start_offset", 0)
        slack = held * BATCH_HEADER + tolerance.records * tolerance.record_bytes
        yield from _within(path, at, value, [near or 0 for near in nearby], slack, slack)
    elif path.endswith(".latency_ms.max"):
        early, late = tolerance.early() * 1000, tolerance.late(at) * 1000
        yield from _within(path, at, value, [near or 0 for near in nearby], early, late)
    elif value not in nearby and not _is_unborn(path, value, around[0]):
        yield Difference(path, at, value, nearby[0])


def _is_unborn(path: str, value: object, simulated: Report) -> bool:
    absent = path.startswith(("consumers.", "groups.")) and path not in simulated
    return absent and (value in _UNBORN or path.endswith(".coordinator"))


def _count(
    path: str, name: str, at: float, value: int, nearby: list[int], tolerance: Tolerance
) -> Iterator[Difference]:
    # Whether a harm was done at all is no matter of degree.
    in_kind = name not in _HARMS or bool(value) in map(bool, nearby)
    slack = tolerance.records if in_kind else 0
    yield from _within(path, at, value, nearby, slack, slack)


def _within(
    path: str, at: float, value: float, nearby: Sequence[float], below: float, above: float
) -> Iterator[Difference]:
    if not min(nearby) - below <= value <= max(nearby) + above:
        yield Difference(path, at, value, nearby[0])
