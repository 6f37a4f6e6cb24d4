"""A replica that this broker hosts, with the requests that are waiting on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from kafkasim_actors.broker.context import TopicMetrics
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.kernel.time import LONG_AGO
from kafkasim_actors.storage.log import Log
from kafkasim_protocol.errors import Error
from kafkasim_protocol.metadata.records import PartitionRecord


class Watcher(ABC):  # Not a Protocol, whose methods compiled code must look up by name.
    __slots__ = ()

    @abstractmethod
    def changed(self, partition: str, wake: bool) -> None: ...


class WaitingWrite:
    """An acks=all write that is not yet committed."""

    def __init__(self, required_offset: int, settle: Callable[[int], None]) -> None:
        self.required_offset = required_offset
        self.settle = settle  # Takes the error, or 0.


class Partition:
    __slots__ = (
        "consumer_watchers",
        "delayed_produces",
        "follower_throttled",
        "follower_watchers",
        "leader_throttled",
        "leadership",
        "locked_until",
        "log",
        "metrics",
        "name",
        "state",
    )

    def __init__(self, state: PartitionRecord, log: Log, metrics: TopicMetrics) -> None:
        self.name = state.name
        self.state = state
        self.log = log
        self.metrics = metrics
        self.leadership: Leadership | None = None
        self.leader_throttled = self.follower_throttled = False  # Its topic lists this replica.
        self.locked_until = LONG_AGO  # Appends to one log take turns.
        self.follower_watchers: dict[Watcher, None] = {}
        self.consumer_watchers: dict[Watcher, None] = {}
        # By required offset. It is short, and an empty deque would be most of this object's size.
        self.delayed_produces: list[WaitingWrite] = []

    def check_leader(self, leader_epoch: int) -> int:
        """The error for a request that must reach the leader of `leader_epoch` (-1: of any).

        Kafka's Partition.checkCurrentLeaderEpoch (KIP-320). Whichever side has stale metadata is
        stopped, before it reads or truncates by the word of a deposed leader.
        """
        if leader_epoch >= 0 and leader_epoch != self.state.leader_epoch:
            older = leader_epoch < self.state.leader_epoch
            return Error.FENCED_LEADER_EPOCH if older else Error.UNKNOWN_LEADER_EPOCH
        return 0 if self.leadership else Error.NOT_LEADER_OR_FOLLOWER

    def on_append(self) -> None:
        for watcher in self.follower_watchers:
            watcher.changed(self.name, True)

    def recheck_followers(self) -> None:
        """Have their next fetch look at this partition, even if it has no new records."""
        for watcher in self.follower_watchers:
            watcher.changed(self.name, False)

    def on_high_watermark(self, leadership: Leadership) -> None:
        self.recheck_followers()  # A new high watermark alone wakes no follower.
        for watcher in self.consumer_watchers:
            watcher.changed(self.name, True)
        waiting = self.delayed_produces
        while waiting and waiting[0].required_offset <= self.log.high_watermark:
            waiting.pop(0).settle(self.outcome_of_committed_write(leadership))

    @staticmethod
    def outcome_of_committed_write(leadership: Leadership) -> int:
        """Kafka's Partition.checkEnoughReplicasReachOffset: no success with too few copies."""
        copies = len(leadership.maximal_isr)
        enough = copies == len(leadership.state.replicas) or copies >= leadership.min_isr
        return 0 if enough else Error.NOT_ENOUGH_REPLICAS_AFTER_APPEND

    def wake_everyone(self) -> None:
        """Make waiting requests look again, because the leader or its epoch has changed."""
        for watcher in (*self.follower_watchers, *self.consumer_watchers):
            watcher.changed(self.name, True)
        while self.delayed_produces and not self.leadership:
            self.delayed_produces.pop(0).settle(Error.NOT_LEADER_OR_FOLLOWER)
