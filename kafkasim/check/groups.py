"""The guarantees of a group's generations and epochs."""

from collections import defaultdict

from kafkasim.check.violations import Violate
from kafkasim_actors.events import PartitionsAssigned
from kafkasim_protocol.messages.common import TopicIdPartition, TopicIdPartitions
from kafkasim_protocol.metadata.records import (
    CurrentAssignmentRecord,
    GroupRecord,
    OffsetCommitRecord,
    PendingOffsetsRecord,
)


class GroupAudit:
    def __init__(self, violate: Violate) -> None:
        self._violate = violate
        self._stored_generations: dict[str, int] = {}
        # The newest generation that a member has begun, and each partition's owner in it.
        self._owners: dict[str, tuple[int, dict[str, str]]] = {}

    def assigned(self, event: PartitionsAssigned) -> None:
        generation, owners = self._owners.get(event.group, (0, {}))
        if event.generation > generation:
            generation, owners = self._owners[event.group] = (event.generation, {})
        for partition in event.partitions if event.generation == generation else ():
            if (owner := owners.setdefault(partition, event.member)) != event.member:
                detail = f"{owner} and {event.member} both own it in generation {generation}"
                self._violate("one_owner_per_generation", partition, detail)

    def stored(self, record: GroupRecord) -> None:
        self._stored_generations[record.group] = record.generation

    def emptied(self, group: str) -> None:
        """A member of the other protocol may now start it afresh."""
        self._owners.pop(group, None)

    def removed(self, group: str) -> None:
        self._stored_generations.pop(group, None)
        self._owners.pop(group, None)

    def offsets_committed(self, record: OffsetCommitRecord | PendingOffsetsRecord) -> None:
        current = self._stored_generations.get(record.group, -1)
        if 0 <= record.generation < current:
            detail = f"generation {record.generation} committed during {current}"
            self._violate("commits_are_fenced", f"group {record.group}", detail)


class _Holdings:
    """Who has which partition, in one group."""

    def __init__(self) -> None:
        self._members: dict[str, TopicIdPartitions] = {}
        self._holders: dict[TopicIdPartition, str] = {}

    def change(self, member_id: str, partitions: TopicIdPartitions) -> dict[TopicIdPartition, str]:
        """Returns those that another member has too."""
        for partition in self._members.pop(member_id, ()):
            if self._holders.get(partition) == member_id:
                del self._holders[partition]
        shared = {p: self._holders[p] for p in partitions if p in self._holders}
        self._holders |= dict.fromkeys(partitions, member_id)
        if partitions:
            self._members[member_id] = partitions
        return shared


class OwnershipAudit:
    """KIP-848's promise: a partition is given to a member only once its last owner has let go.

    It must hold both of what the coordinator stores and of what the members have in hand. One
    that has been removed may not know so yet, and only its commits can be refused.
    """

    def __init__(self, violate: Violate) -> None:
        self._violate = violate
        self._epochs: defaultdict[str, dict[str, int]] = defaultdict(dict)  # Of stored members.
        self._granted: defaultdict[str, _Holdings] = defaultdict(_Holdings)
        self._held: defaultdict[str, _Holdings] = defaultdict(_Holdings)
        self.topics: dict[int, str] = {}

    def stored(self, record: CurrentAssignmentRecord) -> None:
        group, member_id = record.group, record.member_id
        self._epochs[group][member_id] = record.epoch
        if record.epoch < 0:  # A static member has said that it is away.
            self._held[group].change(member_id, ())
        shared = self._granted[group].change(member_id, record.assigned + record.revoking)
        self._report(shared, f"group {group} gave it to {member_id} while it was still with")

    def removed(self, group: str, member_id: str) -> None:
        self._epochs[group].pop(member_id, None)
        self._granted[group].change(member_id, ())
        self._held[group].change(member_id, ())

    def owns(self, group: str, member_id: str, partitions: TopicIdPartitions) -> None:
        if self._epochs[group].get(member_id, -1) >= 0:
            shared = self._held[group].change(member_id, partitions)
            self._report(shared, f"{member_id} of group {group} took it while it was still with")

    def _report(self, shared: dict[TopicIdPartition, str], detail: str) -> None:
        for (topic_id, number), other in shared.items():
            partition = f"{self.topics.get(topic_id)}/{number}"
            self._violate("one_owner_at_a_time", partition, f"{detail} {other}")
