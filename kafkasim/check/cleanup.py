"""The other side of `deletions`: what the settings say must go does go, or disks would fill."""

from itertools import pairwise

from kafkasim.check.cluster import Partition, Replica
from kafkasim.check.settings import Settings
from kafkasim.check.violations import Violate


class CleanupAudit:
    def __init__(self, violate: Violate) -> None:
        self._violate = violate

    def retention_ran(
        self, partition: Partition, replica: Replica, settings: Settings, timestamp: int
    ) -> None:
        log = replica.log
        oldest, *newer = log.segments
        end = newer[0].base_offset if newer else log.end_offset
        if not oldest.batches or end > log.high_watermark:
            return
        left = log.size - oldest.size
        # Its last batch says how old it is at most, which spares a look at all the others.
        if settings.lets_go(timestamp - oldest.batches[-1].max_timestamp, left):
            age = timestamp - max(batch.max_timestamp for batch in oldest.batches)
            if settings.lets_go(age, left):
                self._overdue(partition, replica, f"kept the segment at {oldest.base_offset}")

    def check_active_segment(
        self, partition: Partition, replica: Replica, settings: Settings, readings: int
    ) -> None:
        """Only an append rolls or flushes, so there must have been one under these settings."""
        log, active = replica.log, replica.log.segments[-1]
        (readings_then, end_then), replica.last_look = replica.last_look, (readings, log.end_offset)
        if readings != readings_then or log.end_offset <= end_then:
            return
        unflushed = log.end_offset - max(log.flushed_offset, active.base_offset)
        if unflushed >= settings.flush_messages:
            self._overdue(partition, replica, f"did not flush {unflushed} records")
        if len(active.batches) > 1 and active.base_offset >= replica.cleaned.until:
            age = active.batches[-1].max_timestamp - active.batches[0].max_timestamp
            if active.size > settings.segment_bytes or age > settings.segment_ms:
                self._overdue(
                    partition, replica, f"did not roll the segment at {active.base_offset}"
                )

    def cleaner_passed(self, partition: Partition, replica: Replica, settings: Settings) -> None:
        """The cleaner looked at a log and left it alone."""
        log, until = replica.log, replica.cleaned.until
        if "compact" not in settings.cleanup_policy or settings.min_compaction_lag_ms:
            return
        stable = log.last_stable_offset
        done = [s for s, after in pairwise(log.segments) if after.base_offset <= stable]
        dirty = sum(segment.size for segment in done if segment.base_offset >= until)
        if dirty and dirty / sum(s.size for s in done) > settings.min_cleanable_dirty_ratio:
            self._overdue(partition, replica, f"did not compact {dirty} dirty bytes")

    def _overdue(self, partition: Partition, replica: Replica, what: str) -> None:
        detail = f"broker {replica.broker} {what}, against the topic's settings"
        self._violate("cleanup_happens", partition.name, detail)
