"""Whose writes took far longer than they used to, and what was going on."""

from collections.abc import Iterator

from kafkasim.errors import listing
from kafkasim.findings.wording import Finding, explanation, records, seconds, told, were
from kafkasim.observe.recorder import Recorder
from kafkasim.observe.slowness import Spell
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_protocol.names import split_partition


def slow(recorder: Recorder) -> Iterator[Finding]:
    """A producer's spells make one finding, which tells of the largest."""
    together: dict[str, list[Spell]] = {}
    for producer, spell in recorder.slowness.harmful():
        together.setdefault(producer, []).append(spell)
    for producer, spells in together.items():
        worst = max(spells, key=lambda spell: spell.records)
        count = sum(spell.records for spell in spells)
        names = sorted({spell.partition for spell in spells}, key=split_partition)
        harm = (
            f"{records(count)} of {producer} {were(count)} slow to be acknowledged by"
            f" {listing(names)}"
        )
        times = (worst.since, worst.until)
        causes = recorder.evidence.causes_around(worst.partition, producer, times=times)
        figures = (
            f"from {seconds(worst.since)} to {seconds(worst.until)}, most writes to"
            f" {worst.partition} took about {_latency(worst.waited // worst.records)}, where the"
            f" producer's median had been {_latency(worst.usual)}"
        )
        yield Finding(
            "slow",
            count,
            explanation(harm, [*told(causes), figures]),
            partition=names[0] if len(names) == 1 else None,
            producer=producer,
            at=worst.since / SECOND,
        )


def _latency(time: int) -> str:
    if time >= SECOND:
        return seconds(time)
    return f"{time / MS:.{0 if time >= 10 * MS else 1}f} ms"
