"""Tells the checker what a real consumer has read. The wire does not show what it did with it."""

from collections.abc import Iterable, Sequence

from kafkasim.observe.ledger import Ledger
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.kernel.time import NEVER
from kafkasim_protocol.records.batch import Batch


class Reads:
    def __init__(self, name: str, ledger: Ledger) -> None:
        self._name = name
        self._ledger = ledger
        self._received: dict[str, RecordSet] = {}

    def assigned(self, group: str, partitions: Iterable[str]) -> None:
        """From now on these count towards the group's lag."""
        self._ledger.processed[self._name] += 0
        for partition in partitions:
            if partition in self._ledger.partitions:
                self._ledger.reading(group, partition)

    def fetched(self, partition: str, offset: int, batches: Sequence[Batch]) -> None:
        history = self._ledger.partitions[partition].history
        received = self._received.setdefault(partition, RecordSet())
        received.include(history.records_between(offset, batches[-1].end_offset))
        # The first batch may begin before the offset asked for.
        count = sum(min(batch.records, batch.end_offset - offset) for batch in batches)
        self._ledger.processed[self._name] += count

    def commits(self, group: str, partition: str, offset: int) -> None:
        """What it fetched and now commits past is processed. The rest has been skipped."""
        if received := self._received.get(partition):
            reading = self._ledger.reading(group, partition)
            ahead = self._ledger.partitions[partition].history.records_between(offset, NEVER)
            done = received.minus(ahead).minus(reading.processed)
            reading.processed.include(done)
            self._ledger.group(group).processed += done.size
