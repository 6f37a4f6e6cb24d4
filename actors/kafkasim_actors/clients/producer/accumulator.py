"""Kafka's RecordAccumulator: a queue of batches for each partition, in bounded memory."""

from collections import deque
from collections.abc import Callable
from typing import Final

from mypy_extensions import mypyc_attr

from kafkasim_actors.clients.producer.compression import Compression
from kafkasim_actors.kernel.time import EPOCH_MS, LONG_AGO, timestamp_at
from kafkasim_protocol.records.batch import (
    BATCH_OVERHEAD,
    MAX_RECORD_OVERHEAD,
    NO_FLAGS,
    NO_PRODUCER_ID,
    Batch,
    Run,
    Value,
    as_run,
    batch_size,
    content_size,
    fit_records,
    pack_runs,
)
from kafkasim_protocol.settings import ProducerConfig

NO_SEQUENCE: Final = -1


def size_upper_bound(content: int) -> int:
    return BATCH_OVERHEAD + MAX_RECORD_OVERHEAD + content


class ProducerBatch:
    def __init__(self, partition: str, serial: int, memory: int, now: int) -> None:
        self.partition = partition
        self.serial = serial
        self.memory = memory
        self.capacity = memory  # Of bytes before compression.
        self.created = now
        self.runs: list[Run] = []
        self.sent_at: list[tuple[int, int]] = []
        self.records = 0
        self.size = BATCH_OVERHEAD
        self.keyed = True
        self.full = False
        self.done = False
        self.attempts = 0
        self.retry_at = LONG_AGO
        self.leader_epoch = -1  # At its last attempt.
        self.producer_id = NO_PRODUCER_ID
        self.producer_epoch = -1
        self.sequence = NO_SEQUENCE
        self.renumbered = False

    def append(
        self,
        key: bytes | None,
        value: Value,
        content: int,
        count: int,
        now: int,
        epoch_ms: int = EPOCH_MS,
    ) -> int:
        timestamp = timestamp_at(now, epoch_ms)
        since_first = timestamp - self.runs[0].timestamp if self.runs else 0
        taken, size = fit_records(
            self.capacity - self.size, count, content, since_first, self.records
        )
        if taken:
            self.runs.append(as_run((self.records, taken, timestamp, key, value)))
            self.sent_at.append((now, taken))
            self.records += taken
            self.size += size
            if key is None:
                self.keyed = False
        self.full = not taken or self.size >= self.capacity
        return taken

    def build(self, origin: str, flags: int = NO_FLAGS) -> Batch:
        self.full = True
        # By position, as keywords double its cost. The leader gives it an offset and an epoch.
        base_offset, leader_epoch, span = 0, -1, self.records
        return Batch(
            base_offset,
            leader_epoch,
            span,
            self.records,
            self.size,
            self.runs[-1].timestamp,
            self.producer_id,
            self.producer_epoch,
            self.sequence,
            origin,
            self.serial,
            self.keyed,
            pack_runs(self.runs),
            flags,
        )

    def part(self, first: int, end: int, memory: int) -> "ProducerBatch":
        part = ProducerBatch(self.partition, self.serial + first, memory, self.created)
        for run, (when, _) in zip(self.runs, self.sent_at, strict=True):
            if (count := min(run.end_delta, end) - max(run.offset_delta, first)) > 0:
                part.runs.append(run._replace(offset_delta=part.records, records=count))
                part.sent_at.append((when, count))
                part.records += count
        part.size = batch_size(part.runs)
        part.keyed = all(run.key is not None for run in part.runs)
        part.full = True
        if self.sequence != NO_SEQUENCE:
            part.producer_id, part.producer_epoch = self.producer_id, self.producer_epoch
            part.sequence = self.sequence + first
        return part


@mypyc_attr(allow_interpreted_subclasses=True)
class Accumulator:
    def __init__(
        self,
        config: ProducerConfig,
        on_batch: Callable[[ProducerBatch], None],
        epoch_ms: int = EPOCH_MS,
    ) -> None:
        self._config = config
        self._epoch_ms = epoch_ms
        self._on_batch = on_batch  # A batch is new or full, or has grown behind another.
        self.serials: dict[str, int] = {}  # Of each partition's next record.
        self.free_memory = config.buffer_memory
        self.exhausted = False
        self.compression: Compression | None = None
        if config.compression_type != "none":
            self.compression = Compression(config.compression_type, config.profile == "java")
        self.queues: dict[str, deque[ProducerBatch]] = {}  # Only those that are not empty.
        self.incomplete: dict[ProducerBatch, None] = {}  # Queued or in flight, oldest first.

    def open_batch(self, partition: str) -> ProducerBatch | None:
        queue = self.queues.get(partition)
        return queue[-1] if queue and not queue[-1].full else None

    def append_to_open_batch(
        self, partition: str, key: bytes | None, value: Value, count: int, now: int
    ) -> tuple[int, int]:
        """How many records fitted, and their bytes."""
        queue = self.queues.get(partition)
        if not queue or (batch := queue[-1]).full:
            return 0, 0
        size = batch.size
        taken = batch.append(key, value, content_size(key, value), count, now, self._epoch_ms)
        self.serials[partition] += taken
        if batch.full or len(queue) > 1:  # RecordAppendResult.batchIsFull
            self._on_batch(batch)
        return taken, batch.size - size

    def append_to_new_batch(
        self, partition: str, key: bytes | None, value: Value, count: int, now: int
    ) -> tuple[int, int]:
        """A batch takes `batch.size` bytes of the buffer, however little it holds."""
        content = content_size(key, value)
        memory = max(self._config.batch_size, size_upper_bound(content))
        self.exhausted = memory > self.free_memory
        if self.exhausted:
            return 0, 0
        self.free_memory -= memory
        batch = ProducerBatch(partition, self.serials.get(partition, 0), memory, now)
        if self.compression:
            batch.capacity = self.compression.capacity(partition, memory)
        taken = batch.append(key, value, content, count, now, self._epoch_ms)
        self.serials[partition] = batch.serial + taken
        self.queues.setdefault(partition, deque()).append(batch)
        self.incomplete[batch] = None
        self._on_batch(batch)
        return taken, batch.size

    def dequeue(self, batch: ProducerBatch) -> None:
        queue = self.queues.get(batch.partition)
        if queue and batch in queue:
            queue.remove(batch)
            if not queue:
                del self.queues[batch.partition]

    def reenqueue(self, batch: ProducerBatch) -> None:
        """RecordAccumulator.insertInSequenceOrder.

        Without sequence numbers a retry goes first, so several retries swap places.
        """
        queue = self.queues.setdefault(batch.partition, deque())
        place = 0
        if batch.sequence != NO_SEQUENCE:
            while place < len(queue) and NO_SEQUENCE < queue[place].sequence < batch.sequence:
                place += 1
        queue.insert(place, batch)

    def split(self, batch: ProducerBatch) -> list[ProducerBatch]:
        """RecordAccumulator.splitAndReenqueue (KIP-126), after MESSAGE_TOO_LARGE."""
        half = batch.records // 2
        parts = [batch.part(0, half, 0), batch.part(half, batch.records, batch.memory)]
        self.incomplete = {
            each: None for old in self.incomplete for each in (parts if old is batch else [old])
        }
        for part in reversed(parts):
            self.reenqueue(part)
        return parts

    def complete(self, batch: ProducerBatch) -> None:
        batch.done = True
        del self.incomplete[batch]
        self.free_memory += batch.memory
