"""The entries of the controller's log. Each holds the whole new state of one thing."""

from enum import IntEnum
from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import TopicIdPartitions
from kafkasim_protocol.messages.join_group import GroupProtocol
from kafkasim_protocol.messages.offset_commit import CommittedOffset


@message
class ControllerEpochRecord(NamedTuple):
    controller: str
    epoch: int
    zookeeper: bool = False


@message
class BrokerRecord(NamedTuple):
    broker_id: int
    epoch: int
    incarnation: int
    rack: str | None
    fenced: bool = True
    in_controlled_shutdown: bool = False
    offline_partitions: tuple[str, ...] = ()  # Its replicas in failed log directories.

    @property
    def active(self) -> bool:
        return not self.fenced and not self.in_controlled_shutdown


@message
class UnregisterBrokerRecord(NamedTuple):
    broker_id: int


@message
class TopicRecord(NamedTuple):
    name: str
    topic_id: int
    partitions: int


@message
class RemoveTopicRecord(NamedTuple):
    name: str


@message
class PartitionRecord(NamedTuple):
    name: str
    topic_id: int
    replicas: tuple[int, ...]
    isr: tuple[int, ...]
    leader: int
    leader_epoch: int = 0
    partition_epoch: int = 0
    elr: tuple[int, ...] = ()
    last_known_leader: int = -1
    adding: tuple[int, ...] = ()
    removing: tuple[int, ...] = ()
    unclean: bool = False  # This leader came from an unclean election.


@message
class ConfigRecord(NamedTuple):
    resource: str
    values: dict[str, str]


@message
class ProducerIdsRecord(NamedTuple):
    next_producer_id: int


@message
class SnapshotFooterRecord(NamedTuple):
    offset: int


class MemberRecord(NamedTuple):
    member_id: str
    instance_id: str | None
    client_id: str
    session_timeout_ms: int
    rebalance_timeout_ms: int
    protocols: tuple[GroupProtocol, ...]
    assignment: bytes


@message
class GroupRecord(NamedTuple):
    group: str
    generation: int = 0
    protocol_type: str = ""
    protocol: str = ""
    leader: str = ""
    members: tuple[MemberRecord, ...] = ()
    timestamp: int = 0


@message
class RemoveGroupRecord(NamedTuple):
    group: str


@message
class RemoveClassicGroupRecord(NamedTuple):
    """It has become a consumer group, which keeps its offsets."""

    group: str


@message
class GroupEpochRecord(NamedTuple):
    """Kafka's ConsumerGroupMetadata."""

    group: str
    epoch: int = 0
    metadata_hash: int = 0  # Of the subscribed topics, to tell when they have changed.


@message
class AssignmentEpochRecord(NamedTuple):
    """Kafka's ConsumerGroupTargetAssignmentMetadata: the group epoch that the target is for."""

    group: str
    epoch: int


@message
class SubscriptionRecord(NamedTuple):
    """Kafka's ConsumerGroupMemberMetadata."""

    group: str
    member_id: str
    instance_id: str | None = None
    rack: str | None = None
    client_id: str = ""
    topics: tuple[str, ...] = ()
    regex: str = ""
    rebalance_timeout_ms: int = -1
    assignor: str | None = None
    # Only a member that speaks the classic protocol has these.
    session_timeout_ms: int = -1
    protocols: tuple[GroupProtocol, ...] = ()

    @property
    def classic(self) -> bool:
        return bool(self.protocols)


@message
class TargetAssignmentRecord(NamedTuple):
    """Kafka's ConsumerGroupTargetAssignmentMember: what a member is to end up with."""

    group: str
    member_id: str
    partitions: TopicIdPartitions


class MemberState(IntEnum):
    """Records carry these as plain integers, so compare them with `==`."""

    STABLE = 0
    UNREVOKED_PARTITIONS = 1  # It has yet to confirm that it has given some up.
    UNRELEASED_PARTITIONS = 2  # It waits for some that others have yet to give up.


@message
class CurrentAssignmentRecord(NamedTuple):
    """Kafka's ConsumerGroupCurrentMemberAssignment: how far a member is on the way there."""

    group: str
    member_id: str
    epoch: int = 0
    previous_epoch: int = -1
    state: int = MemberState.STABLE
    assigned: TopicIdPartitions = ()
    revoking: TopicIdPartitions = ()


@message
class RemoveMemberRecord(NamedTuple):
    """Its subscription, its target and its current assignment."""

    group: str
    member_id: str


@message
class RegularExpressionRecord(NamedTuple):
    """Kafka's ConsumerGroupRegularExpression: the topics that matched, as of a metadata offset."""

    group: str
    regex: str
    topics: tuple[str, ...]
    version: int
    timestamp: int


@message
class RemoveRegularExpressionRecord(NamedTuple):
    group: str
    regex: str


@message
class RemoveConsumerGroupRecord(NamedTuple):
    """Its epochs. Its members and expressions have been removed before, and its offsets stay."""

    group: str


@message
class OffsetCommitRecord(NamedTuple):
    group: str
    offsets: tuple[CommittedOffset, ...]
    timestamp: int
    generation: int = -1


@message
class RemoveOffsetsRecord(NamedTuple):
    group: str
    partitions: tuple[str, ...]


class PendingOffset(NamedTuple):
    producer_id: int
    producer_epoch: int
    committed: CommittedOffset
    timestamp: int


@message
class PendingOffsetsRecord(NamedTuple):
    """Offsets that count only if their transaction commits."""

    group: str
    offsets: tuple[PendingOffset, ...]
    generation: int = -1


@message
class TransactionEndRecord(NamedTuple):
    """A transaction's marker, among the groups' records."""

    producer_id: int
    producer_epoch: int
    commit: bool
    coordinator_epoch: int


@message
class RemoveTransactionRecord(NamedTuple):
    transactional_id: str


@message
class TransactionRecord(NamedTuple):
    """Kafka's TransactionLogValue."""

    transactional_id: str
    producer_id: int
    producer_epoch: int
    timeout_ms: int
    state: str  # Empty, Ongoing, PrepareCommit, PrepareAbort, CompleteCommit or CompleteAbort.
    partitions: tuple[str, ...] = ()
    start_timestamp: int = -1
    update_timestamp: int = -1
    previous_producer_id: int = -1
    next_producer_id: int = -1  # Takes over when this transaction ends, as the epochs have run out.
    client_version: int = 0  # 2 if the producer follows KIP-890. Only stored, and never acted on.


MetadataRecord = (
    ControllerEpochRecord
    | BrokerRecord
    | UnregisterBrokerRecord
    | TopicRecord
    | RemoveTopicRecord
    | PartitionRecord
    | ConfigRecord
    | ProducerIdsRecord
    | SnapshotFooterRecord
)
ConsumerGroupRecord = (
    GroupEpochRecord
    | AssignmentEpochRecord
    | SubscriptionRecord
    | TargetAssignmentRecord
    | CurrentAssignmentRecord
    | RemoveMemberRecord
    | RegularExpressionRecord
    | RemoveRegularExpressionRecord
)
CoordinatorRecord = (
    GroupRecord
    | RemoveGroupRecord
    | RemoveClassicGroupRecord
    | ConsumerGroupRecord
    | RemoveConsumerGroupRecord
    | OffsetCommitRecord
    | RemoveOffsetsRecord
    | PendingOffsetsRecord
)
GroupLogRecord = CoordinatorRecord | TransactionEndRecord
TransactionLogRecord = TransactionRecord | RemoveTransactionRecord
ShardRecord = GroupLogRecord | TransactionLogRecord  # Of either coordinator.
LogRecord = MetadataRecord | ShardRecord
