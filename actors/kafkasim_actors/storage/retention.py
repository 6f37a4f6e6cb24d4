"""Retention: whole segments go, oldest first, and never beyond the high watermark."""

from collections.abc import Callable, Iterator

from kafkasim_actors.events import SegmentsDeleted
from kafkasim_actors.storage.log import Log
from kafkasim_actors.storage.segment import Segment


def delete_old_segments(log: Log, timestamp: int) -> Iterator[SegmentsDeleted]:
    """Kafka's three passes: by start offset, by size, by time."""
    config = log.config
    yield from _delete_while(
        log, "the log start offset", lambda s, end: s is not log.active and end <= log.start_offset
    )
    if "delete" not in config.cleanup_policy:
        return
    surplus = log.size - config.retention_bytes

    def over_size(segment: Segment, end: int) -> bool:
        nonlocal surplus
        surplus -= segment.size
        return surplus >= 0

    if config.retention_bytes >= 0:
        yield from _delete_while(log, "retention.bytes", over_size)
    if config.retention_ms >= 0:
        yield from _delete_while(
            log, "retention.ms", lambda s, end: timestamp - s.max_timestamp > config.retention_ms
        )


def _delete_while(
    log: Log, setting: str, expired: Callable[[Segment, int], bool]
) -> Iterator[SegmentsDeleted]:
    count = 0
    for count_if_deleted, segment in enumerate(log.segments, 1):
        last = segment is log.active
        end = log.end_offset if last else log.segments[count_if_deleted].base_offset
        if (last and not segment.batches) or end > log.high_watermark or not expired(segment, end):
            break
        count = count_if_deleted
    if count:
        log.delete_oldest_segments(count)
        yield SegmentsDeleted(log.partition, count, log.start_offset, setting)
