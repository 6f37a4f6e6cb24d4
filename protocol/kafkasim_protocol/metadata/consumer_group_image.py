"""The state that replaying one consumer group's records builds (KIP-848)."""

from collections.abc import Iterator
from enum import StrEnum
from typing import assert_never

from kafkasim_protocol.messages.common import TopicIdPartition, TopicIdPartitions
from kafkasim_protocol.metadata.records import (
    AssignmentEpochRecord,
    ConsumerGroupRecord,
    CurrentAssignmentRecord,
    GroupEpochRecord,
    MemberState,
    RegularExpressionRecord,
    RemoveMemberRecord,
    RemoveRegularExpressionRecord,
    SubscriptionRecord,
    TargetAssignmentRecord,
)


class ConsumerGroupState(StrEnum):
    EMPTY = "Empty"
    ASSIGNING = "Assigning"  # The group has changed, and the next heartbeat brings a new target.
    RECONCILING = "Reconciling"  # Some member has yet to reach the target.
    STABLE = "Stable"


class ConsumerGroupImage:
    """Compaction keeps only the last record of each key, so they may come in any order."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.epoch = 0
        self.metadata_hash = 0
        self.assignment_epoch = 0
        self.members: dict[str, SubscriptionRecord] = {}
        self.targets: dict[str, TopicIdPartitions] = {}
        self.current: dict[str, CurrentAssignmentRecord] = {}
        self.regexes: dict[str, RegularExpressionRecord] = {}
        self.owners: dict[TopicIdPartition, str] = {}  # Those still to be revoked included.

    def apply(self, record: ConsumerGroupRecord) -> None:
        match record:
            case CurrentAssignmentRecord():
                self._release(record.member_id)
                self.current[record.member_id] = record
                self.owners |= dict.fromkeys(record.assigned + record.revoking, record.member_id)
            case TargetAssignmentRecord():
                self.targets[record.member_id] = record.partitions
            case SubscriptionRecord():
                self.members[record.member_id] = record
                joining = CurrentAssignmentRecord(self.name, record.member_id)
                self.current.setdefault(record.member_id, joining)
            case RemoveMemberRecord():
                self._release(record.member_id)
                self.members.pop(record.member_id, None)
                self.targets.pop(record.member_id, None)
                self.current.pop(record.member_id, None)
            case GroupEpochRecord():
                self.epoch, self.metadata_hash = record.epoch, record.metadata_hash
            case AssignmentEpochRecord():
                self.assignment_epoch = record.epoch
            case RegularExpressionRecord():
                self.regexes[record.regex] = record
            case RemoveRegularExpressionRecord():
                self.regexes.pop(record.regex, None)
            case _:
                assert_never(record)

    def snapshot(self) -> Iterator[ConsumerGroupRecord]:
        yield from self.members.values()
        yield GroupEpochRecord(self.name, self.epoch, self.metadata_hash)
        yield from self.regexes.values()
        for member_id, partitions in self.targets.items():
            yield TargetAssignmentRecord(self.name, member_id, partitions)
        yield AssignmentEpochRecord(self.name, self.assignment_epoch)
        yield from self.current.values()

    @property
    def state(self) -> ConsumerGroupState:
        """ConsumerGroup.maybeUpdateGroupState."""
        if not self.members:
            return ConsumerGroupState.EMPTY
        if self.epoch > self.assignment_epoch:
            return ConsumerGroupState.ASSIGNING
        if all(map(self.is_reconciled, self.members)):
            return ConsumerGroupState.STABLE
        return ConsumerGroupState.RECONCILING

    def is_reconciled(self, member_id: str) -> bool:
        current = self.current[member_id]
        return current.state == MemberState.STABLE and current.epoch == self.assignment_epoch

    def topics_of(self, member: SubscriptionRecord) -> set[str]:
        matched = self.regexes.get(member.regex)
        return {*member.topics, *(matched.topics if matched else ())}

    def _release(self, member_id: str) -> None:
        if old := self.current.get(member_id):
            for partition in old.assigned + old.revoking:
                if self.owners.get(partition) == member_id:
                    del self.owners[partition]
