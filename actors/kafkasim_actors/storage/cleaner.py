"""Compaction: of the records with one key, only the newest stays."""

from kafkasim_actors.events import LogCompacted
from kafkasim_actors.storage.log import Log
from kafkasim_actors.storage.segment import Segment
from kafkasim_protocol.records.batch import Batch, Run, retain

_CLEAN_UNTIL = "cleaner-offset"
_DELETE_HORIZONS = "delete-horizons"


def maybe_compact(log: Log, timestamp: int) -> LogCompacted | None:
    config = log.config
    clean_until = log.folder.checkpoints.get(_CLEAN_UNTIL, 0)
    if clean_until > log.active.base_offset:
        clean_until = 0  # The log has been truncated since.
    count = _cleanable_segments(log, clean_until, timestamp)
    dirty = [segment for segment in log.segments[:count] if segment.base_offset >= clean_until]
    dirty_bytes = sum(segment.size for segment in dirty)
    if not dirty_bytes:
        return None
    ratio = dirty_bytes / sum(segment.size for segment in log.segments[:count])
    oldest = next(segment.batches[0] for segment in dirty if segment.batches).max_timestamp
    overdue = timestamp - oldest > config.max_compaction_lag_ms
    if ratio <= config.min_cleanable_dirty_ratio and not overdue:
        return None
    end_offset = log.segments[count].base_offset
    removed = _Cleaning(log, dirty, timestamp).rewrite(count)
    log.folder.checkpoints[_CLEAN_UNTIL] = end_offset
    return LogCompacted(log.partition, removed, end_offset)


def _cleanable_segments(log: Log, clean_until: int, timestamp: int) -> int:
    """How many lie before the active segment, the high watermark and the compaction lag."""
    lag = log.config.min_compaction_lag_ms
    for count, segment in enumerate(log.segments[:-1]):
        young = lag > 0 and segment.max_timestamp > timestamp - lag
        uncommitted = log.segments[count + 1].base_offset > log.high_watermark
        if uncommitted or (young and segment.base_offset >= clean_until):
            return count
    return len(log.segments) - 1


class _Cleaning:
    def __init__(self, log: Log, dirty: list[Segment], timestamp: int) -> None:
        self._log = log
        self._timestamp = timestamp
        self._old_horizons: dict[int, int] = log.folder.checkpoints.get(_DELETE_HORIZONS, {})
        self._horizons: dict[int, int] = {}
        self._newest = {
            key: batch.base_offset + delta + count - 1
            for segment in dirty
            for batch in segment.batches
            for delta, count, _, key, _ in batch.runs()
        }

    def rewrite(self, count: int) -> int:
        """Clean the first `count` segments, joining neighbours that fit in one."""
        log, removed = self._log, 0
        groups = _group_by_size(log.segments[:count], log.config.segment_bytes)
        for first, members in enumerate(groups):
            before = [batch for segment in members for batch in segment.batches]
            after = [kept for batch in before if (kept := self._clean(batch))]
            removed += sum(b.records for b in before) - sum(b.records for b in after)
            file = members[0].file
            file.items = after  # A new list, so that the old segment still shows what it had.
            file.flush()
            log.remove_segments(first + 1, first + len(members))
            log.segments[first] = Segment(members[0].base_offset, file)
        log.folder.checkpoints[_DELETE_HORIZONS] = self._horizons
        return removed

    def _clean(self, batch: Batch) -> Batch | None:
        kept: list[Run] = []
        for delta, count, written, key, value in batch.runs():
            last = delta + count - 1
            offset = batch.base_offset + last
            if key is None or offset < self._newest.get(key, -1):
                continue
            if value is not None or self._keeps_tombstone(offset):
                kept.append((last, 1, written, key, value))
        if len(kept) == batch.records:
            return batch
        if not kept:
            return None
        return retain(batch, kept)

    def _keeps_tombstone(self, offset: int) -> bool:
        """The first cleaning stamps a tombstone's horizon; one at or after that drops it."""
        horizon = self._old_horizons.get(offset)
        if horizon is None:
            horizon = self._timestamp + self._log.config.delete_retention_ms
        elif self._timestamp >= horizon:
            return False
        self._horizons[offset] = horizon
        return True


def _group_by_size(segments: list[Segment], limit: int) -> list[list[Segment]]:
    groups: list[list[Segment]] = []
    size = 0
    for segment in segments:
        if not groups or size + segment.size > limit:
            groups.append([])
            size = 0
        groups[-1].append(segment)
        size += segment.size
    return groups
