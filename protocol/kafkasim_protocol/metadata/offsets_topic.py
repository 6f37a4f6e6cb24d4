"""The group coordinator's records as Kafka writes them to `__consumer_offsets`.

A key starts with its record's type, and a value with its version. A record with no value is a
tombstone, which lets compaction forget its key.
"""

from collections.abc import Callable, Iterable, Iterator

from kafkasim_protocol.fields import (
    NO_TAGS,
    Reader,
    array,
    compact_string,
    int16,
    int32,
    int64,
    string,
)
from kafkasim_protocol.messages.join_group import GroupProtocol
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.metadata import consumer_group_format
from kafkasim_protocol.metadata.records import (
    CoordinatorRecord,
    GroupLogRecord,
    GroupRecord,
    MemberRecord,
    OffsetCommitRecord,
    PendingOffset,
    PendingOffsetsRecord,
    RemoveClassicGroupRecord,
    RemoveGroupRecord,
    RemoveOffsetsRecord,
    TransactionEndRecord,
)
from kafkasim_protocol.names import partition_name, split_partition
from kafkasim_protocol.records.batch import Batch, coordinator_epoch_of

KeyValue = tuple[bytes, bytes | None]

_OFFSET_COMMIT, _GROUP_METADATA = 1, 2
_OFFSET_COMMIT_VERSION, _GROUP_METADATA_VERSION = 4, 3


def to_log(record: CoordinatorRecord, epoch_ms: int = 0) -> list[KeyValue]:
    match record:
        case OffsetCommitRecord():
            return [
                (_offset_key(record.group, o.partition), _offset_value(o, record.timestamp))
                for o in record.offsets
            ]
        case PendingOffsetsRecord():  # Only the batch around them tells them from other commits.
            return [
                (
                    _offset_key(record.group, o.committed.partition),
                    _offset_value(o.committed, o.timestamp),
                )
                for o in record.offsets
            ]
        case RemoveOffsetsRecord():
            return [(_offset_key(record.group, name), None) for name in record.partitions]
        case GroupRecord():
            return [(_group_key(record.group), _group_value(record))]
        case RemoveGroupRecord() | RemoveClassicGroupRecord():
            return [(_group_key(record.group), None)]
        case _:
            return consumer_group_format.entries(record, epoch_ms)


def from_log(key: bytes, value: bytes | None) -> CoordinatorRecord:
    """Reads what `to_log` wrote. Nobody but a coordinator can write to the topic."""
    key_fields, value_fields = Reader(key), None
    if value is not None:
        value_fields = Reader(value)
        value_fields.int16()  # The version.
    return _READERS[key_fields.int16()](key_fields, value_fields)


def records_in(batches: Iterable[Batch]) -> Iterator[GroupLogRecord]:
    for batch in batches:
        producer = batch.producer_id, batch.producer_epoch
        if batch.is_marker:
            yield TransactionEndRecord(*producer, batch.commits, coordinator_epoch_of(batch))
            continue
        for run in batch.runs():
            assert run.key is not None and not isinstance(run.value, int)
            record = from_log(run.key, run.value)
            if batch.transactional and isinstance(record, OffsetCommitRecord):
                pending = PendingOffset(*producer, record.offsets[0], record.timestamp)
                record = PendingOffsetsRecord(record.group, (pending,))
            yield record


# OffsetCommitKey and OffsetCommitValue


def _offset_key(group: str, partition: str) -> bytes:
    topic, number = split_partition(partition)
    return int16(_OFFSET_COMMIT) + string(group) + string(topic) + int32(number)


def _offset_value(offset: CommittedOffset, timestamp: int) -> bytes:
    return (
        int16(_OFFSET_COMMIT_VERSION)
        + int64(offset.offset)
        + int32(offset.leader_epoch)
        + compact_string(offset.metadata)
        + int64(timestamp)
        + NO_TAGS
    )


def _read_offset(key: Reader, value: Reader | None) -> CoordinatorRecord:
    group, partition = key.string(), partition_name(key.string(), key.int32())
    if value is None:
        return RemoveOffsetsRecord(group, (partition,))
    offset = CommittedOffset(
        partition, offset=value.int64(), leader_epoch=value.int32(), metadata=value.compact_string()
    )
    return OffsetCommitRecord(group, (offset,), timestamp=value.int64())


# GroupMetadataKey and GroupMetadataValue


def _group_key(group: str) -> bytes:
    return int16(_GROUP_METADATA) + string(group)


def _group_value(record: GroupRecord) -> bytes:
    return (
        int16(_GROUP_METADATA_VERSION)
        + string(record.protocol_type)
        + int32(record.generation)
        + string(record.protocol or None)
        + string(record.leader or None)
        + int64(record.timestamp)
        + array([_member(member, record.protocol) for member in record.members])
    )


def _member(member: MemberRecord, protocol: str) -> bytes:
    """Only the chosen protocol is kept, so the next coordinator knows of no other."""
    subscription = next(p.metadata for p in member.protocols if p.name == protocol)
    return (
        string(member.member_id)
        + string(member.instance_id)
        + string(member.client_id)
        + string("")  # The client's host. Simulated nodes have no addresses.
        + int32(member.rebalance_timeout_ms)
        + int32(member.session_timeout_ms)
        + int32(len(subscription))
        + subscription
        + int32(len(member.assignment))
        + member.assignment
    )


def _read_group(key: Reader, value: Reader | None) -> CoordinatorRecord:
    if value is None:
        return RemoveGroupRecord(key.string())
    record = GroupRecord(
        group=key.string(),
        protocol_type=value.string(),
        generation=value.int32(),
        protocol=value.string(),
        leader=value.string(),
        timestamp=value.int64(),
    )
    members = tuple(_read_member(value, record.protocol) for _ in range(value.int32()))
    return record._replace(members=members)


def _read_member(value: Reader, protocol: str) -> MemberRecord:
    member_id, instance_id, client_id = value.string(), value.nullable_string(), value.string()
    value.string()  # The client's host.
    return MemberRecord(
        member_id=member_id,
        instance_id=instance_id,
        client_id=client_id,
        rebalance_timeout_ms=value.int32(),
        session_timeout_ms=value.int32(),
        protocols=(GroupProtocol(protocol, value.take(value.int32())),),
        assignment=value.take(value.int32()),
    )


_READERS: dict[int, Callable[[Reader, Reader | None], CoordinatorRecord]] = {
    _OFFSET_COMMIT: _read_offset,
    _GROUP_METADATA: _read_group,
    **consumer_group_format.READERS,
}
