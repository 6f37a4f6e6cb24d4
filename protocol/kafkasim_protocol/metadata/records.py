"""The entries of the controller's log. Each holds the whole new state of one thing."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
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
class OffsetCommitRecord(NamedTuple):
    group: str
    offsets: tuple[CommittedOffset, ...]
    timestamp: int
    generation: int = -1


@message
class RemoveOffsetsRecord(NamedTuple):
    group: str
    partitions: tuple[str, ...]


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
    client_version: int = 0  # 2 if the producer follows KIP-890.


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
CoordinatorRecord = GroupRecord | RemoveGroupRecord | OffsetCommitRecord | RemoveOffsetsRecord
LogRecord = MetadataRecord | CoordinatorRecord
