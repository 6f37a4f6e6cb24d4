"""Transactions are atomic, isolated and fenced (KIP-98, KIP-890).

How one ended comes from the markers in the history, whatever a broker's indexes say.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from kafkasim.check.cluster import Partition
from kafkasim.check.violations import Violate
from kafkasim_actors.observer import LogView
from kafkasim_protocol.messages.fetch import AbortedTransaction
from kafkasim_protocol.metadata.records import TransactionRecord
from kafkasim_protocol.names import TRANSACTIONS_TOPIC, topic_of
from kafkasim_protocol.records.batch import Batch

_base_offset = attrgetter("base_offset")
_COMMITS = {
    "PrepareCommit": True,
    "CompleteCommit": True,
    "PrepareAbort": False,
    "CompleteAbort": False,
}
_AT_REST = ("Empty", "CompleteCommit", "CompleteAbort")  # Every marker has been written.


class _Transactions:
    """Those of one partition, by producer id."""

    def __init__(self) -> None:
        self.open: dict[int, int] = {}  # The offset at which each began.
        self.markers = defaultdict[int, list[Batch]](list)

    def append(self, batch: Batch) -> None:
        if batch.is_marker:
            self.open.pop(batch.producer_id, None)
            self.markers[batch.producer_id].append(batch)
        else:
            self.open.setdefault(batch.producer_id, batch.base_offset)

    def marker_after(self, batch: Batch) -> Batch | None:
        markers = self.markers.get(batch.producer_id, [])
        place = bisect_left(markers, batch.base_offset, key=_base_offset)
        return markers[place] if place < len(markers) else None


class TransactionAudit:
    def __init__(self, partitions: Mapping[str, Partition], violate: Violate) -> None:
        self._partitions = partitions
        self._violate = violate
        self._logs: dict[str, _Transactions] = {}
        self._stored: dict[int, TransactionRecord] = {}  # The latest, by producer id.
        self._at_rest: dict[int, int] = {}  # The latest epoch in which each was so.
        # Without it Kafka takes a write that the coordinator has not heard of (KIP-890).
        self.verified = True
        self._coordinators_forgot = False
        self.overruled: set[int] = set()  # Producer ids for which an operator has sent a marker.

    def became_leader(self, partition: Partition) -> None:
        if topic_of(partition.name) == TRANSACTIONS_TOPIC and _has_lost_records(partition):
            self._coordinators_forgot = True
        if partition.name in self._logs:
            self._logs[partition.name] = log = _Transactions()
            for batch in partition.history.batches:
                if batch.transactional:
                    log.append(batch)

    def topic_deleted(self, topic: str) -> None:
        self._coordinators_forgot |= topic == TRANSACTIONS_TOPIC
        for name in self._logs:
            if topic_of(name) == topic:
                self._logs[name] = _Transactions()

    def topic_grew(self, topic: str) -> None:
        """An id may then have two coordinators."""
        self._coordinators_forgot |= topic == TRANSACTIONS_TOPIC

    def forget_below(self, partition: str, offset: int) -> None:
        for markers in self._logs[partition].markers.values() if partition in self._logs else ():
            del markers[: bisect_left(markers, offset, key=_base_offset)]

    def seen_in(self, partition: str) -> None:
        """Some leader, who may have been deposed, has written a transaction's batch there."""
        if partition not in self._logs:
            self._logs[partition] = _Transactions()

    def appending(self, partition: Partition, batch: Batch) -> None:
        log, stored = self._logs[partition.name], self._stored.get(batch.producer_id)
        if stored and self._promised(partition):
            if not batch.is_marker:
                self._check_epoch(partition, batch, stored)
            elif (
                batch.producer_id in log.open
                and batch.producer_id not in self.overruled
                and _COMMITS.get(stored.state) != batch.commits
            ):
                detail = (
                    f"the marker at offset {batch.base_offset} of {partition.name}"
                    f" {'commits' if batch.commits else 'aborts'} a transaction whose state is"
                    f" {stored.state}"
                )
                self._violate("transactions_are_atomic", stored.transactional_id, detail)
        log.append(batch)

    def _check_epoch(self, partition: Partition, batch: Batch, stored: TransactionRecord) -> None:
        """Until the markers are written, an old epoch's write may get in, and is aborted."""
        if batch.producer_epoch < (epoch := self._at_rest.get(batch.producer_id, -1)):
            detail = (
                f"{partition.name} took a write in epoch {batch.producer_epoch}, at offset"
                f" {batch.base_offset}, after epoch {epoch} had fenced it"
            )
            self._violate("fenced_producers_cannot_write", stored.transactional_id, detail)

    def changed(self, record: TransactionRecord) -> None:
        known = self._stored.get(record.producer_id)
        if known and _age(record) < _age(known):
            return  # A deposed coordinator has heard late of its own write.
        self._stored[record.producer_id] = record
        if record.state not in _AT_REST:
            return
        self._at_rest[record.producer_id] = record.producer_epoch
        for name, log in self._logs.items():
            if record.producer_id in log.open and self._promised(self._partitions[name]):
                detail = (
                    f"its state is {record.state}, and {name} has no marker for its records from"
                    f" offset {log.open[record.producer_id]}"
                )
                self._violate("transactions_are_atomic", record.transactional_id, detail)

    def ended(self, producer: str, producer_id: int, epoch: int, committed: bool) -> None:
        """What a producer was told must be what was decided, unless more has happened since."""
        stored = self._stored.get(producer_id)
        if stored is None or stored.producer_epoch != epoch or self._coordinators_forgot:
            return
        if _COMMITS.get(stored.state) != committed:
            told = "committed" if committed else "aborted"
            detail = f"{producer} was told that it had {told}, and its state is {stored.state}"
            self._violate("transactions_are_atomic", stored.transactional_id, detail)

    def served(
        self,
        partition: Partition,
        log: LogView,
        batches: Sequence[Batch],
        aborted: Sequence[AbortedTransaction],
    ) -> None:
        known, leader = self._logs.get(partition.name), partition.leader
        if known and leader and leader.log is log and not partition.rewritten:
            known_from = partition.history.exact_from
            for problem in _wrongly_served(known, known_from, log, batches, aborted):
                self._violate("read_committed", partition.name, f"broker {leader.broker} {problem}")

    def given(self, consumer: str, partition: Partition, batch: Batch) -> None:
        """To a read_committed consumer, whose client has the aborted records to leave out."""
        if _has_lost_records(partition) or not partition.history.holds(batch):
            return
        marker = self._logs[partition.name].marker_after(batch)
        if batch.base_offset >= partition.history.exact_from and not (
            marker and marker.commits and not batch.is_marker
        ):
            what = "a marker" if batch.is_marker else "records that were not committed"
            detail = f"{consumer} was given {what}, at offset {batch.base_offset}"
            self._violate("read_committed", partition.name, detail)

    def _promised(self, partition: Partition) -> bool:
        return self.verified and not self._coordinators_forgot and not _has_lost_records(partition)


