"""Harm that the settings allowed, explained from the evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from kafkasim.findings import availability, consuming, losing, misplacing
from kafkasim.findings.stalls import Stall
from kafkasim.findings.wording import Finding
from kafkasim.observe.recorder import Recorder

KINDS = ("lost", "duplicated", "reordered", "redelivered", "skipped", "leaderless", "stalled")
MOST_OF_A_KIND = 10


def findings(recorder: Recorder, stalls: dict[str, Stall], now: int) -> list[dict[str, Any]]:
    kinds = [
        losing.lost(recorder),
        misplacing.duplicated(recorder),
        misplacing.reordered(recorder),
        consuming.redelivered(recorder),
        consuming.skipped(recorder),
        availability.leaderless(recorder, now),
        availability.stalled(stalls),
    ]
    return [asdict(finding) for kind in kinds for finding in _largest(kind)]


def _largest(found: Iterable[Finding]) -> Iterator[Finding]:
    """The counts of a kind still add up to its total."""
    ranked = sorted(found, key=lambda finding: -finding.count)
    yield from ranked[:MOST_OF_A_KIND]
    if rest := ranked[MOST_OF_A_KIND:]:
        count = sum(finding.count for finding in rest)
        yield Finding(
            rest[0].kind, count, f"{len(rest):,} smaller cases account for {count:,} more."
        )
