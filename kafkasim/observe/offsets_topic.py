"""Keeps the picture of the groups in step with what `__consumer_offsets` has committed."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from kafkasim_actors.observer import LogView
from kafkasim_protocol.metadata.image import GroupImage
from kafkasim_protocol.metadata.offsets_topic import records_in
from kafkasim_protocol.metadata.records import CoordinatorRecord


class OffsetsPartition:
    """`commit` takes in a record that is news, and applies it to `image`."""

    def __init__(self, image: GroupImage, commit: Callable[[CoordinatorRecord], None]) -> None:
        self._image = image
        self._commit = commit
        self._groups: dict[str, None] = {}
        self._applied_until = 0

    def catch_up(self, log: LogView, committed: int) -> None:
        for record in self._read(log, committed):
            self._commit(record)

    def rewind(self, log: LogView | None, offset: int) -> dict[str, dict[str, int]]:
        """A new leader has nothing from `offset` on. Returns what its groups had committed."""
        if offset >= self._applied_until:
            return {}
        before = {
            group: {name: stored.committed.offset for name, stored in offsets.items()}
            for group in self._groups
            if (offsets := self._image.offsets.get(group))
        }
        for group in self._groups:
            self._image.forget(group)
        self._groups, self._applied_until = {}, 0
        for record in self._read(log, offset) if log else ():
            self._image.apply(record)
        return before

    def _read(self, log: LogView, end: int) -> Iterator[CoordinatorRecord]:
        batches = log.batches_from(self._applied_until)
        self._applied_until = max(self._applied_until, end)
        for record in records_in(takewhile(lambda batch: batch.end_offset <= end, batches)):
            self._groups[record.group] = None
            yield record
