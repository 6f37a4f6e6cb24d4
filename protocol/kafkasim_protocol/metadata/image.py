"""The state that replaying the controller's records builds."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, assert_never

from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.messages.common import (
    CLUSTER_DEFAULT,
    TopicIdPartition,
    TopicIdPartitions,
    broker_resource,
    topic_resource,
)
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.metadata.consumer_group_image import ConsumerGroupImage
from kafkasim_protocol.metadata.pending_offsets import PendingOffsets
from kafkasim_protocol.metadata.records import (
    BrokerRecord,
    ConfigRecord,
    ControllerEpochRecord,
    CoordinatorRecord,
    GroupLogRecord,
    GroupRecord,
    LogRecord,
    MetadataRecord,
    OffsetCommitRecord,
    PartitionRecord,
    PendingOffsetsRecord,
    ProducerIdsRecord,
    RemoveClassicGroupRecord,
    RemoveConsumerGroupRecord,
    RemoveGroupRecord,
    RemoveOffsetsRecord,
    RemoveTopicRecord,
    RemoveTransactionRecord,
    SnapshotFooterRecord,
    TopicRecord,
    TransactionEndRecord,
    TransactionRecord,
    UnregisterBrokerRecord,
)
from kafkasim_protocol.names import OFFSETS_TOPIC, partition_name, split_partition
from kafkasim_protocol.settings import BrokerConfig, TopicConfig, broker_config, topic_config


@lru_cache(maxsize=256)
def _broker_config(values: tuple[tuple[str, str], ...]) -> BrokerConfig:
    """Each decision asks for the settings, which seldom change and are slow to read."""
    return broker_config(dict(values))


@lru_cache(maxsize=4)
def _names(topic: str, partitions: int) -> tuple[str, ...]:
    """Each broker that describes a wide topic would make and hash them all again."""
    return tuple(partition_name(topic, number) for number in range(partitions))


class MetadataImage:
    """Brokers, topics and settings, as of `offset` records."""

    def __init__(self) -> None:
        self.offset = 0
        self.controller = ControllerEpochRecord("", 0)
        self.brokers: dict[int, BrokerRecord] = {}
        self.topics: dict[str, TopicRecord] = {}
        self.topic_names: dict[int, str] = {}  # By id.
        self.partitions: dict[str, PartitionRecord] = {}
        self.configs: dict[str, dict[str, str]] = {}
        self.next_producer_id = 0

    def apply(self, record: MetadataRecord) -> None:
        self.offset += 1
        match record:
            case PartitionRecord():
                self.partitions[record.name] = record
            case BrokerRecord():
                self.brokers[record.broker_id] = record
            case UnregisterBrokerRecord():
                del self.brokers[record.broker_id]
            case TopicRecord():
                self.topics[record.name] = record
                self.topic_names[record.topic_id] = record.name
            case RemoveTopicRecord():
                for partition in self.partitions_of(record.name):
                    del self.partitions[partition.name]
                del self.topic_names[self.topics.pop(record.name).topic_id]
                self.configs.pop(topic_resource(record.name), None)
            case ConfigRecord():
                self.configs[record.resource] = record.values
            case ProducerIdsRecord():
                self.next_producer_id = record.next_producer_id
            case ControllerEpochRecord():
                self.controller = record
            case SnapshotFooterRecord():
                self.offset = record.offset
            case _:
                assert_never(record)

    def snapshot(self) -> Iterator[MetadataRecord]:
        yield self.controller
        yield from self.brokers.values()
        yield from (ConfigRecord(resource, values) for resource, values in self.configs.items())
        yield from self.topics.values()
        yield from self.partitions.values()
        yield ProducerIdsRecord(self.next_producer_id)
        yield SnapshotFooterRecord(self.offset)

    def partitions_of(self, topic: str) -> list[PartitionRecord]:
        return [self.partitions[name] for name in _names(topic, self.topics[topic].partitions)]

    def offsets_partition_of(self, group: str) -> str:
        """The group's partition of the offsets topic. Empty if there is no such topic."""
        if (topic := self.topics.get(OFFSETS_TOPIC)) is None:
            return ""
        return partition_name(OFFSETS_TOPIC, offsets_partition_for(group, topic.partitions))

    def with_ids(self, partitions: Iterable[str]) -> TopicIdPartitions:
        """These partitions by topic id, leaving out those that do not exist."""
        split = map(split_partition, self.partitions.keys() & set(partitions))
        return tuple(sorted((self.topics[topic].topic_id, number) for topic, number in split))

    def with_names(self, partitions: Iterable[TopicIdPartition]) -> tuple[str, ...]:
        """The reverse of `with_ids`."""
        names = self.topic_names
        return tuple(partition_name(names[t], number) for t, number in partitions if t in names)

    def is_active(self, broker_id: int) -> bool:
        broker = self.brokers.get(broker_id)
        return broker is not None and broker.active

    def unfenced_brokers(self) -> list[int]:
        return sorted(broker.broker_id for broker in self.brokers.values() if not broker.fenced)

    def broker_config(self, static: dict[str, str], broker_id: int = -1) -> BrokerConfig:
        """A node's own file, overridden by the cluster's defaults, then by its own overrides."""
        shared = self.configs.get(CLUSTER_DEFAULT, {})
        values = static | shared | self.configs.get(broker_resource(broker_id), {})
        return _broker_config(tuple(values.items()))

    def topic_config(self, defaults: BrokerConfig, topic: str) -> TopicConfig:
        return topic_config(defaults, self.configs.get(topic_resource(topic), {}))


