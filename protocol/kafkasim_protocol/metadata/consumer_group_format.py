"""A consumer group's records (KIP-848) as Kafka writes them to `__consumer_offsets`."""

from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import assert_never

from kafkasim_protocol.fields import (
    NO_TAGS,
    Reader,
    compact_array,
    compact_bytes,
    compact_string,
    first_tag,
    int8,
    int16,
    int32,
    int64,
    string,
)
from kafkasim_protocol.messages.common import TopicIdPartition, TopicIdPartitions
from kafkasim_protocol.messages.join_group import GroupProtocol
from kafkasim_protocol.metadata.records import (
    AssignmentEpochRecord,
    ConsumerGroupRecord,
    CoordinatorRecord,
    CurrentAssignmentRecord,
    GroupEpochRecord,
    RegularExpressionRecord,
    RemoveConsumerGroupRecord,
    RemoveMemberRecord,
    RemoveRegularExpressionRecord,
    SubscriptionRecord,
    TargetAssignmentRecord,
)
from kafkasim_protocol.names import topic_id_in, topic_uuid

# The types of record. Kafka 4.1 writes only tombstones of partition metadata.
_GROUP, _PARTITION_METADATA, _MEMBER, _TARGET_EPOCH, _TARGET, _CURRENT = range(3, 9)
_REGEX = 16
_VERSION = int16(0)


def entries(
    record: ConsumerGroupRecord | RemoveConsumerGroupRecord, epoch_ms: int
) -> list[tuple[bytes, bytes | None]]:
    """Its keys and values. Topics' UUIDs follow from `epoch_ms`."""

    def key(kind: int, *rest: str) -> bytes:
        return int16(kind) + b"".join(map(string, (record.group, *rest)))

    match record:
        case GroupEpochRecord():
            tags = first_tag(int64(record.metadata_hash)) if record.metadata_hash else NO_TAGS
            return [(key(_GROUP), _VERSION + int32(record.epoch) + tags)]
        case AssignmentEpochRecord():
            return [(key(_TARGET_EPOCH), _VERSION + int32(record.epoch) + NO_TAGS)]
        case SubscriptionRecord():
            return [(key(_MEMBER, record.member_id), _VERSION + _subscription(record))]
        case TargetAssignmentRecord():
            value = _partitions(record.partitions, epoch_ms)
            return [(key(_TARGET, record.member_id), _VERSION + value + NO_TAGS)]
        case CurrentAssignmentRecord():
            value = int32(record.epoch) + int32(record.previous_epoch) + int8(record.state)
            value += _partitions(record.assigned, epoch_ms) + _partitions(record.revoking, epoch_ms)
            return [(key(_CURRENT, record.member_id), _VERSION + value + NO_TAGS)]
        case RegularExpressionRecord():
            value = _strings(record.topics) + int64(record.version) + int64(record.timestamp)
            return [(key(_REGEX, record.regex), _VERSION + value + NO_TAGS)]
        case RemoveMemberRecord():
            return [(key(kind, record.member_id), None) for kind in (_CURRENT, _TARGET, _MEMBER)]
        case RemoveRegularExpressionRecord():
            return [(key(_REGEX, record.regex), None)]
        case RemoveConsumerGroupRecord():
            return [(key(kind), None) for kind in (_TARGET_EPOCH, _PARTITION_METADATA, _GROUP)]
        case _:
            assert_never(record)


def _strings(texts: tuple[str, ...]) -> bytes:
    return compact_array([compact_string(text) for text in texts])


def _partitions(partitions: TopicIdPartitions, epoch_ms: int) -> bytes:
    return compact_array(
        [
            topic_uuid(epoch_ms, topic) + compact_array([int32(n) for _, n in of_topic]) + NO_TAGS
            for topic, of_topic in groupby(partitions, itemgetter(0))
        ]
    )


