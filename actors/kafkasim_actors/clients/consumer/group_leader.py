"""What a consumer does when it leads its group: assign, then watch the topics for change."""

from kafkasim_actors.clients.cluster_client import ClusterClient
from kafkasim_actors.clients.consumer.assignors import ASSIGNORS, GroupMember
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_protocol.consumer_protocol import Subscription, decode_subscription, encode_assignment
from kafkasim_protocol.messages.join_group import JoinGroupResponse


class GroupLeader:
    def __init__(self, process: Process, cluster: ClusterClient) -> None:
        self._cluster = cluster
        self._assignors = {name: process.seam(assign) for name, assign in ASSIGNORS.items()}
        self._metadata = Signal(process)
        self._assigned_from: dict[str, int] = {}  # Each topic's size at the time.

    async def assign(self, joined: JoinGroupResponse) -> dict[str, bytes]:
        members = [
            GroupMember(member.member_id, member.instance_id, _subscription(member.metadata))
            for member in joined.members
        ]
        topics = sorted({topic for member in members for topic in member.subscription.topics})
        self._cluster.want(topics)
        while any(self._cluster.topics[topic] is None for topic in topics):
            await self._metadata.wait()
        self._assigned_from = self._sizes(*topics)
        if joined.skip_assignment:
            return {}
        assignment = self._assignors[joined.protocol](self._assigned_from, members)
        return {member: encode_assignment(owned) for member, owned in assignment.items()}

    def on_metadata(self) -> bool:
        """Whether the last assignment has just gone out of date."""
        self._metadata.notify()
        outdated = self._sizes(*self._assigned_from) != self._assigned_from
        if outdated:
            self.resign()
        return outdated

    def resign(self) -> bool:
        """Whether it had assigned any partition."""
        assigned, self._assigned_from = self._assigned_from, {}
        return any(assigned.values())

    def _sizes(self, *topics: str) -> dict[str, int]:
        return {topic: len(self._cluster.partitions.get(topic, ())) for topic in topics}


def _subscription(metadata: bytes) -> Subscription:
    """A real client may send anything. One that makes no sense gets no partitions."""
    try:
        return decode_subscription(metadata)
    except ValueError:
        return Subscription(())
