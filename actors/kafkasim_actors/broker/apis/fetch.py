"""Fetch: sessions and long polls. Only partitions with news are looked at."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from kafkasim_actors.broker.context import BrokerContext, FetchCount
from kafkasim_actors.broker.replication import bulk_copy
from kafkasim_actors.broker.replication.partition import Partition, Watcher
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.broker.replication.replica_selector import follower_in_rack
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.server import Call, Connection
from kafkasim_actors.storage.log import Log
from kafkasim_protocol.codec import Packed
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.fetch import (
    CONSUMER,
    AbortedTransaction,
    FetchedPartition,
    FetchedTransactions,
    FetchPartition,
    FetchRequest,
    FetchResponse,
    PreferredReplica,
)
from kafkasim_protocol.records.batch import VERBATIM, Batch

_NOTHING = Packed(FetchResponse(0))


def visible_end(log: Log) -> int:
    """How far a consumer may read (Kafka's FetchIsolation.HIGH_WATERMARK).

    A record above that may yet be replaced by another, when the leader changes.
    """
    return log.high_watermark


def stable_end(log: Log) -> int:
    """How far a read_committed consumer may read (FetchIsolation.TXN_COMMITTED).

    It must get records in order, so an open transaction holds back other producers' records too.
    """
    return log.last_stable_offset


def aborted_among(
    log: Log, offset: int, batches: Sequence[Batch]
) -> tuple[AbortedTransaction, ...]:
    """A broker sends batches as they are stored, and leaves it to the consumer to skip these."""
    aborted = log.aborted_between(offset, batches[-1].end_offset) if batches else ()
    return tuple(AbortedTransaction(each.producer_id, each.first_offset) for each in aborted)


def check_position(log: Log, offset: int, last_fetched_epoch: int) -> FetchedPartition | None:
    """The reply to a fetch from outside this log, or from a log that has diverged from it.

    As in Kafka's Partition.readRecords (KIP-595). Without the check of epochs, a follower would
    keep records that the leader never had, and append the leader's after them.
    """
    if offset < log.start_offset:
        return _out_of_range(log)
    if last_fetched_epoch >= 0:
        epoch, end = log.epochs.end_offset_for(last_fetched_epoch, log.end_offset)
        if end < 0:
            return _out_of_range(log)
        if epoch < last_fetched_epoch or end < offset:
            known = FetchedPartition(log.partition, 0, log.high_watermark, log.start_offset)
            return known._replace(diverging_epoch=epoch, end_offset=end)
    return _out_of_range(log) if offset > log.end_offset else None


def _out_of_range(log: Log) -> FetchedPartition:
    error = Error.OFFSET_OUT_OF_RANGE
    return FetchedPartition(
        log.partition, error, log.high_watermark, log.start_offset, end_offset=log.end_offset
    )


class _Rules(NamedTuple):
    visible_end: Callable[[Log], int]
    check_position: Callable[[Log, int, int], FetchedPartition | None]
    stable_end: Callable[[Log], int]
    aborted_among: Callable[[Log, int, Sequence[Batch]], tuple[AbortedTransaction, ...]]


class FetchHandler:
    def __init__(self, context: BrokerContext, replicas: ReplicaManager) -> None:
        self._context = context
        self._replicas = replicas
        seam = context.process.seam
        self._rules = _Rules(
            seam(visible_end), seam(check_position), seam(stable_end), seam(aborted_among)
        )
        self._sessions: dict[Connection, FetchSession] = {}

    def handle(self, request: FetchRequest, call: Call) -> None:
        connection = call.connection
        session = self._sessions.get(connection)
        if session is None:
            if not request.full or connection.socket.closed:
                call.reply(request.refuse(Error.FETCH_SESSION_ID_NOT_FOUND))
                return
            session = FetchSession(self._context, self._replicas, self._rules, request)
            self._sessions[connection] = session
            connection.on_close.append(partial(self._close, connection))
        session.fetch(request, call)

    def _close(self, connection: Connection) -> None:
        self._sessions.pop(connection).close()


class _Entry:
    """A partition of a session, and what the fetcher was last told of it (CachedPartition)."""

    __slots__ = ("asked", "partition", "start_told_at", "told_high_watermark", "told_start_offset")

    def __init__(self, asked: FetchPartition) -> None:
        self.asked = asked
        self.partition: Partition | None = None
        self.told_high_watermark = -1
        self.told_start_offset = -1
        self.start_told_at = 0


class FetchSession(Watcher):
    """An incremental fetch session (KIP-227): an idle partition is in no request and no answer.

    It also holds the session's one waiting fetch, which in Kafka is a DelayedFetch.
    """

    __slots__ = (
        "_aborted_among",
        "_bulk",
        "_call",
        "_check_position",
        "_clock",
        "_context",
        "_count",
        "_dirty",
        "_entries",
        "_max_wait",
        "_preferred",
        "_quota",
        "_quotas",
        "_replica_id",
        "_replicas",
        "_request",
        "_stable_end",
        "_streamed",
        "_visible_end",
        "last_fetch_at",
    )

    def __init__(
        self, context: BrokerContext, replicas: ReplicaManager, rules: _Rules, request: FetchRequest
    ) -> None:
        self._context = context
        self._clock = context.clock
        self._replicas = replicas
        self._visible_end = rules.visible_end
        self._check_position = rules.check_position
        self._stable_end = rules.stable_end
        self._aborted_among = rules.aborted_among
        self._quotas = context.fetch_quotas
        self._request = request
        self._replica_id = request.replica_id
        self._entries: dict[str, _Entry] = {}
        self._dirty: dict[str, _Entry] = {}
        self._preferred: list[PreferredReplica] = []  # For the reply that is being made.
        self._call: Call | None = None
        self._bulk: bulk_copy.BulkCopy | None = None  # It has the call, while its stream runs.
        self._streamed: int | None = None  # What that carried, for the reply that is being made.
        self._quota = replicas.leader_quota
        if request.replica_id != CONSUMER:
            self._quota.in_use_since = min(self._quota.in_use_since, context.clock.now)
        self._count = FetchCount()
        self._max_wait = Alarm(context.process, self._expire, monotonic=True)
        context.clock.longest_poll = max(context.clock.longest_poll, request.max_wait_ms * MS)
        self.last_fetch_at = context.clock.now

    def fetch(self, request: FetchRequest, call: Call) -> None:
        if self._quotas.enabled:
            request = self._quotas.within_window(request, call)
        if request.replica_epoch != self._request.replica_epoch:
            # It has registered again, which each leadership must hear.
            self._dirty |= self._entries
        self._request = request
        self.last_fetch_at = now = self._clock.now
        if request.full or request.forgotten:
            for name in list(self._entries) if request.full else request.forgotten:
                self._forget(name)
        for asked in request.partitions:
            name = asked.partition
            if entry := self._entries.get(name):
                entry.asked = asked
            else:
                entry = self._entries[name] = _Entry(asked)
            self._dirty[name] = entry
        self._call = call
        self._max_wait.set(now - self._clock.skipped + request.max_wait_ms * MS)
        if self._dirty:
            self._try_complete(request.max_wait_ms <= 0, arriving=True)
            if self._replicas.woken:
                self._replicas.complete_delayed_fetches()
        self._count.requests += 1

    def changed(self, partition: str, wake: bool) -> None:
        self._dirty[partition] = self._entries[partition]
        if not wake:
            return
        if self._call:
            self._replicas.woken[self._try_complete] = None
        elif self._bulk and not self._is_preloading(self._entries[partition]):
            self._replicas.woken[partial(self._end_bulk, self._bulk)] = None

    def known_start_offset(self, partition: str) -> int:
        """The log start offset that the fetcher has been told, once it has come back for more."""
        entry = self._entries.get(partition)
        return (
            max(entry.told_start_offset, 0)
            if entry and self.last_fetch_at > entry.start_told_at
            else 0
        )

    def close(self) -> None:
        self._call = None
        if self._bulk:
            self._bulk.close(self._clock.now)
            self._bulk = None
        for name in list(self._entries):
            self._forget(name)

    def _expire(self) -> None:
        if self._dirty:
            self._try_complete(expired=True)
        elif call := self._call:
            self._call = None
            if not (self._quotas.enabled and self._quotas.refuses(self._request, call, ())):
                call.reply(_NOTHING)

    def _try_complete(self, expired: bool = False, arriving: bool = False) -> None:
        call = self._call
        if call is None or not self._dirty:
            return
        request = self._request
        found: list[FetchedPartition] = []
        size, in_frame, urgent = 0, 0, expired
        for entry in list(self._dirty.values()):
            # KIP-74: the first batch is sent whatever its size, or the fetcher would be stuck.
            fetched = self._read(entry, request.max_bytes - size, not size, arriving)
            if fetched is not None:
                found.append(fetched)
                for batch in fetched.batches:
                    size += batch.size
                    if batch.flags & VERBATIM:
                        in_frame += batch.size
                if fetched.error or fetched.end_offset >= 0:  # An error, or a diverging epoch.
                    urgent = True
        if urgent or size >= request.min_bytes or self._preferred:
            self._call = None
            if request.bulk_bytes:
                if arriving and not urgent and self._begin_bulk(call, found):
                    return
                size = max(self._add_streamed(found), in_frame)
            if self._quotas.enabled and self._quotas.refuses(request, call, found):
                self._preferred.clear()
                return
            for fetched in found:
                self._record_as_told(fetched)
            transactions = self._transactions(found) if self._replica_id == CONSUMER else ()
            preferred: tuple[PreferredReplica, ...] = ()
            if self._preferred:
                preferred, self._preferred = tuple(self._preferred), []
            call.reply(FetchResponse(0, tuple(found), transactions, preferred), size - in_frame)

    def _with_records(self, found: list[FetchedPartition]) -> bulk_copy.Answer:
        partitions = self._replicas.partitions
        return [(partitions[fetched.partition], fetched) for fetched in found if fetched.batches]

    @staticmethod
    def _is_preloading(entry: _Entry) -> bool:
        """A write at the far end of its log is then no news."""
        return bool(entry.partition and entry.asked.offset < entry.partition.log.preloaded_until)

    def _begin_bulk(self, call: Call, found: list[FetchedPartition]) -> bool:
        process, answer, now = self._context.process, self._with_records(found), self._clock.now
        link = process.bus.link(process.name, call.connection.client)
        if most := bulk_copy.bytes_to_stream(self._request, answer, link, self._quota):
            self._bulk = bulk = bulk_copy.BulkCopy(call, answer, most, link, self._quota, now)
            process.call_later(bulk.until - now, self._end_bulk, bulk)
        return most > 0

    def _end_bulk(self, bulk: bulk_copy.BulkCopy) -> None:
        if bulk is self._bulk:
            self._bulk, self._call, self._streamed = None, bulk.call, bulk.close(self._clock.now)
            self._context.process.bus.bytes += self._streamed
            self._expire()
            self._streamed = None

    def _add_streamed(self, found: list[FetchedPartition]) -> int:
        """Returns the bytes of records that have yet to cross the link."""
        if self._streamed is not None:
            grown = bulk_copy.with_streamed(self._with_records(found), self._streamed)
            found[:] = [grown.get(fetched.partition, fetched) for fetched in found]
        size = sum(batch.size for fetched in found for batch in fetched.batches)
        return size - min(self._streamed or 0, size)

    def _transactions(self, found: list[FetchedPartition]) -> tuple[FetchedTransactions, ...]:
        told = []
        read_committed = self._request.read_committed
        for fetched in found:
            entry = self._entries[fetched.partition]
            log = entry.partition.log if entry.partition else None
            if log is None or not (read_committed or log.producers.unstable) or fetched.error:
                continue
            aborted: tuple[AbortedTransaction, ...] = ()
            if read_committed and fetched.batches:
                aborted = self._aborted_among(log, entry.asked.offset, fetched.batches)
                self._context.process.observer.served_committed(log, fetched.batches, aborted)
            if aborted or log.last_stable_offset < log.high_watermark:
                told.append(FetchedTransactions(log.partition, log.last_stable_offset, aborted))
        return tuple(told)

    def _read(
        self, entry: _Entry, room: int, first: bool, arriving: bool
    ) -> FetchedPartition | None:
        """What there is to say of a partition. One with nothing to come stops being dirty."""
        asked = entry.asked
        name, leader_epoch, offset = asked.partition, asked.leader_epoch, asked.offset
        partition = self._replicas.partitions.get(name)
        if partition is None:
            return self._refusal(name, self._replicas.missing_error(name))
        if partition is not entry.partition:
            self._watch(entry, partition)
        log, leadership = partition.log, partition.leadership
        # KIP-516: a topic that was deleted and made again must not pass for the old one.
        if asked.topic_id != log.topic_id and asked.topic_id >= 0:
            return self._refusal(name, Error.UNKNOWN_TOPIC_ID)
        rack, last_epoch = self._request.rack, asked.last_fetched_epoch
        own_epoch = -1 if leadership is None else leadership.epoch
        if leadership is None or (leader_epoch != own_epoch and leader_epoch >= 0):
            error = partition.check_leader(leader_epoch)
            # KIP-392: a follower serves any consumer that is new enough to name a rack.
            if rack is None or error != Error.NOT_LEADER_OR_FOLLOWER:
                return self._refusal(name, error)
        elif rack and self._context.config.replica_selector_class:
            near = follower_in_rack(leadership, self._context.image.brokers, rack, offset)
            if near is not None:
                self._preferred.append(PreferredReplica(name, near))
                return FetchedPartition(name, 0, log.high_watermark, log.start_offset)
        if (
            (last_epoch != own_epoch and last_epoch >= 0)
            or offset < log.start_offset
            or offset > log.end_offset
        ) and (mismatch := self._check_position(log, offset, last_epoch)):
            return mismatch

        settled = True
        if self._replica_id == CONSUMER or leadership is None:
            committed_only = self._request.read_committed
            readable = self._stable_end(log) if committed_only else self._visible_end(log)
        else:
            readable = log.end_offset
            follower = leadership.followers.get(self._replica_id)
            if follower is None:
                return self._refusal(name, Error.UNKNOWN_LEADER_EPOCH)
            if arriving:
                # Kafka's Replica.updateFetchStateOrThrow (KIP-903): a late fetch by a broker's
                # last process must not vouch for records that its present one may lack.
                # One that has yet to register says -1.
                if 0 <= (broker_epoch := self._request.replica_epoch) < follower.broker_epoch:
                    return self._refusal(name, Error.NOT_LEADER_OR_FOLLOWER)
                follower.broker_epoch = broker_epoch
                follower.session = self
                self._replicas.on_follower_fetch(partition, leadership, follower, offset)
            # Each fetch by a replica outside the ISR is a new chance to join it.
            settled = follower.session is self and self._replica_id in leadership.state.isr
            # ReplicaManager.shouldLeaderThrottle, which spares the ISR so that it does not shrink.
            if (
                partition.leader_throttled
                and offset < readable
                and self._replica_id not in leadership.state.isr
                and self._quota.exceeded
            ):
                readable, context = offset, self._context
                context.process.observer.throttled(
                    name, self._replica_id, context.broker_id, self._quota.bound
                )

        if offset < readable:
            most = asked.max_bytes if asked.max_bytes < room else room
            batches = tuple(log.read(offset, readable, most, first))
            return FetchedPartition(name, 0, log.high_watermark, log.start_offset, batches)
        if (
            entry.told_high_watermark != log.high_watermark
            or entry.told_start_offset != log.start_offset
        ):
            return FetchedPartition(name, 0, log.high_watermark, log.start_offset)
        if settled:
            del self._dirty[name]
        return None

    def _record_as_told(self, fetched: FetchedPartition) -> None:
        name = fetched.partition
        entry = self._entries[name]
        entry.told_high_watermark = fetched.high_watermark
        if entry.told_start_offset != fetched.log_start_offset:
            entry.told_start_offset = fetched.log_start_offset
            entry.start_told_at = self._clock.now
        if (batches := fetched.batches) and (partition := entry.partition):
            # To the back of the queue, so that max_bytes starves no partition (KIP-227).
            self._dirty[name] = self._dirty.pop(name)
            if self._replica_id == CONSUMER:
                for batch in batches:
                    partition.metrics.bytes_out += batch.size
                self._context.process.observer.served(partition.log, batch.base_offset + batch.span)
            else:
                for batch in batches:
                    self._context.replication_bytes_out += batch.size
                if partition.leader_throttled:
                    self._quota.record(sum(batch.size for batch in batches))

    def _refusal(self, name: str, error: int) -> FetchedPartition:
        leader, epoch = self._replicas.leader_hint(name)
        return FetchedPartition(name, error, leader=leader, leader_epoch=epoch)

    def _watch(self, entry: _Entry, partition: Partition) -> None:
        if entry.partition:
            entry.partition.metrics.add_to_session(self._count, -1)
        partition.metrics.add_to_session(self._count, 1)
        entry.partition = partition
        consumer = self._replica_id == CONSUMER
        (partition.consumer_watchers if consumer else partition.follower_watchers)[self] = None

    def _forget(self, name: str) -> None:
        entry = self._entries.pop(name, None)
        self._dirty.pop(name, None)
        if entry and (partition := entry.partition):
            partition.metrics.add_to_session(self._count, -1)
            partition.consumer_watchers.pop(self, None)
            partition.follower_watchers.pop(self, None)
            leadership = partition.leadership
            follower = leadership.followers.get(self._replica_id) if leadership else None
            if follower and follower.session is self:
                follower.session = None