def _subscription(member: SubscriptionRecord) -> bytes:
    classic = int8(0)  # Null. This tagged field is left out only when it is an empty struct.
    if member.classic:
        offers = [
            compact_string(p.name) + compact_bytes(p.metadata) + NO_TAGS for p in member.protocols
        ]
        classic = int8(1) + int32(member.session_timeout_ms) + compact_array(offers) + NO_TAGS
    return (
        compact_string(member.instance_id)
        + compact_string(member.rack)
        + compact_string(member.client_id)
        + compact_string("")  # The client's host. Simulated nodes have no addresses.
        + _strings(member.topics)
        + compact_string(member.regex)
        + int32(member.rebalance_timeout_ms)
        + compact_string(member.assignor)
        + first_tag(classic)
    )


def _read_strings(value: Reader) -> tuple[str, ...]:
    return tuple(value.compact_string() for _ in value.compact_array())


def _read_partitions(value: Reader) -> TopicIdPartitions:
    partitions: list[TopicIdPartition] = []
    for _ in value.compact_array():
        topic_id = topic_id_in(value.take(16))
        partitions += ((topic_id, value.int32()) for _ in value.compact_array())
        value.tags()
    return tuple(partitions)


def _read_group(key: Reader, value: Reader | None) -> CoordinatorRecord:
    if value is None:
        return RemoveConsumerGroupRecord(key.string())
    return GroupEpochRecord(key.string(), value.int32(), int.from_bytes(value.tags().get(0, b"")))


def _read_target_epoch(key: Reader, value: Reader | None) -> CoordinatorRecord:
    if value is None:
        return RemoveConsumerGroupRecord(key.string())
    return AssignmentEpochRecord(key.string(), value.int32())


def _read_subscription(key: Reader, value: Reader | None) -> CoordinatorRecord:
    group, member_id = key.string(), key.string()
    if value is None:
        return RemoveMemberRecord(group, member_id)
    instance_id, rack, client_id, _host = (value.compact_string() for _ in range(4))
    member = SubscriptionRecord(
        group=group,
        member_id=member_id,
        instance_id=instance_id or None,
        rack=rack or None,
        client_id=client_id,
        topics=_read_strings(value),
        regex=value.compact_string(),
        rebalance_timeout_ms=value.int32(),
        assignor=value.compact_string() or None,
    )
    classic = Reader(value.tags()[0])
    if not classic.int8():
        return member
    timeout_ms, offers = classic.int32(), []
    for _ in classic.compact_array():
        offers.append(GroupProtocol(classic.compact_string(), classic.compact_bytes()))
        classic.tags()
    return member._replace(session_timeout_ms=timeout_ms, protocols=tuple(offers))


def _read_target(key: Reader, value: Reader | None) -> CoordinatorRecord:
    if value is None:
        return RemoveMemberRecord(key.string(), key.string())
    return TargetAssignmentRecord(key.string(), key.string(), _read_partitions(value))


def _read_current(key: Reader, value: Reader | None) -> CoordinatorRecord:
    if value is None:
        return RemoveMemberRecord(key.string(), key.string())
    return CurrentAssignmentRecord(
        group=key.string(),
        member_id=key.string(),
        epoch=value.int32(),
        previous_epoch=value.int32(),
        state=value.int8(),
        assigned=_read_partitions(value),
        revoking=_read_partitions(value),
    )


def _read_regex(key: Reader, value: Reader | None) -> CoordinatorRecord:
    if value is None:
        return RemoveRegularExpressionRecord(key.string(), key.string())
    return RegularExpressionRecord(
        group=key.string(),
        regex=key.string(),
        topics=_read_strings(value),
        version=value.int64(),
        timestamp=value.int64(),
    )


# Tombstones that are written together each read as the whole removal.
READERS: dict[int, Callable[[Reader, Reader | None], CoordinatorRecord]] = {
    _GROUP: _read_group,
    _PARTITION_METADATA: _read_group,
    _TARGET_EPOCH: _read_target_epoch,
    _MEMBER: _read_subscription,
    _TARGET: _read_target,
    _CURRENT: _read_current,
    _REGEX: _read_regex,
}
