"""Keeps the picture of the groups in step with what `__consumer_offsets` has committed."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from kafkasim.observe.events import CommitsLost
from kafkasim.observe.ledger import PartitionLedger
from kafkasim_actors.observer import LogView
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.offsets_topic import records_in
from kafkasim_protocol.metadata.pending_offsets import PendingOffsets
from kafkasim_protocol.metadata.records import (
    CoordinatorRecord,
    OffsetCommitRecord,
    PendingOffsetsRecord,
    TransactionEndRecord,
)
from kafkasim_protocol.names import OFFSETS_TOPIC, topic_of


@dataclass
class _Followed:
    applied_until: int = 0
    groups: dict[str, None] = field(default_factory=dict)  # Those with records in it.
    pending: PendingOffsets = field(default_factory=PendingOffsets)


class OffsetsTopic:
    """`commit` takes in a record that is news, and applies it to `image`.

    Where the controller coordinates groups, a topic of that name is like any other.
    """

    def __init__(
        self,
        in_use: bool,
        image: ClusterImage,
        consumer_groups: Collection[str],
        commit: Callable[[CoordinatorRecord], None],
    ) -> None:
        self.in_use = in_use
        self._image = image
        self._consumer_groups = consumer_groups
        self._commit = commit
        self.partitions: dict[str, _Followed] = {}
        self._from_outside: set[OffsetCommitRecord] = set()
        self._homes: dict[str, list[str]] = {}
        self._homes_as_of = (0, 0)

    def partition_exists(self, name: str) -> None:
        if self.in_use and topic_of(name) == OFFSETS_TOPIC:
            self.partitions[name] = _Followed()

    def groups_of(self, name: str) -> list[str]:
        """Those that have records in a partition, or consumers that will ask for it."""
        if name not in self.partitions:
            return []
        metadata = self._image.metadata
        topic = metadata.topics.get(OFFSETS_TOPIC)
        if (now := (len(self._consumer_groups), topic.partitions if topic else 0)) != (
            self._homes_as_of
        ):
            self._homes, self._homes_as_of = {}, now
            for group in self._consumer_groups:
                self._homes.setdefault(metadata.offsets_partition_of(group), []).append(group)
        return sorted({*self._homes.get(name, ()), *self.partitions[name].groups})

    def is_idle(self, name: str) -> bool:
        """Most of its partitions hold no group, and what befalls them harms nobody."""
        return name in self.partitions and not self.groups_of(name)

    def written(self, records: Iterable[CoordinatorRecord]) -> None:
        """The log does not say that a commit came from somebody who is no member."""
        for record in records:
            if isinstance(record, OffsetCommitRecord) and record.generation < 0:
                self._from_outside.update(record._replace(offsets=(o,)) for o in record.offsets)

    def catch_up(self, partition: PartitionLedger) -> None:
        for record in self._read(partition.name, partition.log, partition.committed):
            if isinstance(record, OffsetCommitRecord):
                if record in self._from_outside:
                    self._from_outside.remove(record)
                else:
                    record = record._replace(generation=0)
            self._commit(record)

    def rewind(self, name: str, log: LogView | None, offset: int) -> list[CommitsLost]:
        """A partition has lost all from `offset` on. With no log, it was deleted."""
        followed, image = self.partitions[name], self._image.groups
        if offset >= followed.applied_until:
            return []
        before = {group: self._commits(group) for group in followed.groups}
        for group in before:
            image.forget(group)
        self.partitions[name] = _Followed()
        for record in self._read(name, log, offset):
            image.apply(record)
        losses = []
        for group, had in before.items():
            has = self._commits(group)
            if lost := {p: was for p, was in had.items() if has.get(p) != was}:
                left = {p: has.get(p) for p in lost}
                losses.append(CommitsLost(group, name, before=lost, after=left))
        return losses

    def _commits(self, group: str) -> dict[str, int]:
        stored = self._image.groups.offsets.get(group, {})
        return {name: commit.committed.offset for name, commit in stored.items()}

    def _read(self, name: str, log: LogView | None, end: int) -> Iterator[CoordinatorRecord]:
        followed = self.partitions[name]
        batches = log.batches_from(followed.applied_until) if log else ()
        followed.applied_until = max(followed.applied_until, end)
        for record in records_in(takewhile(lambda batch: batch.end_offset <= end, batches)):
            yield from followed.pending.apply(record)
            if isinstance(record, TransactionEndRecord):
                continue
            followed.groups[record.group] = None
            if not isinstance(record, PendingOffsetsRecord):
                yield record
