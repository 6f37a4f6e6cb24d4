"""Every kind of harm, told from the evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

from kafkasim.findings import (
    availability,
    capacity,
    consuming,
    copying,
    dying,
    failing,
    lagging,
    losing,
    misplacing,
    slowing,
    throttling,
)
from kafkasim.findings.wording import Finding
from kafkasim.observe.recorder import Recorder

KINDS = (
    "lost",
    "duplicated",
    "reordered",
    "redelivered",
    "skipped",
    "leaderless",
    "stalled",
    "failed",
    "unwritable",
    "missing",
    "disk_full",
    "throttled",
    "over_quota",
    "slow",
    "died",
    "lagging",
)
MOST_OF_A_KIND = 10


def findings(recorder: Recorder, now: int) -> list[dict[str, Any]]:
    kinds = [
        losing.lost(recorder),
        chain(misplacing.duplicated(recorder), copying.doubled(recorder)),
        misplacing.reordered(recorder),
        consuming.redelivered(recorder),
        consuming.skipped(recorder),
        availability.leaderless(recorder, now),
        consuming.stalled(recorder, now),
        failing.failed(recorder),
        availability.unwritable(recorder, now),
        copying.missing(recorder),
        capacity.disk_full(recorder),
        capacity.throttled(recorder),
        throttling.over_quota(recorder, now),
        slowing.slow(recorder),
        dying.died(recorder),
        lagging.lagging(recorder),
    ]
    return [asdict(finding) for kind in kinds for finding in _largest(kind)]


def _largest(found: Iterable[Finding]) -> Iterator[Finding]:
    """The counts of a kind still add up to its total."""
    ranked = sorted(found, key=lambda finding: (-finding.count, finding.at or 0))
    yield from ranked[:MOST_OF_A_KIND]
    if rest := ranked[MOST_OF_A_KIND:]:
        count = sum(finding.count for finding in rest)
        yield Finding(
            rest[0].kind, count, f"{len(rest):,} smaller cases account for {count:,} more."
        )
