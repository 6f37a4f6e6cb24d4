"""Fetches from each leader, and buffers what comes until poll() takes it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Final

from kafkasim_actors.clients.cluster_client import UNKNOWN_LEADER
from kafkasim_actors.clients.consumer.membership import ConsumerParts
from kafkasim_actors.clients.consumer.offset_fetcher import OffsetFetcher
from kafkasim_actors.clients.consumer.subscriptions import (
    FetchState,
    Position,
    Records,
)
from kafkasim_actors.clients.error_table import EagerRetries, Handling
from kafkasim_actors.clients.fetch_session import FetchSessionHandler
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.channel import Channel
from kafkasim_protocol.codec import Packed
from kafkasim_protocol.messages import Request
from kafkasim_protocol.messages.fetch import (
    CONSUMER,
    AbortedTransaction,
    FetchedPartition,
    FetchPartition,
    FetchRequest,
    FetchResponse,
    PreferredReplica,
)
from kafkasim_protocol.names import NO_LEADER, topic_of
from kafkasim_protocol.records.batch import Batch

_ANY_TOPIC_ID: Final = -1
_NOT_A_REPLICA: Final = -1  # For the epochs that only a follower sends.
_FETCHING: Final = FetchState.FETCHING  # Every fetch asks, and an enum's members are slow.


def visible(batches: Sequence[Batch], aborted: Sequence[AbortedTransaction]) -> Iterator[Batch]:
    """CompletedFetch.nextFetchedRecord. The broker sends markers and aborted batches too."""
    ahead = sorted(aborted, key=lambda transaction: -transaction.first_offset) if aborted else []
    aborting: set[int] = set()
    for batch in batches:
        while ahead and ahead[-1].first_offset < batch.end_offset:
            aborting.add(ahead.pop().producer_id)
        if not batch.flags:
            yield batch
        elif batch.is_marker:
            if not batch.commits:
                aborting.discard(batch.producer_id)
        elif not (batch.transactional and batch.producer_id in aborting):
            yield batch


class _Source:
    """The fetch session with one broker."""

    on_reply: Callable[[FetchResponse], None]

    def __init__(self, channel: Channel, retries: EagerRetries) -> None:
        self.channel = channel
        self.retries = retries
        self.session = FetchSessionHandler()
        self.in_flight = False
        self.buffered = 0  # Partitions whose last fetch poll() has yet to finish.


class Fetcher:
    def __init__(
        self,
        parts: ConsumerParts,
        offsets: OffsetFetcher,
        on_response: Callable[[], None],
        on_refused: Callable[[str, int], None],
        error_backoff_ms: int | None = None,
    ) -> None:
        """The Java client has no `error_backoff_ms`: it fetches again at once."""
        self._process = process = parts.process
        self._config = config = parts.config
        self._cluster = parts.cluster
        self._subscriptions = parts.subscriptions
        self._offsets = offsets
        self._on_response = on_response
        self._on_refused = on_refused
        self._error_backoff_ms = error_backoff_ms
        self._visible = process.seam(visible)
        self._read_committed = config.read_committed
        # A classic member goes by name for as long as each name has meant only one topic.
        self._by_id = config.group_protocol == "consumer"
        self._sources: dict[int, _Source] = {}
        self._empty = Packed(self._request(False, (), ()))  # All that an idle one asks.
        self.buffered: dict[Position, _Source] = {}

    def send_fetches(self) -> None:
        if self._subscriptions.changed:
            self.update_positions()
        for source in self._sources.values():
            if not source.in_flight and not source.buffered and source.session.wanted:
                source.in_flight = True
                request: Request[FetchResponse]
                if source.session.unchanged:
                    request = self._empty
                else:
                    request = self._request(*source.session.next_request())
                source.channel.send(request, self._config.request_timeout_ms, source.on_reply)

    def _request(
        self, full: bool, partitions: tuple[FetchPartition, ...], forgotten: tuple[str, ...]
    ) -> FetchRequest:
        config = self._config
        # By position, like the entries: keywords double the cost of a message this common.
        request = FetchRequest(
            CONSUMER,
            _NOT_A_REPLICA,
            config.fetch_max_wait_ms,
            config.fetch_min_bytes,
            config.fetch_max_bytes,
            full,
            partitions,
            forgotten,
            self._read_committed,
        )
        if config.client_rack:
            request = request._replace(rack=config.client_rack)
        if self._cluster.caller:
            request = request._replace(caller=self._cluster.caller)
        return request

    def update_positions(self) -> None:
        changed, self._subscriptions.changed = self._subscriptions.changed, {}
        # Those given up go first: the same partition may be back, with a new position.
        for position in changed:
            if not position.owned:
                self._withdraw(position)
                position.leader = position.source = NO_LEADER
        unresolved = []
        for position in changed:
            if position.owned and self._needs_lookup(position):
                unresolved.append(position)
        if unresolved:
            self._offsets.resolve(unresolved)

    def collect(self) -> list[Records]:
        """Up to `max.poll.records`, emptying one partition's buffer before the next."""
        room = self._config.max_poll_records
        collected: list[Records] = []
        while self.buffered and room:
            position = next(iter(self.buffered))
            buffer = position.buffer
            while buffer and room:
                batch, offset, count, timestamp = buffer.popleft()
                if count > room:
                    buffer.appendleft((batch, offset + room, count - room, timestamp))
                    count = room
                collected.append(
                    Records(position, batch, position.offset, offset, count, timestamp)
                )
                position.offset, position.epoch = offset + count, batch.leader_epoch
                room -= count
            # A poll that fills up on a fetch's last record leaves its end for the next to find.
            if room:
                if last := position.skipped_last:
                    position.offset, position.epoch = last.end_offset, last.leader_epoch
                self.buffered.pop(position).buffered -= 1
                self._subscriptions.changed[position] = None
        return collected

    def _needs_lookup(self, position: Position) -> bool:
        """Put a position in its leader's session if it is ready for that."""
        known = self._cluster.leaders.get(position.partition, UNKNOWN_LEADER)
        leader, epoch = known.leader, known.epoch
        if leader != position.leader or epoch != position.leader_epoch:
            self._withdraw(position)
            position.leader, position.leader_epoch, position.preferred = leader, epoch, None
            if (
                position.state is FetchState.FETCHING
                and position.epoch >= 0
                and leader != NO_LEADER
            ):
                # SubscriptionState.maybeValidatePositionForCurrentLeader: a new leader may have
                # other records at the offsets that have been read. With no leader the position
                # stays valid, and so goes on being committed.
                position.move_to(FetchState.AWAIT_VALIDATION)
        if position.waiting or position in self.buffered:
            return False
        if leader == NO_LEADER:
            self._cluster.request_update()
            return position.state is FetchState.INITIALIZING
        if position.state is not _FETCHING:
            return True
        broker = leader if position.preferred is None else self._read_replica(position)
        if broker != position.source:
            self._withdraw(position)
            position.source = broker
        if broker not in self._sources:
            retries = EagerRetries(self._config.retry_backoff_ms)
            self._sources[broker] = source = _Source(self._cluster.channel(broker), retries)
            source.on_reply = partial(self._on_fetched, source)
        session = self._sources[broker].session
        max_bytes = self._config.max_partition_fetch_bytes
        topic_id = (
            self._topic_id(position.partition)
            if self._cluster.remade or self._by_id
            else _ANY_TOPIC_ID
        )
        entry = FetchPartition(
            position.partition, topic_id, epoch, position.offset, _NOT_A_REPLICA, max_bytes
        )
        wanted = session.wanted.get(position.partition)
        # Mostly the offset has moved, which is quicker to see.
        if wanted is None or wanted.offset != entry.offset or wanted != entry:
            session.want(entry)
        return False

    def _read_replica(self, position: Position) -> int:
        """AbstractFetch.selectReadReplica."""
        if position.preferred is None or self._process.clock.now >= position.preferred_until:
            position.preferred = None
        elif self._cluster.is_online(position.preferred):
            return position.preferred
        else:
            position.preferred = None
            self._cluster.request_update()
        return position.leader

    def _prefer(self, source: _Source, preferred: PreferredReplica) -> None:
        """A follower never sends a consumer back, even once it has fallen behind. Time does."""
        position = self._subscriptions.positions.get(preferred.partition)
        if position and source.session.still_wants(position.partition):
            lease = self._config.metadata_max_age_ms * MS
            position.preferred = preferred.broker
            position.preferred_until = self._process.clock.now + lease
            self._subscriptions.changed[position] = None
            self._process.call_later(lease, self._subscriptions.touch, position)

    def _topic_id(self, partition: str) -> int:
        """KIP-516. Or a broker that still has a deleted topic would answer for the new one."""
        return self._cluster.topic_ids[topic_of(partition)]

    def _withdraw(self, position: Position) -> None:
        if source := self._sources.get(position.source):
            source.session.forget(position.partition)
        if source := self.buffered.pop(position, None):
            source.buffered -= 1
            position.buffer.clear()

    def _on_fetched(self, source: _Source, response: FetchResponse) -> None:
        source.in_flight = False
        if response.throttle_ms:
            source.channel.throttle(response.throttle_ms)
        partitions = response.partitions
        if response.error:
            source.session.reset()
            partitions = tuple(FetchedPartition(p, response.error) for p in source.session.wanted)
        told = response.transactions
        aborted = {each.partition: each.aborted for each in told} if told else {}
        for fetched in partitions:
            position = self._subscriptions.positions.get(fetched.partition)
            if position is None or not source.session.still_wants(fetched.partition):
                continue
            if position.state is not _FETCHING:
                continue
            if fetched.error:
                self._on_error(source, position, fetched)
            elif fetched.batches:
                self._buffer(source, position, fetched, aborted.get(fetched.partition, ()))
        for preferred in response.preferred:
            self._prefer(source, preferred)
        self._on_response()

    def _buffer(
        self,
        source: _Source,
        position: Position,
        fetched: FetchedPartition,
        aborted: Sequence[AbortedTransaction],
    ) -> None:
        wanted, last = position.offset, fetched.batches[-1]
        for batch in self._visible(fetched.batches, aborted):
            if self._read_committed and batch.transactional:
                self._process.observer.given_committed(self._process.name, fetched.partition, batch)
            for run in batch.runs():
                offset, count = batch.base_offset + run.offset_delta, run.records
                if offset < wanted:  # A fetch returns whole batches.
                    offset, count = wanted, offset + count - wanted
                if count > 0:
                    position.buffer.append((batch, offset, count, run.timestamp))
        if position.buffer:
            skipped = position.buffer[-1][0] is not last and last.transactional
            position.skipped_last = last if skipped else None
            self.buffered[position] = source
            source.buffered += 1
        else:  # Compaction has removed the rest of the batch, or there were no records to show.
            position.offset = last.end_offset
            if last.transactional:
                position.epoch = last.leader_epoch
            self._subscriptions.changed[position] = None

    def _on_error(self, source: _Source, position: Position, fetched: FetchedPartition) -> None:
        handling = self._cluster.handling("Fetch", fetched.error, source.channel)
        self._withdraw(position)
        at_follower = position.preferred is not None
        if handling not in (Handling.RETRY, Handling.FAIL):
            position.preferred = None
        if handling is Handling.THROW:
            self._on_refused("a fetch", fetched.error)
            return
        moved = self._cluster.take_hint(position.partition, fetched.leader, fetched.leader_epoch)
        if handling in (Handling.REFRESH, Handling.RECONNECT):
            self._cluster.request_update()
        # A follower may only be behind, so the leader is asked first.
        if handling is Handling.RESET_OFFSET and not at_follower:
            position.move_to(FetchState.AWAIT_RESET)
        if moved or handling is Handling.RESET_OFFSET:
            self._subscriptions.changed[position] = None
        elif self._error_backoff_ms is not None:
            self._offsets.retry_later(position, delay=max(self._error_backoff_ms, 1) * MS)
        elif handling is Handling.RECONNECT:
            self._offsets.retry_later(position)
        else:
            self._offsets.retry_later(position, delay=source.retries.delay(self._process.clock.now))
