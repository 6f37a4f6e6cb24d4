"""The transaction coordinator's records as Kafka writes them to `__transaction_state`."""

from collections.abc import Iterable, Iterator

from kafkasim_protocol.fields import (
    NO_TAGS,
    Reader,
    array,
    compact_array,
    compact_string,
    int16,
    int32,
    int64,
    string,
    unsigned_varint,
)
from kafkasim_protocol.messages.list_transactions import STATES
from kafkasim_protocol.metadata.records import (
    RemoveTransactionRecord,
    TransactionLogRecord,
    TransactionRecord,
)
from kafkasim_protocol.names import partition_name, split_partition
from kafkasim_protocol.records.batch import Batch

_TRANSACTION_LOG_KEY = 0
# In the order of their tags.
_TAGGED = (("previous_producer_id", int64), ("next_producer_id", int64), ("client_version", int16))


def to_log(record: TransactionLogRecord, flexible: bool) -> tuple[bytes, bytes | None]:
    """Values are of the flexible version 1 once the cluster has a transaction version."""
    key = int16(_TRANSACTION_LOG_KEY) + string(record.transactional_id)
    if isinstance(record, RemoveTransactionRecord):
        return key, None
    return key, (
        int16(flexible)
        + int64(record.producer_id)
        + int16(record.producer_epoch)
        + int32(record.timeout_ms)
        + bytes([STATES.index(record.state)])
        + _partitions(record, flexible)
        + int64(record.update_timestamp)
        + int64(record.start_timestamp)
        + (_tags(record) if flexible else b"")
    )


def from_log(key: bytes, value: bytes | None) -> TransactionLogRecord:
    name = Reader(key[2:]).string()
    if value is None:
        return RemoveTransactionRecord(name)
    fields = Reader(value)
    flexible = fields.int16() > 0
    record = TransactionRecord(
        transactional_id=name,
        producer_id=fields.int64(),
        producer_epoch=fields.int16(),
        timeout_ms=fields.int32(),
        state=STATES[fields.take(1)[0]],
        partitions=tuple(_read_partitions(fields, flexible)),
        update_timestamp=fields.int64(),
        start_timestamp=fields.int64(),
    )
    tags = fields.tags() if flexible else {}
    tagged = {tag: int.from_bytes(data, signed=True) for tag, data in tags.items()}
    return record._replace(
        previous_producer_id=tagged.get(0, -1),
        next_producer_id=tagged.get(1, -1),
        client_version=tagged.get(2, 0),
    )


def records_in(batches: Iterable[Batch]) -> Iterator[TransactionLogRecord]:
    for batch in batches:
        for run in () if batch.is_marker else batch.runs():
            assert run.key is not None and not isinstance(run.value, int)
            yield from_log(run.key, run.value)


def _partitions(record: TransactionRecord, flexible: bool) -> bytes:
    if record.state == "Empty":  # A null array.
        return unsigned_varint(0) if flexible else int32(-1)
    topics: dict[str, list[bytes]] = {}
    for topic, number in map(split_partition, record.partitions):
        topics.setdefault(topic, []).append(int32(number))
    if not flexible:
        return array([string(topic) + array(numbers) for topic, numbers in topics.items()])
    return compact_array(
        [compact_string(t) + compact_array(n) + NO_TAGS for t, n in topics.items()]
    )


def _tags(record: TransactionRecord) -> bytes:
    tags = [
        unsigned_varint(tag) + unsigned_varint(len(data)) + data
        for tag, (name, write) in enumerate(_TAGGED)
        if getattr(record, name) != record._field_defaults[name]
        for data in [write(getattr(record, name))]
    ]
    return unsigned_varint(len(tags)) + b"".join(tags)


def _read_partitions(fields: Reader, flexible: bool) -> Iterator[str]:
    def length() -> int:
        return fields.unsigned_varint() - 1 if flexible else fields.int32()

    for _ in range(length()):
        topic = fields.compact_string() if flexible else fields.string()
        for _ in range(length()):
            yield partition_name(topic, fields.int32())
        if flexible:
            fields.tags()
