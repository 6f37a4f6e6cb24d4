"""Kafka's CurrentAssignmentBuilder: one member's next step towards its target.

A member gives partitions up before it is given any, and is given only those that nobody holds.
So no partition has two owners, and yet no member ever waits for the whole group.
"""

from kafkasim_protocol.messages.common import TopicIdPartitions
from kafkasim_protocol.metadata.consumer_group_image import ConsumerGroupImage
from kafkasim_protocol.metadata.records import CurrentAssignmentRecord, MemberState


def next_assignment(
    group: ConsumerGroupImage, member_id: str, owned: TopicIdPartitions | None
) -> CurrentAssignmentRecord:
    """`owned` is what the member says that it has. None means that it has nothing new to say."""
    current = group.current[member_id]
    epoch = current.epoch
    if current.state == MemberState.UNREVOKED_PARTITIONS:
        if _may_own(owned, current.revoking):
            return current
        epoch += 1  # If it has more to give up by now, that gets a timeout of its own.
    target, assigned = set(group.targets.get(member_id, ())), set(current.assigned)
    kept, revoking = assigned & target, tuple(sorted(assigned - target))
    if revoking and _may_own(owned, revoking):
        # It keeps its epoch, so that its commits for these partitions are still accepted.
        state = MemberState.UNREVOKED_PARTITIONS
    else:
        kept |= target.difference(group.owners)
        state = MemberState.STABLE if kept == target else MemberState.UNRELEASED_PARTITIONS
        epoch, revoking = group.assignment_epoch, ()
    return current._replace(
        epoch=epoch,
        previous_epoch=current.epoch,
        state=state,
        assigned=tuple(sorted(kept)),
        revoking=revoking,
    )


def _may_own(owned: TopicIdPartitions | None, partitions: TopicIdPartitions) -> bool:
    return owned is None or not set(partitions).isdisjoint(owned)
