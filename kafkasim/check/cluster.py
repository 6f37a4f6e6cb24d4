"""What the checker knows of the brokers, the partitions and their replicas."""

from collections.abc import Collection
from dataclasses import dataclass, field

from kafkasim.check.history import History
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.observer import LogView
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord
from kafkasim_protocol.names import broker_name


class Brokers:
    """Their committed registrations."""

    def __init__(self) -> None:
        self.inactive: set[int] = set()  # Registered, but fenced or shutting down.
        self._records: dict[int, BrokerRecord] = {}
        self._dead: set[str] = set()
        # Partitions whose replica came online after the last broker was unfenced (KIP-858).
        self.passed_over: set[str] = set()

    def __len__(self) -> int:
        return len(self._records)

    def changed(self, record: BrokerRecord) -> None:
        broker = record.broker_id
        active = not (record.fenced or record.in_controlled_shutdown)
        if broker not in self._records or self._records[broker].epoch != record.epoch:
            self._dead.discard(broker_name(broker))
        elif self.is_active(broker):
            offline = self._records[broker].offline_partitions
            self.passed_over |= set(offline).difference(record.offline_partitions)
        if active and not self.is_active(broker):
            self.passed_over.clear()
        self._records[broker] = record
        if active:
            self.inactive.discard(broker)
        else:
            self.inactive.add(broker)

    def unregistered(self, broker: int) -> None:
        self._records.pop(broker, None)
        self.inactive.discard(broker)

    def died(self, node: str) -> None:
        self._dead.add(node)

    def died_since_registering(self, broker: int) -> bool:
        """Such a one may have less than its place in an ISR implies."""
        return broker_name(broker) in self._dead

    def is_active(self, broker: int) -> bool:
        return broker in self._records and broker not in self.inactive

    def can_serve(self, broker: int, partition: str) -> bool:
        return self.is_active(broker) and partition not in self._records[broker].offline_partitions


@dataclass(frozen=True, slots=True)
class Cleaned:
    """What the cleaner has been over in one log."""

    until: int = 0
    # When each tombstone may go, by its offset and the leader epoch that wrote it.
    horizons: dict[tuple[int, int], int] = field(default_factory=dict)


_NOT_CLEANED = Cleaned()


@dataclass(eq=False, slots=True)
class Replica:
    """One broker's log, from when it is opened, and how far the checker has got with it."""

    broker: int
    log: LogView
    cleaned: Cleaned = _NOT_CLEANED
    had: int = 0  # Where it once ended, if a crash or a lost disk has made it shorter.
    audited_in: int = -1  # A leader epoch.
    audited_until: int = 0
    # At retention's last look: how often its broker had read its settings, and its end offset.
    last_look: tuple[int, int] = (0, 0)
    term: "Leader | None" = None  # Its latest as the leader.


@dataclass(eq=False, slots=True)
class Leader:
    """One broker's time as the leader in one epoch."""

    broker: int
    log: LogView
    epoch: int
    high_watermark: int
    appended_at: int
    all_caught_up_at: int  # The whole ISR has had the whole log at some time since this.
    all_had: int = -1  # The end offset then.
    awaited: int = 0  # An end offset that some of the ISR may not have reached yet.
    awaited_since: int = 0
    has_proposed: bool = False


class Partition:
    """It outlives its topic, because a broker may be slow to hear of the deletion."""

    __slots__ = (
        "committed",
        "degraded_in",
        "deletable",
        "dismissed",
        "epoch",
        "ever_committed",
        "history",
        "leader",
        "name",
        "proposals",
        "replicas",
        "rewritten",
        "state",
        "trusted_after_loss",
        "unclean_epoch",
    )

    def __init__(self, name: str) -> None:
        self.name = name
        self.replicas: dict[int, Replica] = {}
        self.ever_committed = RecordSet()  # What has been below some leader's high watermark.
        self.start_over()

    def start_over(self) -> None:
        self.state: PartitionRecord | None = None  # As committed. None once the topic is deleted.
        self.history = History()
        self.leader: Leader | None = None  # The one with the highest epoch to have taken office.
        self.epoch = -1
        self.committed = 0  # The highest high watermark.
        self.deletable = 0  # A setting or a request has allowed deleting what is below this.
        self.unclean_epoch = -1  # Of the latest unclean election.
        self.degraded_in = -1  # The latest leader epoch in which a replica was out of the ISR.
        self.proposals: tuple[tuple[int, ...], ...] = ()  # The ISRs asked for from this state.
        # Brokers that were reassigned away, and have not been in sync since.
        self.dismissed: tuple[int, ...] = ()
        # Under ZooKeeper nothing notices that a replica has come back with less than it had.
        self.trusted_after_loss: tuple[int, ...] = ()
        # Such a one led on in its old epoch, so epochs cannot tell logs apart.
        self.rewritten = False

    def is_current(self, log: LogView) -> bool:
        """Whether a log belongs to this topic, and not to a deleted one of the same name."""
        return self.state is not None and self.state.topic_id == log.topic_id

    def change(self, new: PartitionRecord) -> None:
        old, self.state = self.state, new
        if len(new.isr) < len(new.replicas):
            self.degraded_in = new.leader_epoch
        if old and old != new:
            joined = {*new.isr} - {*old.isr}
            self.dismissed = tuple({*self.dismissed, *({*old.replicas} - {*new.replicas})} - joined)
            self.trusted_after_loss = tuple({*self.trusted_after_loss} - joined)
            self.proposals = ()

    def forget_deleted(self) -> None:
        """Epochs cannot show a follower that it diverged in what its leader has since deleted."""
        if self.leader:
            self.history.forget_below(self.leader.log.start_offset)

    def wiped(self, nodes: Collection[str]) -> None:
        for broker, replica in self.replicas.items():
            if broker_name(broker) in nodes:
                replica.cleaned = _NOT_CLEANED

    def term_of(self, log: LogView) -> Leader | None:
        return next((r.term for r in self.replicas.values() if r.log is log), None)
