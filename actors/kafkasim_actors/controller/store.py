"""The controller's durable log."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.codec import decode_body, encode
from kafkasim_protocol.image import ClusterImage
from kafkasim_protocol.records import LogRecord

_MIN_RECORDS_BETWEEN_SNAPSHOTS = 1000


class Store(Protocol):
    def append(self, records: Sequence[LogRecord], then: Callable[[], object]) -> None:
        """Call `then` once these records, and all before them, are committed."""


class DiskStore:
    """A log on one disk, synced at each write and kept short by snapshots."""

    def __init__(self, process: Process, on_commit: Callable[[Sequence[LogRecord]], None]) -> None:
        self._process = process
        self._on_commit = on_commit
        self._folder = process.disk.root.folder("metadata")
        self._log = self._folder.file("log")
        self._writes: deque[tuple[Sequence[LogRecord], Callable[[], object]]] = deque()
        self.committed = ClusterImage(map(decode_body, (*self._snapshot, *self._log.items)))

    @property
    def _snapshot(self) -> tuple[bytes, ...]:
        snapshot: tuple[bytes, ...] = self._folder.checkpoints.get("snapshot", ())
        return snapshot

    def append(self, records: Sequence[LogRecord], then: Callable[[], object]) -> None:
        if not records and not self._writes:
            then()
            return
        self._writes.append((records, then))
        if len(self._writes) == 1:
            self._write()

    def _write(self) -> None:
        """Everything that queued up behind the last write goes in one."""
        frames = [encode(record) for records, _ in self._writes for record in records]
        delay = self._process.disk.write_delay(sum(map(len, frames))) if frames else 0
        self._process.call_later(delay, self._commit, len(self._writes), frames)

    def _commit(self, writes: int, frames: list[bytes]) -> None:
        for frame in frames:
            self._log.append(frame, self._process.loop.now)
        self._log.flush()
        done = [self._writes.popleft() for _ in range(writes)]
        if self._writes:
            self._write()
        records = [record for records, _ in done for record in records]
        for record in records:
            self.committed.apply(record)
        if len(self._log.items) > _MIN_RECORDS_BETWEEN_SNAPSHOTS + len(self._snapshot):
            self._folder.checkpoints["snapshot"] = tuple(map(encode, self.committed.snapshot()))
            self._log.truncate(0)
        self._on_commit(records)
        for _, then in done:
            then()
