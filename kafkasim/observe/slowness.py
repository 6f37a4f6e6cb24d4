"""When a partition went on taking a producer's writes, but far more slowly than it used to.

No latency is bad in itself, so each producer is held against its own earlier median.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from kafkasim.observe.ledger import Ledger
from kafkasim.observe.snapshot import ProducerNode
from kafkasim.observe.writability import Writability
from kafkasim_actors.kernel.time import LONG_AGO, MS, NEVER, SECOND

NOTICEABLE: Final = 50 * MS  # Ten times next to nothing is still no harm.
_TIMES_THE_USUAL: Final = 10
# The backlog of a failover is acknowledged in a moment, however long it has waited.
_HARMFUL_AFTER: Final = 10 * SECOND
_FEWEST_RECORDS: Final = 10  # For a median.
_FEWEST_BATCHES: Final = 10  # For a spell to be more than bad luck.
_OVER_AFTER: Final = 5 * SECOND


@dataclass(slots=True)
class Spell:
    """A time in which most of one producer's records to one partition were slow."""

    partition: str
    usual: int
    since: int
    until: int
    batches: int = 0
    records: int = 0
    waited: int = 0  # Summed over those records.
    prompt: int = 0  # The records in between that were not slow.

    @property
    def harmful(self) -> bool:
        return self.until - self.since >= _HARMFUL_AFTER and self.batches >= _FEWEST_BATCHES


@dataclass(slots=True)
class _Habit:
    usual: int = NEVER  # The lowest median so far, since a long spell raises the median itself.
    measured_at: int = LONG_AGO
    linger: int = 0


class Slowness:
    def __init__(self, ledger: Ledger, writability: Writability) -> None:
        self._ledger = ledger
        self._writability = writability
        self._habits: dict[str, _Habit] = {}  # Of those that have met a noticeable latency.
        self._ended: list[tuple[str, Spell]] = []  # The harmful ones, with their producers.
        self.spells: dict[str, dict[str, Spell]] = {}  # Going on, by partition and producer.

    def acked(
        self, producer: str, partition: str, sent_at: Sequence[tuple[int, int]], now: int
    ) -> None:
        """Call it before the ledger has the batch, if that is noticeable or there are spells."""
        spell = self.spells.get(partition, {}).get(producer)
        newest, records = sent_at[-1][0], sum([count for _, count in sent_at])
        habit = self._habit(producer, now)
        if self._is_told_otherwise(producer, partition, newest):
            self._end(producer, partition)
        elif now - newest - habit.linger >= max(NOTICEABLE, _TIMES_THE_USUAL * habit.usual):
            if spell is None:
                spell = Spell(partition, habit.usual, now, now)
                self.spells.setdefault(partition, {})[producer] = spell
            spell.until = now
            spell.batches += 1
            spell.records += records
            spell.waited += sum([(now - when) * count for when, count in sent_at])
        elif spell:
            spell.prompt += records
            if spell.prompt > spell.records or now - spell.until > _OVER_AFTER:
                self._end(producer, partition)

    def look_at(self, producers: Mapping[str, ProducerNode]) -> None:
        """A batch that is slow to fill waits for linger.ms, which its producer has asked for."""
        for name, habit in self._habits.items():
            if name in producers:
                habit.linger = producers[name].setup.settings.linger_ms * MS

    def harmful(self) -> Iterator[tuple[str, Spell]]:
        yield from self._ended
        for spells in self.spells.values():
            yield from ((producer, spell) for producer, spell in spells.items() if spell.harmful)

    def _habit(self, producer: str, now: int) -> _Habit:
        if producer not in self._habits:
            self._habits[producer] = _Habit()
        habit, account = self._habits[producer], self._ledger.producers[producer]
        if now - habit.measured_at >= SECOND and account.acked >= _FEWEST_RECORDS:
            habit.usual, habit.measured_at = min(habit.usual, account.latencies.quantile(0.5)), now
        return habit

    def _is_told_otherwise(self, producer: str, partition: str, since: int) -> bool:
        """A wait for an outage to end, or for a quota, has findings of its own."""
        writes = self._writability.partitions[partition]
        if writes.reason or (writes.latest and writes.latest.end >= since):
            return True
        return self._writability.throttled_until.get(producer, LONG_AGO) >= since

    def _end(self, producer: str, partition: str) -> None:
        if spell := self.spells.get(partition, {}).pop(producer, None):
            if not self.spells[partition]:
                del self.spells[partition]
            if spell.harmful:
                self._ended.append((producer, spell))
