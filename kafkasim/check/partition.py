"""What the checker knows of one partition and its replicas."""

from kafkasim.check.history import History
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.observer import LogView
from kafkasim_protocol.metadata.records import PartitionRecord


class Replica:
    """One broker's log, and how far the checker has got with it."""

    __slots__ = ("audited_in", "audited_until", "broker", "epoch", "high_watermark", "log")

    def __init__(self, broker: int, log: LogView) -> None:
        self.broker = broker
        self.log = log
        self.epoch = -1  # In which it last led, and its high watermark as that leader.
        self.high_watermark = 0
        self.audited_in = -1  # A leader epoch.
        self.audited_until = 0


class Partition:
    """It outlives its topic, because a broker may be slow to hear of the deletion."""

    __slots__ = (
        "committed",
        "deletable",
        "dismissed",
        "epoch",
        "ever_committed",
        "history",
        "leader",
        "name",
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
        self.leader: Replica | None = None  # The one with the highest epoch to have taken office.
        self.epoch = -1
        self.committed = 0  # The highest high watermark.
        self.deletable = 0  # A setting or a request has allowed deleting what is below this.
        self.unclean_epoch = -1  # Of the latest unclean election.
        # Brokers that were reassigned away, and have not been in sync since.
        self.dismissed: tuple[int, ...] = ()
        # Under ZooKeeper nothing notices that a replica has come back with less than it had.
        self.trusted_after_loss: tuple[int, ...] = ()
        # Such a one led on in its old epoch, so epochs cannot tell logs apart.
        self.rewritten = False

    def is_current(self, log: LogView) -> bool:
        """Whether a log belongs to this topic, and not to a deleted one of the same name."""
        return self.state is not None and self.state.topic_id == log.topic_id

    def replica_with(self, log: LogView) -> Replica:
        return next(replica for replica in self.replicas.values() if replica.log is log)
