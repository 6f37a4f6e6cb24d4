"""The chain of events behind each piece of harm, noted down as it happens."""

from collections import deque
from collections.abc import Iterable

from kafkasim.observe.cases import (
    Misplacement,
    Outage,
    Redelivery,
    Skip,
    Succession,
    TimedEvent,
    TimedFault,
    Unconfirmed,
)
from kafkasim.observe.events import ChangeApplied, FaultHealed, FaultStarted
from kafkasim.observe.history import Span
from kafkasim.observe.ledger import PartitionLedger
from kafkasim.observe.ranges import RecordSet
from kafkasim_actors.events import (
    CommitFailed,
    Event,
    GroupRebalancing,
    LogTruncated,
    MemberRemoved,
    NodeDown,
    OffsetReset,
    OffsetsExpired,
    PollTimeout,
)
from kafkasim_actors.kernel.time import NEVER, SECOND
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER, broker_name, client_of, topic_of
from kafkasim_protocol.records.batch import Batch
from kafkasim_protocol.settings import TopicConfig

_FAULTS_KEPT = 200
_EVENTS_KEPT = 20
_HARMLESS_SUCCESSIONS_KEPT = 8
# A healed fault can still be the cause for about a request timeout and a reconnection.
_AFTERMATH = 60 * SECOND


