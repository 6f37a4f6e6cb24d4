"""Holds each field of each real run against what the simulator's seeds give around that time."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from fidelity.cases import Case
from fidelity.outcome import Outcome
from fidelity.simulated import SEEDS, simulate
from fidelity.tolerance import BATCH_HEADER, Tolerance

_HARMS = (
    "lost",
    "duplicated",
    "reordered",
    "redelivered",
    "skipped",
    "failed",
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


@dataclass(frozen=True)
class Difference:
    path: str
    at: float
    real: object
    simulated: object

    def __str__(self) -> str:
        real, simulated = json.dumps(self.real), json.dumps(self.simulated)
        return f"{self.path} at {self.at:g} s: Kafka {real}, kafkasim {simulated}"

    def cause(self, case: Case) -> str | None:
        place = f"{self.path}@{self.at:g}"
        stated = (why for pattern, why in case.differs.items() if fnmatchcase(place, pattern))
        return next(stated, None)


class Comparison:
    def __init__(self, case: Case, real: Sequence[Outcome], seeds: int = SEEDS) -> None:
        self._real = real
        self._tolerance = tolerance = Tolerance.of(case)
        self._voters = case.loaded.cluster.voters
        moments = {moment for run in real for at in run.reports for moment in tolerance.window(at)}
        self._untried = simulate(case.loaded, moments)
        self.simulated = list(islice(self._untried, seeds))

    def add_seed(self) -> bool:
        """False if all have been tried."""
        more = list(islice(self._untried, 1))
        self.simulated += more
        return bool(more)

    def differences(self) -> list[Difference]:
        return [difference for run in self._real for difference in self.of_run(run)]

    def of_run(self, run: Outcome) -> Iterator[Difference]:
        if run.refused != (refused := self.simulated[0].refused):
            yield Difference("refused", 0, run.refused, refused)
            return
        yield from self._leader_changes(run)
        for at, report in run.reports.items():
            window = self._tolerance.window(at)
            nearby = [seed.reports[moment] for seed in self.simulated for moment in window]
            for path in report:
                yield from self._field(path, at, report, [near.get(path) for near in nearby])

    def _field(
        self, path: str, at: float, report: dict[str, Any], nearby: list[Any]
    ) -> Iterator[Difference]:
        value, (parent, _, name) = report[path], path.rpartition(".")
        tolerance = self._tolerance
        if path == "controller.active":  # Which one wins is chance.
            yield from _among(path, at, bool(value), [bool(near) for near in nearby])
        elif path == "controller.epoch" and self._voters > 1:
            return  # So is the number of split votes.
        elif name in _BY_KEY:
            maps = [near or {} for near in nearby]
            for key in sorted({*value, *(key for near in maps for key in near)}):
                counts = [near.get(key, 0) for near in maps]
                yield from self._count(f"{path}.{key}", name, at, value.get(key, 0), counts)
        elif name in _COUNTS:
            yield from self._count(path, name, at, value, [near or 0 for near in nearby])
        elif name == "size_bytes":  # How records fall into batches is a matter of milliseconds.
            held = report[f"{parent}.log_end_offset"] - report.get(f"{parent}.log_start_offset", 0)
            slack = held * BATCH_HEADER + tolerance.records * tolerance.record_bytes
            yield from _within(path, at, value, [near or 0 for near in nearby], slack, slack)
        elif path.endswith(".latency_ms.max"):
            early, late = tolerance.seconds * 1000, tolerance.lateness(at) * 1000
            yield from _within(path, at, value, [near or 0 for near in nearby], early, late)
        else:
            yield from _among(path, at, value, nearby)

    def _count(
        self, path: str, name: str, at: float, value: int, nearby: list[int]
    ) -> Iterator[Difference]:
        # Whether a harm was done at all is no matter of degree.
        in_kind = name not in _HARMS or bool(value) in map(bool, nearby)
        slack = self._tolerance.records if in_kind else 0
        yield from _within(path, at, value, nearby, slack, slack)

    def _leader_changes(self, run: Outcome) -> Iterator[Difference]:
        names = {name for outcome in (run, *self.simulated) for name in outcome.leader_changes}
        for name in sorted(names):
            path, changes = f"partitions.{name}.leader_changes", run.leader_changes.get(name, [])
            seeds = [seed.leader_changes.get(name, []) for seed in self.simulated]
            alike = [seed for seed in seeds if _leaders(seed) == _leaders(changes)]
            if not alike:
                yield Difference(path, 0, changes, seeds[0])
                continue
            for index, (at, _) in enumerate(changes):
                times = [round(seed[index][0], 1) for seed in alike]
                early, late = self._tolerance.seconds, self._tolerance.lateness(at)
                yield from _within(path, at, at, times, early, late)


def _leaders(changes: Sequence[tuple[float, int | None]]) -> list[int | None]:
    return [leader for _, leader in changes]


def _among(path: str, at: float, value: object, nearby: list[Any]) -> Iterator[Difference]:
    seen = {json.dumps(near): near for near in nearby}
    if value not in seen.values():
        yield Difference(path, at, value, {"one of": list(seen.values())})


def _within(
    path: str, at: float, value: float, nearby: Sequence[float], below: float, above: float
) -> Iterator[Difference]:
    if not min(nearby) - below <= value <= max(nearby) + above:
        yield Difference(path, at, value, {"from": min(nearby), "to": max(nearby)})
