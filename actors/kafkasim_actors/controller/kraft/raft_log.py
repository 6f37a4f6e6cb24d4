"""One voter's copy of the metadata log: a snapshot, and the entries after it."""

from bisect import bisect_right
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from kafkasim_actors.controller.metrics import is_unclean_election
from kafkasim_actors.runtime.disk import File
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.sensor import Sensor
from kafkasim_protocol.codec import decode_body, encode
from kafkasim_protocol.messages.quorum import Entry
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import LogRecord

MIN_RECORDS_BETWEEN_SNAPSHOTS = 1000
_SNAPSHOT = "snapshot"


class Snapshot(NamedTuple):
    epoch: int = 0
    end_offset: int = 0
    records: tuple[bytes, ...] = ()


class RaftLog:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._folder = process.disk.root.folder("metadata")
        self._file: File[Entry] = self._folder.file("log")
        self._file.flush()
        self._unsynced_bytes = 0
        self.unclean_elections = 0  # Among the records that this process has applied.
        self.appended, self.fetched, self.commit_latency = Sensor(), Sensor(), Sensor()
        self._load_snapshot()
        process.observer.raft_log_opened(process.name, self)

    @property
    def end_offset(self) -> int:
        return self.start_offset + len(self._file.items)

    @property
    def flushed_offset(self) -> int:
        return self.start_offset + self._file.flushed

    @property
    def last_epoch(self) -> int:
        return self._file.items[-1].epoch if self._file.items else self.snapshot_epoch

    def entries_from(self, offset: int) -> list[Entry]:
        return self._file.items[offset - self.start_offset :]

    def end_of_epoch(self, epoch: int) -> tuple[int, int]:
        """The greatest epoch up to the one asked for, and where it ends."""
        entries = self._file.items
        count = bisect_right(entries, epoch, key=attrgetter("epoch"))
        return entries[count - 1].epoch if count else self.snapshot_epoch, self.start_offset + count

    def holds_durably(self, offset: int, epoch: int) -> bool:
        if not self.start_offset <= offset < self.flushed_offset:
            return offset < self.start_offset
        return self._file.items[offset - self.start_offset].epoch == epoch

    def append(self, entry: Entry) -> None:
        self._file.append(entry, self._process.clock.now)
        self._unsynced_bytes += sum(map(len, entry.records))

    def sync(self, thread: Process, then: Callable[[], None]) -> None:
        def done() -> None:
            self._file.flush()
            then()

        dirty = self.flushed_offset < self.end_offset
        thread.call_later(thread.disk.write_delay(self._unsynced_bytes) if dirty else 0, done)
        self._unsynced_bytes = 0

    def truncate(self, offset: int) -> None:
        self._file.truncate(max(offset - self.start_offset, 0))

    def commit_until(self, offset: int) -> list[LogRecord]:
        """Apply the entries below a high watermark, and return their records."""
        applied: list[LogRecord] = []
        process = self._process
        for entry in self.entries_from(self.high_watermark)[: max(offset - self.high_watermark, 0)]:
            records = [decode_body(frame) for frame in entry.records]
            process.observer.committed(process.name, self.high_watermark, entry.epoch, records)
            self.high_watermark += 1
            for record in records:
                self.unclean_elections += is_unclean_election(self.committed.metadata, record)
                self.committed.apply(record)
            applied += records
            self._since_snapshot += len(records)
            if self._since_snapshot > MIN_RECORDS_BETWEEN_SNAPSHOTS + len(self.snapshot):
                self._take_snapshot(entry.epoch)
        return applied

    def install_snapshot(self, snapshot: Snapshot) -> None:
        self._folder.checkpoints[_SNAPSHOT] = snapshot
        self._file.truncate(0)
        self._load_snapshot()

    def _load_snapshot(self) -> None:
        self._start_after(self._folder.checkpoints.get(_SNAPSHOT, Snapshot()))
        self.high_watermark = self.start_offset
        self.committed = ClusterImage(map(decode_body, self.snapshot))

    def _take_snapshot(self, epoch: int) -> None:
        """KIP-630. Without snapshots the log would grow with every offset that is committed."""
        self._file.drop_first(self.high_watermark - self.start_offset)
        records = tuple(map(encode, self.committed.snapshot()))
        snapshot = Snapshot(epoch, self.high_watermark, records)
        self._folder.checkpoints[_SNAPSHOT] = snapshot
        self._start_after(snapshot)

    def _start_after(self, snapshot: Snapshot) -> None:
        self.snapshot_epoch: int = snapshot.epoch
        self.start_offset: int = snapshot.end_offset
        self.snapshot: tuple[bytes, ...] = snapshot.records
        self._since_snapshot = 0
