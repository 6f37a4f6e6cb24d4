"""The chain of events behind each piece of harm, noted down as it happens."""

from collections import deque
from collections.abc import Iterable

from kafkasim.observe.cases import (
    Doubling,
    Failure,
    Misplacement,
    Outage,
    Redelivery,
    Rewind,
    Skip,
    Succession,
    TimedEvent,
    Unclean,
    Unconfirmed,
)
from kafkasim.observe.causes import AFTERMATH, Cause, Causes
from kafkasim.observe.events import (
    ChangeApplied,
    CommitsLost,
    FaultHealed,
    FaultStarted,
    RestartOrdered,
)
from kafkasim.observe.history import Span
from kafkasim.observe.ledger import PartitionLedger, Reading
from kafkasim.observe.ranges import RecordSet
from kafkasim.observe.writability import Reason
from kafkasim_actors.events import (
    CommitFailed,
    DiskFull,
    Event,
    GroupRebalancing,
    InternalTopicRefused,
    LoadingLogs,
    LogTruncated,
    MemberRemoved,
    NodeDown,
    NodeUp,
    OffsetReset,
    OffsetsExpired,
    PartitionsAssigned,
    PollTimeout,
    SessionTimedOut,
)
from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_protocol.errors import PRODUCER_DIED, RETRIABLE, Error
from kafkasim_protocol.messages.common import topic_resource
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER, ZOOKEEPER, broker_name, client_of, topic_of
from kafkasim_protocol.records.batch import Batch
from kafkasim_protocol.settings import TopicConfig

_EVENTS_KEPT = 20
_HARMLESS_SUCCESSIONS_KEPT = 8
# Under ZooKeeper a new controller takes a dead leader's partitions offline, and elects at once.
_HAND_OVER = SECOND
TOO_LARGE = (Error.MESSAGE_TOO_LARGE.name, Error.RECORD_LIST_TOO_LARGE.name)
_OF_THE_NETWORK = ("isolate", "slow_network", "fail_requests", "set_config")


