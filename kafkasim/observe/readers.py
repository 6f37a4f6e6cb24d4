"""Writes the groups' part of the ledger: what each has processed, repeated and passed over."""

from collections.abc import Iterable, Sequence

from kafkasim.observe.evidence import Evidence
from kafkasim.observe.ledger import Ledger
from kafkasim.observe.progress import Progress
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.events import OffsetReset
from kafkasim_actors.kernel.time import MS, NEVER
from kafkasim_actors.observer import RecordsView
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_protocol.metadata.records import OffsetCommitRecord
from kafkasim_protocol.names import topic_of
from kafkasim_protocol.records.batch import Batch


class Readers:
    def __init__(
        self, loop: VirtualLoop, ledger: Ledger, evidence: Evidence, progress: Progress
    ) -> None:
        self._progress = progress
        self._real_members: dict[str, str] = {}  # The group of each real consumer.
        self._shared: set[str] = set()  # Client ids that have been in two groups at once.
        self._loop = loop
        self._clock = loop.clock
        self._ledger = ledger
        self._evidence = evidence
        self._partitions = ledger.partitions
        # What each real consumer was given of each partition. The wire shows no more than that.
        self._received: dict[str, dict[str, RecordSet]] = {}
        # By group and partition: who was last handed a record of it, and at which offset.
        self._in_hand: dict[tuple[str, str], tuple[str, int]] = {}
        self._committed_early: dict[str, tuple[str, str, int]] = {}  # By consumer.

    def handed_over(self, consumer: str, group: str, partition: str, offset: int) -> None:
        self._in_hand[group, partition] = consumer, offset

    def processed(
        self,
        consumer: str,
        group: str,
        partition: str,
        batch: Batch,
        since: int,
        offset: int,
        count: int,
        timestamp: int,
    ) -> None:
        latency = self._clock.now - (timestamp - self._clock.epoch_ms) * MS
        self._ledger.group(group).latencies.add(latency if latency > 0 else 0, count)
        self._count(consumer, group, partition, batch, since, offset, count)

    def processed_at_once(self, consumer: str, group: str, polled: Sequence[RecordsView]) -> None:
        """As `processed` for each, but a batch's records count together if all of them are new."""
        latencies = self._ledger.group(group).latencies
        now, epoch_ms = self._clock.now, self._clock.epoch_ms
        first, count, all_new = polled[0], 0, False
        for records in polled:
            latency = now - (records.timestamp - epoch_ms) * MS
            latencies.add(latency if latency > 0 else 0, records.length)
            if count:
                follows = records.batch is first.batch and records.offset == first.offset + count
                if not (all_new := follows and (all_new or self._is_new(group, first))):
                    self._count_from(consumer, group, first, count)
                    first, count = records, 0
            count += records.length
        self._count_from(consumer, group, first, count)

    def _is_new(self, group: str, records: RecordsView) -> bool:
        reading = self._ledger.reading(group, records.position.partition)
        return reading.has_seen_none_from(records.batch, records.offset)

    def _count_from(self, consumer: str, group: str, first: RecordsView, count: int) -> None:
        partition = first.position.partition
        self._count(consumer, group, partition, first.batch, first.since, first.offset, count)

    def _count(
        self,
        consumer: str,
        group: str,
        partition: str,
        batch: Batch,
        since: int,
        offset: int,
        count: int,
    ) -> None:
        try:
            account = self._ledger.groups[group]
            reading, progress = account.readings[partition], self._progress.groups[group]
        except KeyError:
            reading, progress = self._ledger.reading(group, partition), self._progress.group(group)
            account = self._ledger.group(group)
        now, end = self._clock.now, offset + count
        self._ledger.processed[consumer] += count
        account.processed += count
        if since != reading.frontier:
            self._move(group, partition, since, processing=batch)
        if since == reading.frontier or end > reading.frontier >= since:
            reading.frontier = end
        serial = batch.serial + offset - batch.base_offset
        new = reading.processed[batch.origin].add(serial, serial + count)
        if repeats := reading.repeats(batch.leader_epoch, offset, count, new):
            account.redelivered += repeats
            progress.repeating.add(consumer)
            self._evidence.redelivered(group, partition, consumer, reading, offset, repeats)
        else:
            reading.reader, reading.read_at = consumer, now
            if progress.repeating:
                progress.repeating.discard(consumer)
            self._evidence.caught_up(group, partition)
        self._progress.reached(progress, partition, end, now)

    def offsets_committed(self, record: OffsetCommitRecord) -> None:
        now, progress = self._loop.now, self._progress.group(record.group)
        from_outside = record.generation < 0
        if self._real_members:  # One that starts at the end may commit before it has fetched.
            for offset in record.offsets:
                self._progress.begins(progress, offset.partition, offset.offset)
        self._progress.measure_lag(progress, now)
        for offset in record.offsets:
            log = self._partitions[offset.partition].log
            epoch = offset.leader_epoch
            if epoch < 0 or (log and log.end_of_epoch(epoch) >= offset.offset):
                place = record.group, offset.partition, offset.offset
                holder, held = self._in_hand.get((record.group, offset.partition), ("", NEVER))
                if offset.offset == held + 1 and not from_outside:
                    # That record is skipped only if its consumer dies before it has finished.
                    self._committed_early[holder] = place
                else:
                    self._move(*place, from_outside=from_outside)
                self._progress.committed(
                    progress, offset.partition, offset.offset, from_outside, now
                )
            else:
                self._progress.commit_is_void(progress, offset.partition)

    def offset_reset(self, event: OffsetReset) -> None:
        progress = self._progress.group(event.group)
        self._progress.begins(progress, event.partition, event.offset)
        self._progress.reached(progress, event.partition, event.offset, self._loop.now)

    def members_stored(self, group: str, clients: Iterable[str]) -> None:
        """That a real consumer has closed shows only in its leaving its group."""
        for consumer in self._real_members.keys() - set(clients) if self._real_members else ():
            if self._real_members[consumer] == group:
                del self._real_members[consumer]
                self._progress.subscribe(consumer, group, (), self._loop.now)

    def assigned(self, consumer: str, group: str, partitions: Sequence[str]) -> None:
        """From now on these count towards the group's lag."""
        self._ledger.processed[consumer] += 0
        self._evidence.put_out.discard(consumer)
        if (before := self._real_members.get(consumer, group)) != group:
            self._shared.add(consumer)
            self._progress.subscribe(consumer, before, (), self._loop.now)
        self._real_members[consumer] = group
        topics = tuple(dict.fromkeys(map(topic_of, partitions)))
        self._progress.subscribe(consumer, group, topics, self._loop.now)
        for partition in partitions:
            if partition in self._partitions:
                self._ledger.reading(group, partition)

    def fetched(self, consumer: str, partition: str, offset: int, batches: Sequence[Batch]) -> None:
        history = self._partitions[partition].history
        received = self._received.setdefault(consumer, {}).setdefault(partition, RecordSet())
        received.include(history.records_between(offset, batches[-1].end_offset))
        if group := self._real_members.get(consumer):
            end = batches[-1].end_offset
            self._progress.begins(self._progress.group(group), partition, offset)
            self._progress.reached(self._progress.group(group), partition, end, self._loop.now)
            if consumer not in self._shared and offset >= history.start:
                self._delivered(consumer, group, partition, offset, batches)
        # The first batch may begin before the offset asked for.
        count = sum(min(b.records, b.end_offset - offset) for b in batches if not b.is_marker)
        self._ledger.processed[consumer] += count

    def _delivered(
        self, consumer: str, group: str, partition: str, offset: int, batches: Sequence[Batch]
    ) -> None:
        """A real consumer's redeliveries are records that its group had been sent before."""
        reading, repeats = self._ledger.reading(group, partition), 0
        for batch in batches:
            start = max(offset, batch.base_offset)
            again = reading.repeats(batch.leader_epoch, start, batch.end_offset - start, 0)
            repeats += 0 if batch.is_marker else min(again, batch.records)
        if repeats:
            self._ledger.group(group).redelivered += repeats
            self._evidence.redelivered(
                group, partition, consumer, reading, offset, repeats, fetched=True
            )
        else:
            reading.reader, reading.read_at = consumer, self._loop.now

    def committing(self, consumer: str, group: str, partition: str, offset: int) -> None:
        """What it fetched and now commits past is processed. The rest has been skipped."""
        if received := self._received.get(consumer, {}).get(partition):
            reading = self._ledger.reading(group, partition)
            ahead = self._partitions[partition].history.records_between(offset, NEVER)
            done = received.minus(ahead).minus(reading.processed)
            reading.processed.include(done)
            self._ledger.group(group).processed += done.size

    def node_down(self, node: str) -> None:
        self._received.pop(node, None)
        if early := self._committed_early.pop(node, None):
            self._move(*early, died=node)
        if self._in_hand:
            self._in_hand = {key: held for key, held in self._in_hand.items() if held[0] != node}

    def _move(
        self,
        group: str,
        name: str,
        offset: int,
        processing: Batch | None = None,
        from_outside: bool = False,
        died: str = "",
    ) -> None:
        """A group is at `offset`. If that is further on than it has read, it skipped records."""
        partition, reading = self._partitions[name], self._ledger.reading(group, name)
        # An offset from a log that has since been truncated says nothing about this one.
        if offset <= reading.frontier or offset > partition.committed:
            return
        if processing is None or partition.history.holds(processing):
            start = reading.frontier
            if passed := reading.jump(partition.history, offset):
                self._evidence.skipped(
                    group, partition, range(start, offset), passed, from_outside, died
                )
