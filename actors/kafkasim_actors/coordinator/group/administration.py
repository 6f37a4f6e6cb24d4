"""What an operator may learn of a group."""

from kafkasim_actors.coordinator.group.group import ClassicGroup, GroupState
from kafkasim_protocol.consumer_protocol import PROTOCOL_TYPE, decode_subscription
from kafkasim_protocol.messages.describe_groups import DescribedMember, DescribeGroupsResponse


def describe_group(group: ClassicGroup) -> DescribeGroupsResponse:
    """As in Kafka, the protocol and the assignments show only while the group is stable."""
    stable = group.state is GroupState.STABLE
    members = tuple(
        DescribedMember(
            member.member_id,
            member.instance_id,
            member.client_id,
            member.metadata(group.protocol) if stable else b"",
            member.assignment if stable else b"",
        )
        for member in group.members.values()
    )
    protocol = group.protocol if stable else ""
    return DescribeGroupsResponse(0, group.state, group.protocol_type, protocol, members)


def topics_in_use(group: ClassicGroup) -> set[str] | None:
    """The topics that its members subscribe to; None if there is no telling."""
    if group.members and group.protocol_type != PROTOCOL_TYPE:
        return None
    offers = (member.protocols[0].metadata for member in group.members.values())
    try:
        return {topic for offer in offers for topic in decode_subscription(offer).topics}
    except ValueError:
        return None