class Evidence:
    def __init__(self, loop: VirtualLoop, image: ClusterImage, config: dict[str, str]) -> None:
        self._loop = loop
        self._image = image
        self._config = config
        self._down: set[str] = set()
        self.put_out: set[str] = set()  # Of their groups, and not yet back.
        self._frozen: dict[int, set[str]] = {}  # By fault.
        self._before_outage: dict[str, Outage | None] = {}
        self._in_sync_alone: dict[str, bool] = {}  # When each partition's leader last went.
        self.causes = Causes()
        self.voters: set[str] = set()  # Combined nodes among them.
        self.broker_settings: dict[int, dict[str, str]] = {}  # Each one's own file.
        # By producer and partition, the time and the error of the latest retry.
        self.retries: dict[tuple[str, str], tuple[int, int]] = {}
        self._unclean: dict[str, Unclean] = {}
        self.resets: dict[tuple[str, str], TimedEvent] = {}
        self._rewinds: dict[tuple[str, str], Rewind] = {}  # By group and partition.
        self._stretches: dict[str, int] = {}
        self.recent_events: dict[str, deque[TimedEvent]] = {}  # By consumer, and by "group:NAME".
        self.successions: dict[str, list[Succession]] = {}
        self.misplacements: dict[tuple[str, str], Misplacement] = {}  # By kind and partition.
        self.redeliveries: dict[tuple[str, str], Redelivery] = {}  # By group and kind of cause.
        self.skips: dict[tuple[str, str], Skip] = {}
        self.outages: dict[str, Outage] = {}
        self.failures: dict[tuple[str, str, str, object], Failure] = {}
        self.unconfirmed: dict[str, list[Unconfirmed]] = {}

    def event(self, node: str, event: Event) -> None:
        now = self._loop.now
        entry = TimedEvent(now, node, event)
        match event:
            case FaultStarted():
                self.causes.fault_started(event, any(map(self._controls, event.nodes)), now)
                if event.action == "freeze":
                    self._frozen[event.fault] = set(event.nodes)
            case FaultHealed():
                self.causes.fault_healed(event, now)
                if still := self._frozen.pop(event.fault, set()).difference(event.nodes):
                    self._frozen[event.fault] = still
            case RestartOrdered():
                self.causes.restart_ordered(event, self._controls(event.target), now)
            case LoadingLogs():
                self.causes.loading_logs(node, event, now)
            case NodeUp():
                self._down.discard(node)
                self.put_out.discard(node)
                self.causes.node_up(node, now)
            case DiskFull():
                self.causes.disk_full(node, event, now)
            case NodeDown():
                self._down.add(node)
                self._remember(node, entry)
            case LogTruncated():
                for succession in reversed(self.successions.get(event.partition, ())):
                    if broker_name(succession.old_leader) == node:
                        succession.discarded = succession.discarded or (now, event)
                        break
            case OffsetReset():
                self.resets[event.group, event.partition] = entry
            case InternalTopicRefused():
                self._remember(f"topic:{event.topic}", entry)
            case PollTimeout() | CommitFailed() | SessionTimedOut():
                self._remember(node, entry)
            case MemberRemoved():
                self._remember(event.client, entry)
                self.put_out.add(event.client)
            case PartitionsAssigned():
                self.put_out.discard(node)
            case GroupRebalancing() | OffsetsExpired():
                self._remember(f"group:{event.group}", entry)
            case ChangeApplied() if event.group is not None:
                self._remember(f"group:{event.group}", entry)
                self._rewinds = {k: v for k, v in self._rewinds.items() if k[0] != event.group}

    def causes_around(
        self,
        where: str,
        *nodes: str,
        group: str | None = None,
        times: tuple[int, int] | None = None,
    ) -> list[Cause]:
        """What bears on a partition or topic and these nodes, now or between two times."""
        metadata = self._image.metadata
        states = [metadata.partitions[where]] if where in metadata.partitions else []
        if where in metadata.topics:
            states = metadata.partitions_of(where)
        replicas = {broker_name(broker) for state in states for broker in state.replicas}
        since, until = times or (self._loop.now, self._loop.now)
        partition = where if "/" in where else f"{where}/*"
        return self.causes.around([*nodes, *replicas], since, until, partition, group)

    def causes_of_readers(
        self, topics: Iterable[str], readers: Iterable[str], group: str, times: tuple[int, int]
    ) -> list[Cause]:
        """What bears on these members of a group, and on the topics that they read."""
        found = self.causes.around(readers, times[0], times[1], None, group)
        for topic in topics:
            found += [c for c in self.causes_around(topic, times=times) if c not in found]
        return sorted(found, key=lambda cause: cause.at)

    def leader_changed(self, old: PartitionRecord, new: PartitionRecord, unclean: bool) -> None:
        name = new.name
        if old.leader != NO_LEADER:
            self._in_sync_alone[name] = old.isr == (old.leader,)
        if unclean and new.leader == old.last_known_leader and not old.isr:
            self._unclean[name] = Unclean.LAST_KNOWN_LEADER
        elif unclean:
            by_setting = self.topic_config(name).unclean_leader_election_enable
            self._unclean[name] = Unclean.SETTING if by_setting else Unclean.REQUEST
        if new.leader == NO_LEADER:
            self._before_outage[name] = self.outages.get(name)
            self.outages[name] = self._outage(old, new)
        elif old.leader == NO_LEADER:
            self._end_outage(self.outages[name], new, unclean)

    def _outage(self, old: PartitionRecord, new: PartitionRecord) -> Outage:
        safe = {old.leader, *new.elr, *new.isr}.intersection(new.replicas)
        out = self._down.union(*self._frozen.values())
        active = list(filter(self._image.metadata.is_active, new.replicas))
        running = [broker for broker in sorted(safe) if broker_name(broker) not in out]
        causes = self.causes_around(new.name)
        # A broker that has just restarted is fenced too, and so are those with a failed disk.
        struck = {n for c in causes if c.action not in _OF_THE_NETWORK for n in c.nodes}
        return Outage(
            at=self._loop.now,
            state=new,
            causes=causes,
            stale_replicas=[broker for broker in active if broker not in safe],
            fenced_alive=[broker for broker in running if broker_name(broker) not in struck],
            previous_leader=old.leader,
        )

    def _end_outage(self, outage: Outage, new: PartitionRecord, unclean: bool) -> None:
        now, before = self._loop.now, self._before_outage.pop(new.name, None)
        outage.ended_at, outage.next_leader = now, new.leader
        if not unclean and new.leader != outage.previous_leader and now - outage.at < _HAND_OVER:
            if before:
                self.outages[new.name] = before
            else:
                del self.outages[new.name]

    def trusted_after_loss(self, partition: str) -> None:
        self._unclean.setdefault(partition, Unclean.TRUSTED)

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
                at=self._loop.now,
                old_leader=partition.leader,
                new_leader=broker,
                epoch=epoch,
                cut=cut,
                unclean=self._unclean.pop(name, None),
                causes=self._since_outage(name, broker_name(partition.leader)),
                orphans=gone,
                committed=cut < partition.committed,
                sole_copy=self._in_sync_alone.get(name, False),
            )
        )

    def commits_lost(self, lost: CommitsLost, deleted: bool) -> None:
        name = lost.partition
        succession = None if deleted else self.successions[name][-1]
        replicas = len(self._image.metadata.partitions[name].replicas)
        causes = succession.causes if succession else self.causes_around(name)
        rewind = Rewind(self._loop.now, lost, succession, replicas, causes)
        self._rewinds |= {(lost.group, partition): rewind for partition in lost.before}

    def caught_up(self, group: str, partition: str) -> None:
        """A group is processing new records, so a lost commit explains nothing more."""
        if self._rewinds and (rewind := self._rewinds.get((group, partition))):
            stored = self._image.groups.offsets.get(group, {}).get(partition)
            if stored and stored.committed.offset > rewind.lost.before[partition]:
                del self._rewinds[group, partition]

    def written_by_deposed_leader(self, partition: PartitionLedger, batch: Batch) -> None:
        for succession in self.successions.get(partition.name, ()):
            if succession.epoch > batch.leader_epoch:
                succession.after_deposition = True
                succession.orphans[batch.origin].add(batch.serial, batch.serial + batch.span)
                return

    def sent_unconfirmed(self, partition: PartitionLedger, batch: Batch) -> None:
        stretches = self.unconfirmed.setdefault(partition.name, [])
        if self._stretches.get(partition.name) != self.causes.faults_started:
            self._stretches[partition.name] = self.causes.faults_started
            missing = partition.acked.minus(partition.history.stored)
            stretches[:] = [stretch for stretch in stretches if stretch.records.common(missing)]
            stretches.append(
                Unconfirmed(
                    self._loop.now, self.causes_around(partition.name, client_of(batch.origin))
                )
            )
        stretches[-1].records[batch.origin].add(batch.serial, batch.serial + batch.span)

    def refused(self, broker: int, partition: str, error: int) -> None:
        if stretches := self.unconfirmed.get(partition):
            stretches[-1].refusal = stretches[-1].refusal or (self._loop.now, broker, error)

    def retried(self, producer: str, partition: str, error: int) -> None:
        self.retries[producer, partition] = (self._loop.now, error)

    def out_of_place(self, partition: PartitionLedger, span: Span, batch: Batch) -> None:
        key = ("duplicated" if span.duplicate else "reordered", partition.name)
        if key not in self.misplacements:
            self.misplacements[key] = Misplacement(
                self._loop.now,
                batch.base_offset,
                client_of(batch.origin),
                batch.producer_id >= 0,
                batch.producer_epoch > 0,
                self.retries.get((client_of(batch.origin), partition.name)),
                self.causes_around(partition.name, client_of(batch.origin)),
            )

    def redelivered(
        self,
        group: str,
        partition: str,
        consumer: str,
        reading: Reading,
        offset: int,
        count: int,
        fetched: bool = False,
    ) -> None:
        # One that its group has gone on without may still be working through its last poll.
        previous = consumer if consumer in self.put_out else reading.reader
        trigger = self._why_read_again(group, previous, reading.read_at)
        rewind = self._rewinds.get((group, partition))
        key = (group, CommitsLost.type if rewind else trigger.event.type if trigger else "")
        if key not in self.redeliveries:
            now = self._loop.now
            causes = self.causes.around(
                [previous], min(trigger.at, now) if trigger else now, now, group=group
            )
            self.redeliveries[key] = Redelivery(
                now, partition, offset, consumer, previous, trigger, causes, rewind
            )
        self.redeliveries[key].count += count
        self.redeliveries[key].fetched |= fetched

    def doubled(
        self, group: str, processors: list[str], partition: str, span: Span, skip: int
    ) -> Doubling:
        now, processor = self._loop.now, client_of(span.origin)
        repeats = (case for key, case in self.redeliveries.items() if key[0] == group)
        failures = (case for case in self.failures.values() if case.producer == processor)
        recent = (f for f in failures if f.error != PRODUCER_DIED and now - f.until < AFTERMATH)
        return Doubling(
            at=now,
            partition=partition,
            offset=span.offset + skip,
            processor=processor,
            transactional=span.transaction is not None,
            retried=span.duplicate,
            failure=max(recent, key=lambda case: case.until, default=None),
            redelivery=max(repeats, key=lambda case: case.at, default=None),
            causes=self.causes_around(partition, *processors, group=group),
        )

    def skipped(
        self,
        group: str,
        partition: PartitionLedger,
        offsets: range,
        passed: RecordSet,
        from_outside: bool,
        died: str,
    ) -> None:
        reset = self.resets.get((group, partition.name))
        if not (
            reset and isinstance(reset.event, OffsetReset) and reset.event.offset == offsets.stop
        ):
            reset = None
        deleted = partition.log is not None and offsets.start < partition.log.start_offset
        rewind = self._rewinds.get((group, partition.name))
        key = (
            group,
            f"{from_outside} {reset is not None} {deleted} {rewind is not None} {bool(died)}",
        )
        if key not in self.skips:
            readers = [reset.node] if reset else [died] if died else []
            self.skips[key] = Skip(
                at=self._loop.now,
                partition=partition.name,
                start=offsets.start,
                end=offsets.stop,
                deleted=deleted,
                from_outside=from_outside,
                reset=reset,
                expired=self.latest(f"group:{group}", OffsetsExpired),
                rewind=rewind,
                died=died,
                causes=self.causes_around(partition.name, *readers, group=group),
            )
        self.skips[key].records.setdefault(partition.name, RecordSet()).include(passed)

    def failed(
        self,
        producer: str,
        count: int,
        error: str,
        where: str,
        limit: str,
        blocked: tuple[str, Reason] | None,
    ) -> None:
        now = self._loop.now
        limit = limit or self._brokers_limit(error, where)
        if error in Error.__members__ and Error[error] not in RETRIABLE:
            blocked = None  # This error does not come from the partition's state.
        key = (producer, error, limit, blocked and blocked[1].blocker)
        if key not in self.failures:
            state = blocked[1].text.replace("{}", blocked[0]) if blocked else ""
            if death := error == PRODUCER_DIED and self.latest(producer, NodeDown):
                state = death.event.sentence(producer).removesuffix(".")
            causes = (
                self.causes_around(where, producer)
                if where
                else self.causes.around([producer], now, now)
            )
            self.failures[key] = Failure(now, now, producer, error, limit, state, where, causes)
        failure = self.failures[key]
        failure.count += count
        failure.until = now
        failure.elsewhere = failure.elsewhere or where != failure.where

    def _brokers_limit(self, error: str, partition: str) -> str:
        state = self._image.metadata.partitions.get(partition)
        if state is None or error not in TOO_LARGE:
            return ""
        config = self.topic_config(partition, state.leader)
        if error == Error.MESSAGE_TOO_LARGE.name:
            size = config.max_message_bytes
            own = self._image.metadata.configs.get(topic_resource(topic_of(partition)), {})
            if "max.message.bytes" in own:
                return f"the topic's max.message.bytes ({size})"
            return f"the broker's message.max.bytes ({size})"
        return f"the topic's segment.bytes ({config.segment_bytes})"

    def topic_ended(self, partition: str) -> None:
        self._unclean.pop(partition, None)
        for succession in self.successions.get(partition, ()):
            succession.epoch = -1

    def _why_read_again(self, group: str, reader: str, read_at: int) -> TimedEvent | None:
        """The latest thing that parted a reader from its progress."""
        down, removed = self.latest(reader, NodeDown), self.latest(reader, MemberRemoved)
        if down and down.at < read_at:  # That was an earlier process, and so was its removal.
            down, removed = None, removed if removed and removed.at >= read_at else None
        found = [
            down,
            self.latest(reader, PollTimeout),
            self.latest(reader, SessionTimedOut),
            self.latest(f"group:{group}", ChangeApplied),
            self.latest(f"group:{group}", OffsetsExpired),
        ]
        rebalance = self.latest(f"group:{group}", GroupRebalancing)
        latest = max(filter(None, found), key=lambda entry: entry.at, default=None)
        # A removal and a rebalance follow from the others, unless they came much later.
        for consequence in (removed, rebalance):
            if consequence and (latest is None or consequence.at - latest.at > 5 * AFTERMATH):
                latest = consequence
        return latest

    def latest(self, subject: str, kind: type[Event]) -> TimedEvent | None:
        recent_events = reversed(self.recent_events.get(subject, ()))
        return next((entry for entry in recent_events if isinstance(entry.event, kind)), None)

    def _remember(self, subject: str, entry: TimedEvent) -> None:
        self.recent_events.setdefault(subject, deque(maxlen=_EVENTS_KEPT)).append(entry)

    def _since_outage(self, partition: str, *nodes: str) -> list[Cause]:
        """What took the last leader away may have been long before this one took over."""
        outage, now = self.outages.get(partition), self._loop.now
        just_ended = outage and outage.ended_at is not None and now - outage.ended_at < AFTERMATH
        return self.causes_around(
            partition, *nodes, times=(outage.at if outage and just_ended else now, now)
        )

    def _controls(self, node: str) -> bool:
        in_charge = self._image.metadata.controller.controller  # Under ZooKeeper, a broker.
        return node in (ZOOKEEPER, in_charge) or node in self.voters

    def topic_config(self, partition: str, broker: int = -1) -> TopicConfig:
        """As that broker has it or, with none, the controller."""
        metadata = self._image.metadata
        defaults = metadata.broker_config(self.broker_settings.get(broker, self._config), broker)
        return metadata.topic_config(defaults, topic_of(partition))