class Evidence:
    def __init__(self, loop: VirtualLoop, image: ClusterImage, config: dict[str, str]) -> None:
        self._loop = loop
        self._image = image
        self._config = config
        self._faults: dict[int, TimedFault] = {}
        self._fault_changes = 0
        self._retries: dict[tuple[str, str], tuple[int, int]] = {}
        self._unclean: dict[str, str] = {}
        self._resets: dict[tuple[str, str], TimedEvent] = {}
        self._stretches: dict[str, int] = {}
        self.recent_events: dict[str, deque[TimedEvent]] = {}  # By consumer, and by "group:NAME".
        self.successions: dict[str, list[Succession]] = {}
        self.misplacements: dict[tuple[str, str], Misplacement] = {}  # By kind and partition.
        self.redeliveries: dict[tuple[str, str], Redelivery] = {}  # By group and kind of cause.
        self.skips: dict[tuple[str, str], Skip] = {}
        self.outages: dict[str, Outage] = {}
        self.unconfirmed: dict[str, list[Unconfirmed]] = {}

    def event(self, node: str, event: Event) -> None:
        now = self._loop.now
        entry = TimedEvent(now, node, event)
        match event:
            case FaultStarted():
                self._faults[event.fault] = TimedFault(now, event)
                self._fault_changes += 1
                healed = [key for key, fault in self._faults.items() if fault.healed_at < NEVER]
                for key in healed[:-_FAULTS_KEPT]:
                    del self._faults[key]
            case FaultHealed() if event.fault in self._faults:
                self._faults[event.fault].healed_at = now
            case LogTruncated():
                for succession in reversed(self.successions.get(event.partition, ())):
                    if broker_name(succession.old_leader) == node:
                        succession.discarded = succession.discarded or (now, event)
                        break
            case OffsetReset():
                self._resets[event.group, event.partition] = entry
            case NodeDown() | PollTimeout() | CommitFailed():
                self._remember(node, entry)
            case MemberRemoved():
                self._remember(event.client, entry)
            case GroupRebalancing() | OffsetsExpired():
                self._remember(f"group:{event.group}", entry)
            case ChangeApplied() if event.group is not None:
                self._remember(f"group:{event.group}", entry)

    def faults_on(self, nodes: Iterable[str]) -> list[TimedFault]:
        """Those in force on these nodes, or just healed."""
        wanted, since = set(nodes), self._loop.now - _AFTERMATH
        return [
            fault
            for fault in self._faults.values()
            if fault.healed_at >= since and not wanted.isdisjoint(fault.event.nodes)
        ]

    def leader_changed(self, old: PartitionRecord, new: PartitionRecord, unclean: bool) -> None:
        now = self._loop.now
        if unclean:
            last_resort = new.leader == old.last_known_leader and not old.isr
            self._unclean[new.name] = "last known leader" if last_resort else "request"
            if self._topic_config(new.name).unclean_leader_election_enable and not last_resort:
                self._unclean[new.name] = "setting"
        if new.leader == NO_LEADER:
            alive = filter(self._image.metadata.is_active, new.replicas)
            stale = [broker for broker in alive if broker not in (old.leader, *new.elr)]
            self.outages[new.name] = Outage(now, new, self._faults_around(new.name), stale)
        elif old.leader == NO_LEADER:
            self.outages[new.name].ended = (now, new.leader)

    def trusted_after_loss(self, partition: str) -> None:
        self._unclean.setdefault(partition, "trusted")

    def succession(
        self, partition: PartitionLedger, broker: int, epoch: int, cut: int, gone: RecordSet
    ) -> None:
        name = partition.name
        if partition.epoch < 0:
            return
        successions = self.successions.setdefault(name, [])
        old = successions[:-_HARMLESS_SUCCESSIONS_KEPT]
        lost = partition.lost() if old else RecordSet()
        successions[: len(old)] = [s for s in old if s.orphans.common(lost)]
        successions.append(
            Succession(
                self._loop.now,
                partition.leader,
                broker,
                epoch,
                cut,
                self._unclean.pop(name, ""),
                self._topic_config(name).min_insync_replicas if gone else 0,
                len(self._image.metadata.partitions[name].replicas),
                self._faults_around(name, partition.leader),
                gone,
                cut < partition.committed,
            )
        )

    def written_by_deposed_leader(self, partition: PartitionLedger, batch: Batch) -> None:
        for succession in self.successions.get(partition.name, ()):
            if succession.epoch > batch.leader_epoch:
                succession.after_deposition = True
                succession.orphans[batch.origin].add(batch.serial, batch.serial + batch.span)
                return

    def sent_unconfirmed(self, partition: PartitionLedger, batch: Batch) -> None:
        stretches = self.unconfirmed.setdefault(partition.name, [])
        if self._stretches.get(partition.name) != self._fault_changes:
            self._stretches[partition.name] = self._fault_changes
            missing = partition.acked.minus(partition.history.stored)
            stretches[:] = [stretch for stretch in stretches if stretch.records.common(missing)]
            stretches.append(Unconfirmed(self._faults_around(partition.name, client=batch.origin)))
        stretches[-1].records[batch.origin].add(batch.serial, batch.serial + batch.span)

    def refused(self, broker: int, partition: str, error: int) -> None:
        if stretches := self.unconfirmed.get(partition):
            stretches[-1].refusal = stretches[-1].refusal or (self._loop.now, broker, error)

    def retried(self, producer: str, partition: str, error: int) -> None:
        self._retries[producer, partition] = (self._loop.now, error)

    def out_of_place(self, partition: PartitionLedger, span: Span, batch: Batch) -> None:
        key = ("duplicated" if span.duplicate else "reordered", partition.name)
        if key not in self.misplacements:
            self.misplacements[key] = Misplacement(
                self._loop.now,
                batch.base_offset,
                client_of(batch.origin),
                batch.producer_id >= 0,
                batch.producer_epoch > 0,
                self._retries.get((client_of(batch.origin), partition.name)),
                self._faults_around(partition.name, client=batch.origin),
            )

    def redelivered(
        self, group: str, partition: str, consumer: str, previous: str, offset: int, count: int
    ) -> None:
        cause = self._why_read_again(group, previous)
        key = (group, cause.event.type if cause else "")
        if key not in self.redeliveries:
            faults = self.faults_on([previous])
            self.redeliveries[key] = Redelivery(
                self._loop.now, partition, offset, consumer, previous, cause, faults
            )
        self.redeliveries[key].count += count

    def skipped(
        self, group: str, partition: PartitionLedger, start: int, end: int, passed: RecordSet
    ) -> None:
        reset = self._resets.get((group, partition.name))
        by_operator = self._latest(f"group:{group}", ChangeApplied)
        cause = reset if reset and getattr(reset.event, "offset", -1) == end else by_operator
        deleted = partition.log is not None and start < partition.log.start_offset
        key = (group, f"{cause.event.type if cause else ''} {deleted}")
        if key not in self.skips:
            expired = self._latest(f"group:{group}", OffsetsExpired)
            self.skips[key] = Skip(
                self._loop.now, partition.name, start, end, deleted, cause, expired
            )
        self.skips[key].records.setdefault(partition.name, RecordSet()).include(passed)

    def topic_ended(self, partition: str) -> None:
        self._unclean.pop(partition, None)
        for succession in self.successions.get(partition, ()):
            succession.epoch = -1

    def _why_read_again(self, group: str, reader: str) -> TimedEvent | None:
        """The latest thing that parted a reader from its progress."""
        found = [
            self._latest(reader, NodeDown),
            self._latest(reader, PollTimeout),
            self._latest(f"group:{group}", ChangeApplied),
            self._latest(f"group:{group}", OffsetsExpired),
        ]
        removed = self._latest(reader, MemberRemoved)
        rebalance = self._latest(f"group:{group}", GroupRebalancing)
        latest = max(filter(None, found), key=lambda entry: entry.at, default=None)
        # A removal and a rebalance follow from the others, unless they came much later.
        for consequence in (removed, rebalance):
            if consequence and (latest is None or consequence.at - latest.at > 5 * _AFTERMATH):
                latest = consequence
        return latest

    def _latest(self, subject: str, kind: type[Event]) -> TimedEvent | None:
        recent_events = reversed(self.recent_events.get(subject, ()))
        return next((entry for entry in recent_events if isinstance(entry.event, kind)), None)

    def _remember(self, subject: str, entry: TimedEvent) -> None:
        self.recent_events.setdefault(subject, deque(maxlen=_EVENTS_KEPT)).append(entry)

    def _faults_around(self, partition: str, *brokers: int, client: str = "") -> list[TimedFault]:
        if not self._faults:
            return []
        state = self._image.metadata.partitions.get(partition)
        replicas = state.replicas if state else ()
        return self.faults_on([client_of(client), *map(broker_name, (*replicas, *brokers))])

    def _topic_config(self, partition: str) -> TopicConfig:
        metadata = self._image.metadata
        return metadata.topic_config(metadata.broker_config(self._config), topic_of(partition))
