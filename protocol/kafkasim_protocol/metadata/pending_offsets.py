"""Offsets that wait for their transaction's marker (OffsetMetadataManager's pending offsets)."""

from collections.abc import Iterable, Iterator

from kafkasim_protocol.metadata.records import (
    OffsetCommitRecord,
    PendingOffset,
    PendingOffsetsRecord,
    RemoveOffsetsRecord,
    TransactionEndRecord,
)

# The generation of the commits that a marker brings about. It is never stale, since they were
# fenced when they were written.
BY_A_MARKER = 2**31 - 1


class PendingOffsets:
    """Of two commits for a partition the one written later wins, whichever is decided first.

    Compaction keeps the later one, so any other rule would change an offset at the next load.
    """

    def __init__(self) -> None:
        self.groups: dict[str, list[PendingOffset]] = {}  # Each in the order of writing.

    def partitions(self, group: str) -> dict[str, None]:
        return {offset.committed.partition: None for offset in self.groups.get(group, ())}

    def apply(self, record: object) -> list[OffsetCommitRecord]:
        """Returns the commits that this record brings about."""
        if isinstance(record, PendingOffsetsRecord):
            new = {(o.producer_id, o.committed.partition) for o in record.offsets}
            old = self.groups.get(record.group, ())
            kept = [o for o in old if (o.producer_id, o.committed.partition) not in new]
            self._set(record.group, [*kept, *record.offsets])
        elif not self.groups:
            return []
        elif isinstance(record, OffsetCommitRecord):
            self._drop(record.group, (offset.partition for offset in record.offsets))
        elif isinstance(record, RemoveOffsetsRecord):
            self._drop(record.group, record.partitions)
        elif isinstance(record, TransactionEndRecord):
            commits = self.committed_by(record)
            for group in list(self.groups):
                self._set(group, self._divide(group, record)[0])
            return commits
        return []

    def committed_by(self, marker: TransactionEndRecord) -> list[OffsetCommitRecord]:
        return [
            OffsetCommitRecord(group, (offset.committed,), offset.timestamp, BY_A_MARKER)
            for group in self.groups
            for offset in self._divide(group, marker)[1]
        ]

    def snapshot(self) -> Iterator[PendingOffsetsRecord]:
        for group, offsets in self.groups.items():
            yield PendingOffsetsRecord(group, tuple(offsets))

    def _divide(
        self, group: str, marker: TransactionEndRecord
    ) -> tuple[list[PendingOffset], list[PendingOffset]]:
        """Those that go on waiting, and those that now count."""
        kept: list[PendingOffset] = []
        won: dict[str, PendingOffset] = {}
        for offset in reversed(self.groups[group]):
            if offset.committed.partition in won:
                continue
            if offset.producer_id != marker.producer_id:
                kept.append(offset)
            elif marker.commit:
                won[offset.committed.partition] = offset
        return kept[::-1], list(reversed(won.values()))

    def _drop(self, group: str, partitions: Iterable[str]) -> None:
        gone, old = set(partitions), self.groups.get(group, ())
        self._set(group, [offset for offset in old if offset.committed.partition not in gone])

    def _set(self, group: str, offsets: list[PendingOffset]) -> None:
        if offsets:
            self.groups[group] = offsets
        else:
            self.groups.pop(group, None)