def _has_lost_records(partition: Partition) -> bool:
    """An unclean election can take a marker, or a coordinator's decision, with it."""
    return partition.unclean_epoch >= 0


def _age(record: TransactionRecord) -> tuple[int, int]:
    return record.producer_epoch, record.update_timestamp


def _wrongly_served(
    known: _Transactions,
    known_from: int,  # A new leader may still have what the last one deleted, markers included.
    log: LogView,
    batches: Sequence[Batch],
    aborted: Sequence[AbortedTransaction],
) -> Iterator[str]:
    # Retention can delete the start of an open transaction, and readers then get no further.
    oldest = min((first for first in known.open.values() if first >= log.start_offset), default=-1)
    if 0 <= oldest < batches[-1].end_offset:
        yield f"served records past offset {oldest}, where an open transaction begins"
    ended: dict[int, int] = {}  # The offset of each producer's latest marker among the batches.
    for batch in batches:
        producer, offset = batch.producer_id, batch.base_offset
        if batch.is_marker:
            ended[producer] = offset
        elif batch.transactional and offset >= known_from:
            marker = known.marker_after(batch)
            hidden = any(
                each.producer_id == producer
                and ended.get(producer, -1) < each.first_offset < batch.end_offset
                for each in aborted
            )
            if marker is None or marker.base_offset >= log.high_watermark:
                yield f"served offset {offset}, whose transaction has no committed marker"
            elif hidden == marker.commits:
                truth = "committed" if marker.commits else "aborted"
                yield f"told a consumer the wrong outcome of offset {offset}, which was {truth}"
