"""Changes of state, each able to tell itself in a sentence."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Event(ABC):
    type: ClassVar[str]  # The class's name in snake case.

    def __init_subclass__(cls) -> None:
        cls.type = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @abstractmethod
    def sentence(self, node: str) -> str:
        """What happened to that node, for people to read."""


@dataclass(frozen=True)
class NodeUp(Event):
    def sentence(self, node: str) -> str:
        return f"{node} started."


@dataclass(frozen=True)
class NodeDown(Event):
    reason: str

    def sentence(self, node: str) -> str:
        return f"{node} {self.reason}."


@dataclass(frozen=True)
class RegistrationRefused(Event):
    def sentence(self, node: str) -> str:
        return f"{node} cannot register until the session of its last process expires."


@dataclass(frozen=True)
class LoadingLogs(Event):
    seconds: float
    unclean: bool

    def sentence(self, node: str) -> str:
        work = "recover its logs after an unclean stop" if self.unclean else "load its logs"
        return f"{node} needs {self.seconds:g} s to {work}."


@dataclass(frozen=True)
class LogTruncated(Event):
    partition: str
    offset: int
    end_offset: int

    def sentence(self, node: str) -> str:
        return (
            f"{node} discarded offsets {self.offset}-{self.end_offset - 1} of {self.partition},"
            " which its leader does not have."
        )


@dataclass(frozen=True)
class LogRestarted(Event):
    partition: str
    offset: int

    def sentence(self, node: str) -> str:
        return (
            f"{node} fell behind the start of the leader's log of {self.partition},"
            f" and starts again from offset {self.offset}."
        )


@dataclass(frozen=True)
class SegmentsDeleted(Event):
    partition: str
    segments: int
    log_start_offset: int
    setting: str

    def sentence(self, node: str) -> str:
        segments = "1 segment" if self.segments == 1 else f"{self.segments} segments"
        return (
            f"{node} deleted {segments} of {self.partition} because of {self.setting};"
            f" the log now starts at offset {self.log_start_offset}."
        )


@dataclass(frozen=True)
class LogCompacted(Event):
    partition: str
    removed: int
    end_offset: int

    def sentence(self, node: str) -> str:
        return (
            f"{node} compacted {self.partition} up to offset {self.end_offset},"
            f" removing {self.removed:,} records."
        )


@dataclass(frozen=True)
class LogDirFailed(Event):
    log_dir: str
    partitions: int

    def sentence(self, node: str) -> str:
        replicas = "replica" if self.partitions == 1 else "replicas"
        return f"{node} took {self.log_dir} offline, with {self.partitions} {replicas}."


@dataclass(frozen=True)
class DiskFull(Event):
    log_dir: str
    size: int  # In bytes, with any files that are not Kafka's.
    deleted: int  # Bytes of files that it has yet to remove.
    other_files: bool
    starting: bool

    def sentence(self, node: str) -> str:
        if self.starting:
            return f"{node} found the disk of {self.log_dir} still full as it started."
        return f"{node} has no space left on the disk of {self.log_dir}."


@dataclass(frozen=True)
class InternalTopicRefused(Event):
    topic: str
    reason: str

    def sentence(self, node: str) -> str:
        return f"{node} could not have {self.topic} created: {self.reason}."


@dataclass(frozen=True)
class CoordinatorLoaded(Event):
    group: str
    partition: str
    seconds: float

    def sentence(self, node: str) -> str:
        return (
            f"{node} coordinates group {self.group},"
            f" having loaded {self.partition} in {self.seconds * 1000:,.0f} ms."
        )


@dataclass(frozen=True)
class GroupRebalancing(Event):
    group: str
    reason: str

    def sentence(self, node: str) -> str:
        return f"Group {self.group} began to rebalance: {self.reason}."


@dataclass(frozen=True)
class GroupJoined(Event):
    group: str
    generation: int
    members: int

    def sentence(self, node: str) -> str:
        if not self.members:
            return f"Group {self.group} is empty."
        members = "1 member" if self.members == 1 else f"{self.members} members"
        return f"Group {self.group} formed generation {self.generation} with {members}."


@dataclass(frozen=True)
class TargetAssigned(GroupJoined):
    """What a new generation is to a classic group. Its `generation` is the group epoch."""

    def sentence(self, node: str) -> str:
        members = "1 member" if self.members == 1 else f"{self.members} members"
        return (
            f"Group {self.group} has a target assignment for epoch {self.generation} and {members}."
        )


@dataclass(frozen=True)
class GroupConverted(Event):
    group: str
    protocol: str

    def sentence(self, node: str) -> str:
        verb = "upgraded" if self.protocol == "consumer" else "downgraded"
        return f"Group {self.group} was {verb} to the {self.protocol} protocol while it ran."


@dataclass(frozen=True)
class StaticMemberLeft(Event):
    group: str
    client: str

    def sentence(self, node: str) -> str:
        return (
            f"{self.client} left group {self.group},"
            " which keeps its partitions for it until its session ends."
        )


@dataclass(frozen=True)
class MemberFenced(Event):
    group: str
    error: str

    def sentence(self, node: str) -> str:
        return f"{node} was told {self.error}, so it gives up its partitions and joins again."


@dataclass(frozen=True)
class MemberRemoved(Event):
    group: str
    client: str
    reason: str

    def sentence(self, node: str) -> str:
        return f"{self.client} is out of group {self.group}: {self.reason}."


@dataclass(frozen=True)
class PartitionsAssigned(Event):
    group: str
    generation: int
    member: str  # Its instance id, if it has one.
    partitions: tuple[str, ...]

    def sentence(self, node: str) -> str:
        if not self.partitions:
            return f"{node} got no partition and sits idle."
        if len(self.partitions) > 6:
            return f"{node} now reads {len(self.partitions):,} partitions."
        return f"{node} now reads {', '.join(self.partitions)}."


@dataclass(frozen=True)
class PollTimeout(Event):
    group: str
    max_poll_interval_ms: int

    def sentence(self, node: str) -> str:
        return f"{node} did not poll within max.poll.interval.ms ({self.max_poll_interval_ms})."


@dataclass(frozen=True)
class SessionTimedOut(Event):
    group: str
    session_timeout_ms: int

    def sentence(self, node: str) -> str:
        return (
            f"{node} heard nothing from its coordinator for session.timeout.ms"
            f" ({self.session_timeout_ms}), so it gives up its partitions."
        )


@dataclass(frozen=True)
class CommitFailed(Event):
    group: str
    error: str

    def sentence(self, node: str) -> str:
        return f"{node} could not commit its offsets: {self.error}."


@dataclass(frozen=True)
class OffsetReset(Event):
    group: str
    partition: str
    offset: int
    previous: int | None  # None where the group had no commit.
    policy: str

    def sentence(self, node: str) -> str:
        why = "has no commit" if self.previous is None else f"cannot find offset {self.previous}"
        return (
            f"{node} {why} for {self.partition}, so it starts from offset {self.offset}"
            f" (auto.offset.reset={self.policy})."
        )


@dataclass(frozen=True)
class TruncationDetected(Event):
    group: str
    partition: str
    offset: int
    previous: int

    def sentence(self, node: str) -> str:
        return (
            f"{node} found that {self.partition} was truncated,"
            f" and went back from offset {self.previous} to {self.offset}."
        )


@dataclass(frozen=True)
class ProducerEpochBumped(Event):
    epoch: int

    def sentence(self, node: str) -> str:
        return (
            f"{node} lost track of its sequence numbers and moved to producer epoch {self.epoch}."
        )


@dataclass(frozen=True)
class OffsetsExpired(Event):
    group: str
    partitions: tuple[str, ...]

    def sentence(self, node: str) -> str:
        return f"Group {self.group} lost committed offsets to offsets.retention.minutes."


@dataclass(frozen=True)
class TransactionFailed(Event):
    error: str

    def sentence(self, node: str) -> str:
        return f"{node} could not commit its transaction, and is aborting it: {self.error}."


@dataclass(frozen=True)
class TransactionTimedOut(Event):
    transactional_id: str
    producer_id: int
    partitions: tuple[str, ...]

    def sentence(self, node: str) -> str:
        name = self.transactional_id
        return f"{node} is aborting the transaction of {name}, after transaction.timeout.ms."


@dataclass(frozen=True)
class ProducerFenced(Event):
    transactional_id: str
    producer_id: int
    partitions: tuple[str, ...]

    def sentence(self, node: str) -> str:
        name = self.transactional_id
        return f"{node} is aborting the open transaction of {name}, whose producer started again."


@dataclass(frozen=True)
class TransactionalIdExpired(Event):
    transactional_id: str

    def sentence(self, node: str) -> str:
        return f"{node} forgot {self.transactional_id}, after transactional.id.expiration.ms."


@dataclass(frozen=True)
class UncleanElectionRequested(Event):
    partitions: tuple[str, ...]

    def sentence(self, node: str) -> str:
        return f"{node} was told to hold an unclean election."


@dataclass(frozen=True)
class QuorumElectionStarted(Event):
    epoch: int

    def sentence(self, node: str) -> str:
        return f"{node} won its pre-vote, and stands for election in epoch {self.epoch}."


@dataclass(frozen=True)
class QuorumLeaderResigned(Event):
    epoch: int

    def sentence(self, node: str) -> str:
        return f"{node} resigned, because a majority of the controllers has stopped fetching."


@dataclass(frozen=True)
class VoterReturnedEmpty(Event):
    def sentence(self, node: str) -> str:
        return f"{node} has lost its metadata log, and has no vote until it has copied a leader's."


@dataclass(frozen=True)
class VoterReplaced(Event):
    def sentence(self, node: str) -> str:
        return f"{node} has copied the metadata log, and is a voter again."


@dataclass(frozen=True)
class SessionExpired(Event):
    client: str

    def sentence(self, node: str) -> str:
        return f"The ZooKeeper session of {self.client} expired."