class StoredOffset(NamedTuple):
    committed: CommittedOffset
    timestamp: int


class GroupImage:
    """Each group's last stored generation, and its offsets with the time of their commit."""

    def __init__(self) -> None:
        self.groups: dict[str, GroupRecord] = {}
        self.consumer_groups: dict[str, ConsumerGroupImage] = {}
        self.offsets: dict[str, dict[str, StoredOffset]] = {}
        self.pending = PendingOffsets()

    def apply(self, record: GroupLogRecord) -> None:
        for commit in self.pending.apply(record):
            self._store(commit)
        match record:
            case OffsetCommitRecord():
                self._store(record)
            case PendingOffsetsRecord() | TransactionEndRecord():
                pass
            case RemoveOffsetsRecord():
                for partition in record.partitions:
                    # Compaction may have left only the tombstone.
                    self.offsets.get(record.group, {}).pop(partition, None)
            case GroupRecord():
                self.groups[record.group] = record
            case RemoveGroupRecord():
                self.groups.pop(record.group, None)
                if not self.offsets.get(record.group):  # They have tombstones of their own.
                    self.offsets.pop(record.group, None)
            case RemoveClassicGroupRecord():
                self.groups.pop(record.group, None)
            case RemoveConsumerGroupRecord():
                self.consumer_groups.pop(record.group, None)
            case _:
                if record.group not in self.consumer_groups:
                    self.consumer_groups[record.group] = ConsumerGroupImage(record.group)
                self.consumer_groups[record.group].apply(record)

    def _store(self, commit: OffsetCommitRecord) -> None:
        offsets = self.offsets.setdefault(commit.group, {})
        for offset in commit.offsets:
            offsets[offset.partition] = StoredOffset(offset, commit.timestamp)

    def forget(self, group: str) -> None:
        """As if none of its records had been written."""
        self.groups.pop(group, None)
        self.consumer_groups.pop(group, None)
        self.offsets.pop(group, None)

    def snapshot(self) -> Iterator[CoordinatorRecord]:
        yield from self.groups.values()
        for consumer_group in self.consumer_groups.values():
            yield from consumer_group.snapshot()
        for group, offsets in self.offsets.items():
            for stored in offsets.values():
                yield OffsetCommitRecord(group, (stored.committed,), stored.timestamp)
        yield from self.pending.snapshot()


class ClusterImage:
    """Everything that the controller's log holds."""

    def __init__(self, records: Iterable[LogRecord] = ()) -> None:
        self.metadata = MetadataImage()
        self.groups = GroupImage()
        self.transactions: dict[str, TransactionRecord] = {}
        for record in records:
            self.apply(record)

    def apply(self, record: LogRecord) -> None:
        if isinstance(record, MetadataRecord):
            self.metadata.apply(record)
        elif isinstance(record, TransactionRecord):
            self.transactions[record.transactional_id] = record
        elif isinstance(record, RemoveTransactionRecord):
            self.transactions.pop(record.transactional_id, None)
        else:
            self.groups.apply(record)

    def snapshot(self) -> Iterator[LogRecord]:
        yield from self.metadata.snapshot()
        yield from self.groups.snapshot()
        yield from self.transactions.values()
