"""Finds a record that somebody sent, and says how far it has got."""

from itertools import islice

from kafkasim.observe.ranges import RecordSet
from kafkasim.observe.recorder import Recorder
from kafkasim.observe.report import Data
from kafkasim.spec.actions.client_changes import CONSOLE_PRODUCER
from kafkasim_actors.observer import LogView
from kafkasim_protocol.names import client_of
from kafkasim_protocol.records.batch import Batch

MAX_FOUND = 10
SPANS_LOOKED_AT = 50_000


def sent(recorder: Recorder, topic: str) -> list[Data]:
    """Where the produce action's latest records are, newest first."""
    states = recorder.image.metadata.partitions_of(topic)
    found: list[tuple[int, int, str]] = []
    for state in states:
        spans = reversed(recorder.ledger.partitions[state.name].history.spans)
        places = (
            (span.timestamp, offset, state.name)
            for span in islice(spans, SPANS_LOOKED_AT // len(states) + 1)
            if client_of(span.origin) == CONSOLE_PRODUCER
            for offset in reversed(range(span.offset, span.offset + span.length))
        )
        found += islice(places, MAX_FOUND)
    latest = sorted(found, reverse=True)[:MAX_FOUND]
    return [{"partition": name, "offset": offset} for _, offset, name in latest]


def progress(recorder: Recorder, partition: str, offset: int, broker: int | None) -> Data:
    """Of the record that a broker, or the latest leader, has at that offset, if it has one."""
    ledger = recorder.ledger.partitions[partition]
    batch = _batch_at(ledger.log if broker is None else ledger.replicas.get(broker), offset)
    if batch is None:
        return {"replicas": [], "committed": False, "acked": False, "processed_by": []}
    serial = batch.serial + offset - batch.base_offset
    record = RecordSet()
    record[batch.origin].add(serial, serial + 1)

    def holds(log: LogView | None) -> bool:
        # After a truncation, the same offset names another record.
        other = _batch_at(log, offset)
        return other is not None and other.leader_epoch == batch.leader_epoch

    return {
        "replicas": [b for b, log in sorted(ledger.replicas.items()) if holds(log)],
        "committed": holds(ledger.log) and offset < ledger.committed,
        "acked": not record.minus(ledger.acked).size,
        "processed_by": [
            group
            for group, account in sorted(recorder.ledger.groups.items())
            if (reading := account.readings.get(partition))
            and not record.minus(reading.processed).size
        ],
    }


def _batch_at(log: LogView | None, offset: int) -> Batch | None:
    if log is None or not log.start_offset <= offset < log.end_offset:
        return None
    batch = next(log.batches_from(offset), None)
    if batch is None:
        return None
    delta = offset - batch.base_offset
    return batch if any(r.offset_delta <= delta < r.end_delta for r in batch.runs(delta)) else None
