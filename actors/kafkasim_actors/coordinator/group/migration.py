"""Turning a running classic group into a consumer group, and back (KIP-848).

Members keep their ids and partitions. The generation becomes the epoch, or the reverse.
"""

from kafkasim_actors.coordinator.group.classic_group import ClassicGroup
from kafkasim_actors.coordinator.group.consumer_group import ConsumerGroup, metadata_hash
from kafkasim_actors.coordinator.group.members import Member, select_protocol
from kafkasim_protocol.consumer_protocol import (
    PROTOCOL_TYPE,
    decode_assignment,
    decode_subscription,
    encode_assignment,
    has_user_data,
)
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import TopicIdPartition
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import (
    AssignmentEpochRecord,
    ConsumerGroupRecord,
    CurrentAssignmentRecord,
    GroupEpochRecord,
    GroupRecord,
    SubscriptionRecord,
    TargetAssignmentRecord,
)
from kafkasim_protocol.settings import BrokerConfig


def upgraded(
    group: ClassicGroup, config: BrokerConfig, metadata: MetadataImage
) -> list[ConsumerGroupRecord]:
    """ConsumerGroup.fromClassicGroup. Raises ApiError if Kafka would not upgrade it."""
    if config.group_consumer_migration_policy not in ("bidirectional", "upgrade"):
        raise _refusal(group, "group.consumer.migration.policy does not allow it")
    if group.protocol_type != PROTOCOL_TYPE:
        raise _refusal(group, "its members are not consumers")
    if len(group.members) > config.group_consumer_max_size:
        raise _refusal(group, "it is larger than group.consumer.max.size")
    if not group.protocol:
        # Kafka 4.1 looks for the group's protocol before one has been chosen, and trips.
        raise ApiError(
            Error.UNKNOWN_SERVER_ERROR, "the group is still forming its first generation"
        )
    name, epoch = group.name, group.generation
    records: list[ConsumerGroupRecord] = []
    topics: set[str] = set()
    taken: set[TopicIdPartition] = set()
    for member_id, member in group.members.items():
        try:
            offers = {offer.name: offer.metadata for offer in member.protocols}
            subscribed = decode_subscription(offers.get(group.protocol, b"")).topics
            assigned = metadata.with_ids(decode_assignment(member.assignment))
            if has_user_data(member.assignment):
                raise _refusal(group, "the data of its own assignor would be lost")
        except ValueError:
            raise _refusal(group, "a member's subscription or assignment is malformed") from None
        if not taken.isdisjoint(assigned):
            raise ApiError(Error.UNKNOWN_SERVER_ERROR, "its leader gave a partition to two members")
        taken.update(assigned)
        topics.update(subscribed)
        records += [
            SubscriptionRecord(
                group=name,
                member_id=member_id,
                instance_id=member.instance_id,
                client_id=member.client_id,
                topics=tuple(sorted(set(subscribed))),
                rebalance_timeout_ms=member.rebalance_timeout_ms,
                session_timeout_ms=member.session_timeout_ms,
                protocols=member.protocols,
            ),
            TargetAssignmentRecord(name, member_id, assigned),
            CurrentAssignmentRecord(name, member_id, epoch, epoch, assigned=assigned),
        ]
    records.append(GroupEpochRecord(name, epoch, metadata_hash(metadata, topics)))
    return [*records, AssignmentEpochRecord(name, epoch)]


def downgraded(group: ConsumerGroup, metadata: MetadataImage, timestamp: int) -> GroupRecord:
    """ClassicGroup.fromConsumerGroup. Only classic members are left in it."""
    members = [
        Member(
            member_id=member_id,
            instance_id=member.instance_id,
            client_id=member.client_id,
            session_timeout_ms=member.session_timeout_ms,
            rebalance_timeout_ms=member.rebalance_timeout_ms,
            protocols=member.protocols,
            assignment=encode_assignment(
                metadata.with_names(group.image.targets.get(member_id, ()))
            ),
        )
        for member_id, member in group.members.items()
    ]
    return GroupRecord(
        group=group.name,
        generation=group.image.epoch,
        protocol_type=PROTOCOL_TYPE,
        protocol=select_protocol(members),
        leader=members[0].member_id,
        members=tuple(member.record() for member in members),
        timestamp=timestamp,
    )


def _refusal(group: ClassicGroup, cause: str) -> ApiError:
    return ApiError(
        Error.GROUP_ID_NOT_FOUND, f"classic group {group.name} cannot be upgraded: {cause}"
    )
