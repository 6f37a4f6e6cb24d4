"""A partition's log: batches in segments, rebuilt from its folder whenever it is opened."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter

from mypy_extensions import mypyc_attr

from kafkasim_actors.kernel.time import NEVER
from kafkasim_actors.runtime.disk import File, Folder
from kafkasim_actors.seams import Seams
from kafkasim_actors.snapshots import LogSnapshot
from kafkasim_actors.storage.epoch_cache import LeaderEpochCache
from kafkasim_actors.storage.indexes import remove_indexes, write_indexes
from kafkasim_actors.storage.producer_state import AbortedTxn, ProducerState
from kafkasim_protocol.records import preloaded
from kafkasim_protocol.records.batch import PRELOADED, Batch
from kafkasim_protocol.records.record_format import CONTROL
from kafkasim_protocol.settings import TopicConfig

TOPIC_ID = "partition.metadata"
_START_OFFSET = "log-start-offset"
HIGH_WATERMARK = "replication-offset"
_base_offset = attrgetter("base_offset")
_last_offset = attrgetter("last_offset")
_size = attrgetter("size")
_max_timestamp = attrgetter("max_timestamp")


def _base_offset_in(file_name: str) -> int:
    return int(file_name.removesuffix(".log"))


class Segment:
    """One file of batches."""

    __slots__ = ("aborted", "base_offset", "batches", "file", "max_timestamp", "size")

    def __init__(self, base_offset: int, file: File[Batch]) -> None:
        self.base_offset = base_offset
        self.file = file
        self.batches = file.items
        self.aborted: list[AbortedTxn] = []  # The transactions whose abort markers are here.
        self.size = 0
        self.max_timestamp = -1
        if self.batches:
            self._measure()

    def _measure(self) -> None:
        self.size = sum(map(_size, self.batches))
        self.max_timestamp = max(map(_max_timestamp, self.batches), default=-1)

    def append(self, batch: Batch, now: int) -> None:
        self.file.append(batch, now)
        self.size += batch.size
        if batch.max_timestamp > self.max_timestamp:
            self.max_timestamp = batch.max_timestamp

    def position(self, offset: int) -> int:
        """The index of the first batch that ends after `offset`."""
        batches = self.batches
        if batches and batches[-1].base_offset == offset:
            return len(batches) - 1
        after = bisect_right(batches, offset, key=_base_offset)
        return after - 1 if after and batches[after - 1].end_offset > offset else after

    def truncate(self, offset: int) -> int:
        """Remove whole batches from `offset` on, and return where the segment now ends."""
        position = self.position(offset)
        if position < len(self.batches):
            batch = self.batches[position]
            if batch.flags & PRELOADED and (kept := preloaded.part(batch, 0, offset)):
                self.batches[position], offset = kept, kept.end_offset
                position += 1
            else:
                offset = min(offset, batch.base_offset)
        self.file.truncate(position)
        self._measure()
        return offset


@mypyc_attr(allow_interpreted_subclasses=True)
class Log:
    """Kafka's UnifiedLog."""

    __slots__ = (
        "_checkpointed",
        "_new_producer_state",
        "active",
        "config",
        "end_offset",
        "epochs",
        "flushed_at",
        "flushed_offset",
        "folder",
        "high_watermark",
        "log_dir",
        "partition",
        "preloaded_until",
        "producers",
        "segments",
        "start_offset",
        "topic_id",
        "volume",
    )

    def __init__(
        self, partition: str, log_dir: str, folder: Folder, config: TopicConfig, seam: Seams
    ) -> None:
        self._new_producer_state = seam(ProducerState)
        self.partition = partition
        self.log_dir = log_dir
        self.folder = folder
        self.volume = folder.volume
        self.config = config
        self.topic_id: int = folder.checkpoints[TOPIC_ID]
        self.start_offset = self.high_watermark = self.end_offset = 0
        self.flushed_offset = self.flushed_at = 0
        self.preloaded_until = 0  # Where the records end that were there before time 0.
        self._checkpointed: int = folder.checkpoints.get(HIGH_WATERMARK, 0)
        self.epochs = LeaderEpochCache(folder)
        if folder.files:
            self.segments = list(map(self._segment, sorted(map(_base_offset_in, folder.files))))
            self.active = self.segments[-1]
            self._recover()
        else:  # A wide cluster makes tens of thousands, with nothing to read.
            self.active = Segment(0, folder.file("0.log"))
            self.segments = [self.active]
            self.producers = self._new_producer_state(None)
        self.epochs.truncate_from_end(self.end_offset)

    def _recover(self) -> None:
        active = self.active
        self.end_offset = active.batches[-1].end_offset if active.batches else active.base_offset
        start = max(self.folder.checkpoints.get(_START_OFFSET, 0), self.segments[0].base_offset)
        self.start_offset = min(start, self.end_offset)
        # The checkpointed high watermark lags, so cutting the log back to it could lose committed
        # records. Since KIP-101 only a leader's epochs say where to truncate.
        self.set_high_watermark(self._checkpointed)
        self.flushed_offset = self.end_offset
        self._find_preloaded()
        self._rebuild_producer_state()

    @property
    def size(self) -> int:
        return self.active.size if len(self.segments) == 1 else sum(map(_size, self.segments))

    @property
    def last_stable_offset(self) -> int:
        """Where the oldest undecided transaction starts, which is as far as read_committed goes."""
        return max(self.producers.last_stable_offset(self.high_watermark), self.start_offset)

    def snapshot(self) -> LogSnapshot:
        """As the disk has it, which after a power loss is less than the dead process thought."""
        active, end, size = self.active, self.end_offset, self.size
        on_disk = active.batches[-1].end_offset if active.batches else active.base_offset
        if on_disk < end and (gone := active.size - sum(batch.size for batch in active.batches)):
            end, size = on_disk, size - gone
        if not end:  # Most of a wide cluster's are empty, and a report asks each.
            return LogSnapshot(self.topic_id, self.log_dir, 0, 0, 0, len(self.segments), size, 0)
        return LogSnapshot(
            topic_id=self.topic_id,
            log_dir=self.log_dir,
            start_offset=min(self.start_offset, end),
            high_watermark=min(self.high_watermark, end),
            end_offset=end,
            segments=len(self.segments),
            size=size,
            last_stable_offset=min(self.last_stable_offset, end),
        )

    def append(self, batch: Batch, now: int) -> None:
        """Add a batch that has its offset and epoch already. Raises NoSpaceError."""
        active, config, size = self.active, self.config, batch.size
        # LogSegment.shouldRoll. Neither retention nor the cleaner takes part of the active segment,
        # so a quiet partition must roll by age too, or it would never be cleaned (KIP-354).
        if active.batches and (
            active.size + size > config.segment_bytes
            or (age := batch.max_timestamp - active.batches[0].max_timestamp) > config.segment_ms
            or (age > config.max_compaction_lag_ms and "compact" in config.cleanup_policy)
        ):
            active = self.roll(batch.base_offset)
        volume = self.volume
        if (used := volume.used + size) > volume.limit:
            raise volume.run_out()
        volume.used = used
        if batch.leader_epoch != self.epochs.latest:
            self.epochs.assign(batch.leader_epoch, batch.base_offset)
        active.append(batch, now)
        self.end_offset = end = batch.base_offset + batch.span
        if batch.producer_id >= 0:
            if aborted := self.producers.update(batch):
                active.aborted.append(aborted)
            if batch.flags & CONTROL:
                self.producers.forget_decided(self.high_watermark)
        elif batch.flags & PRELOADED:
            self._join_preloaded()
        if end - self.flushed_offset >= config.flush_messages:
            self.flush(now)

    def read(self, offset: int, below: int, max_bytes: int, at_least_one: bool) -> list[Batch]:
        """Whole batches from the one that holds `offset`, or the next one after a gap.

        With `at_least_one` the first may pass `max_bytes`, or it would block its reader (KIP-74).
        """
        if batches := self.active.batches:
            # Nearly every reader has all but the newest batch, and has room for that.
            newest = batches[-1]
            if (
                newest.base_offset == offset
                and newest.size <= max_bytes
                and self.end_offset <= below
            ):
                return [newest]
        found: list[Batch] = []
        for batch in self.batches_from(offset):
            max_bytes -= batch.size
            if max_bytes >= 0 and batch.base_offset + batch.span <= below:
                found.append(batch)
                continue
            any_size = at_least_one and not found
            if batch.flags & PRELOADED:
                room = max(max_bytes + batch.size, preloaded.size_of_each(batch) * any_size)
                found += filter(None, [preloaded.part(batch, offset, below, room)])
            elif any_size and batch.base_offset + batch.span <= below:
                found.append(batch)
            break
        return found

    def batches_from(self, offset: int) -> Iterator[Batch]:
        newest = self.active.batches[-1:]
        # Nearly every reader has all but the newest batch, which needs no search.
        if newest and newest[0].base_offset == offset:
            return iter(newest)
        return self._search_from(offset)

    def _search_from(self, offset: int) -> Iterator[Batch]:
        segments = self.segments
        if offset >= self.active.base_offset:
            first = len(segments) - 1
        else:
            first = max(bisect_right(segments, offset, key=_base_offset) - 1, 0)
        for number in range(first, len(segments)):
            batches = segments[number].batches
            for position in range(segments[number].position(offset), len(batches)):
                batch = batches[position]
                if batch.base_offset < offset < self.preloaded_until:
                    batch = preloaded.part(batch, offset, NEVER) or batch
                yield batch

    def aborted_between(self, start: int, end: int) -> Iterator[AbortedTxn]:
        """LocalLog.collectAbortedTransactions: those that reach into a range of offsets."""
        first = max(bisect_right(self.segments, start, key=_base_offset) - 1, 0)
        for segment in self.segments[first:]:
            index = segment.aborted
            for position in range(bisect_left(index, start, key=_last_offset), len(index)):
                if index[position].first_offset < end:
                    yield index[position]
                if index[position].last_stable_offset >= end:
                    return

    def outcome_of(self, batch: Batch) -> str:
        """Whether a transaction's batch is open, committed or aborted, as far as this log goes."""
        if self.producers.is_open(batch):
            return "open"
        aborted = self.aborted_between(batch.base_offset, batch.end_offset)
        return (
            "aborted" if any(t.producer_id == batch.producer_id for t in aborted) else "committed"
        )

    def end_of_epoch(self, epoch: int) -> int:
        """The offset at which a leader epoch ends in this log, or -1 if that is unknown."""
        _, end_offset = self.epochs.end_offset_for(epoch, self.end_offset)
        return end_offset

    def offset_for_timestamp(self, timestamp: int) -> tuple[int, int]:
        """The first record at or after a time, and its time; (NEVER, -1) if there is none."""
        segment = next((s for s in self.segments if s.max_timestamp >= timestamp), self.active)
        for batch in self.batches_from(max(segment.base_offset, self.start_offset)):
            if batch.max_timestamp >= timestamp:
                for run in batch.runs(self.start_offset - batch.base_offset, timestamp):
                    deleted = batch.base_offset + run.end_delta <= self.start_offset
                    if run.timestamp >= timestamp and not deleted:
                        offset = max(batch.base_offset + run.offset_delta, self.start_offset)
                        return offset, run.timestamp
        return NEVER, -1

    def roll(self, base_offset: int) -> Segment:
        """The producer snapshot keeps retries recognisable once older segments have gone."""
        old = self.active
        old.file.flush()
        write_indexes(
            self.folder, old.base_offset, old.size, len(old.batches), self.config.segment_bytes
        )
        self.flushed_offset = self.end_offset
        self.folder.checkpoints[f"{base_offset}.snapshot"] = self.producers.snapshot()
        self.folder.checkpoints[f"{old.base_offset}.txnindex"] = old.aborted.copy()
        self.active = self._segment(base_offset)
        self.segments.append(self.active)
        return self.active

    def flush(self, now: int) -> None:
        self.active.file.flush()
        self.flushed_offset = self.end_offset
        self.flushed_at = now

    def set_high_watermark(self, offset: int) -> None:
        if not self.start_offset <= offset <= self.end_offset:
            offset = max(self.start_offset, min(offset, self.end_offset))
        self.high_watermark = offset

    def checkpoint_high_watermark(self) -> None:
        if self._checkpointed != self.high_watermark:
            self.folder.checkpoints[HIGH_WATERMARK] = self._checkpointed = self.high_watermark

    def raise_start_offset(self, offset: int) -> None:
        """UnifiedLog.maybeIncrementLogStartOffset: followers still need what is uncommitted."""
        offset = min(offset, self.high_watermark)
        if offset > self.start_offset:
            self._set_start_offset(offset)
            self.epochs.truncate_from_start(offset)

    def delete_oldest_segments(self, count: int) -> None:
        if count == len(self.segments):  # An empty segment has to stay, to hold the end offset.
            self.roll(self.end_offset)
        self.remove_segments(0, count)
        self.raise_start_offset(self.segments[0].base_offset)

    def truncate_to(self, offset: int) -> None:
        if offset < self.segments[0].base_offset:
            self.truncate_fully_and_start_at(offset)
            return
        if offset < self.end_offset:
            keep = bisect_right(self.segments, offset, key=_base_offset)
            self.remove_segments(keep, len(self.segments))
            self.active = self.segments[-1]
            before = self.active.size
            self.end_offset = self.active.truncate(offset)
            self.volume.used -= before - self.active.size
            self._set_start_offset(min(self.start_offset, self.end_offset))
            self._after_truncation()
        self.epochs.truncate_from_end(self.end_offset)

    def truncate_fully_and_start_at(self, offset: int) -> None:
        self.remove_segments(0, len(self.segments))
        self.active = self._segment(offset)
        self.segments.append(self.active)
        self.end_offset = offset
        self._set_start_offset(offset)
        self.epochs.clear()
        self._after_truncation()

    def remove_segments(self, first: int, last: int) -> None:
        for segment in self.segments[first:last]:
            self.volume.used -= segment.size
            remove_indexes(self.folder, segment.base_offset)
            del self.folder.files[f"{segment.base_offset}.log"]
            self.folder.checkpoints.pop(f"{segment.base_offset}.snapshot", None)
            self.folder.checkpoints.pop(f"{segment.base_offset}.txnindex", None)
        del self.segments[first:last]

    def _find_preloaded(self) -> None:
        self.preloaded_until = 0
        for segment in self.segments:
            for batch in segment.batches:
                if not batch.flags & PRELOADED:
                    return
                self.preloaded_until = batch.end_offset

    def _join_preloaded(self) -> None:
        """A copy takes no more memory than the original. The first batch gives a segment's age."""
        self.preloaded_until, file = self.end_offset, self.active.file
        if len(file.items) - max(file.flushed, 1) >= 2:
            file.items[-2:] = [preloaded.joined(*file.items[-2:])]

    def _after_truncation(self) -> None:
        self._find_preloaded()
        self.set_high_watermark(self.high_watermark)
        self.checkpoint_high_watermark()
        self.flushed_offset = min(self.flushed_offset, self.end_offset)
        self._rebuild_producer_state()

    def _rebuild_producer_state(self) -> None:
        """Remembering a batch that is gone would acknowledge its retry without storing it."""
        snapshot = self.folder.checkpoints.get(f"{self.active.base_offset}.snapshot")
        self.producers = self._new_producer_state(snapshot)
        self.active.aborted = []  # A transaction whose marker has gone is open again.
        for batch in self.active.batches:
            if batch.producer_id >= 0 and (aborted := self.producers.update(batch)):
                self.active.aborted.append(aborted)
        self.producers.forget_decided(self.high_watermark)

    def _set_start_offset(self, offset: int) -> None:
        self.start_offset = self.folder.checkpoints[_START_OFFSET] = offset

    def _segment(self, base_offset: int) -> Segment:
        segment = Segment(base_offset, self.folder.file(f"{base_offset}.log"))
        segment.aborted += self.folder.checkpoints.get(f"{base_offset}.txnindex", ())
        return segment
