"""Bugs in the hand-over of partitions under the consumer protocol (KIP-848)."""

import pytest

from kafkasim_actors.clients.consumer.consumer_membership import ConsumerMembership
from kafkasim_actors.coordinator.group.reconciliation import next_assignment
from kafkasim_protocol.metadata.records import MemberState
from tests.check.planting import assert_caught, story


def grant_the_whole_target(group, member_id, owned):
    step = next_assignment(group, member_id, owned)
    if step.state != MemberState.UNRELEASED_PARTITIONS:
        return step
    return step._replace(state=MemberState.STABLE, assigned=group.targets[member_id])


def take_a_revocation_as_done(group, member_id, owned):
    """What the coordinator stores stays consistent, so only the members' holdings show this."""
    return next_assignment(group, member_id, ())


class AcknowledgeBeforeRevoking(ConsumerMembership):
    def _heartbeat(self):
        return super()._heartbeat()._replace(owned=self._target or ())


def hand_over(coordinator):
    """The first member is busy with one record when it is asked to give a partition up."""
    config = {"group.protocol": "consumer", "auto.offset.reset": "earliest"}
    member = {"topics": ["t"], "group": "g", "config": config}
    consumers = {"busy": member | {"interval": "30s"}, "new": member | {"start": 2}}
    settings = {"offsets.topic.num.partitions": 1} if coordinator == "brokers" else {}
    return story(duration=14, consumers=consumers, coordinator=coordinator, config=settings)


@pytest.mark.parametrize("coordinator", ["controller", "brokers"])
@pytest.mark.parametrize(
    "bug",
    [
        {next_assignment: grant_the_whole_target},
        {next_assignment: take_a_revocation_as_done},
        {ConsumerMembership: AcknowledgeBeforeRevoking},
    ],
)
def test_two_owners_at_once_are_noticed(bug, coordinator):
    assert_caught(bug, "one_owner_at_a_time", hand_over(coordinator))
