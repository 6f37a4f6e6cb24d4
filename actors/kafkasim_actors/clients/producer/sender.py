"""Kafka's Sender: drains ready batches to their leaders, retries them, and gives up on time."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from mypy_extensions import mypyc_attr

from kafkasim_actors.clients.cluster_client import UNKNOWN_LEADER, ClusterClient
from kafkasim_actors.clients.error_table import RETRIED, Handling
from kafkasim_actors.clients.producer.accumulator import NO_SEQUENCE, Accumulator, ProducerBatch
from kafkasim_actors.clients.producer.idempotence import Idempotence
from kafkasim_actors.clients.producer.transactions import TransactionManager
from kafkasim_actors.events import ProducerEpochBumped
from kafkasim_actors.kernel.time import MS, NEVER
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.channel import Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.snapshots import ProducerSnapshot
from kafkasim_protocol.errors import DELIVERY_TIMEOUT, Error
from kafkasim_protocol.messages.init_producer_id import (
    InitProducerIdRequest,
    InitProducerIdResponse,
)
from kafkasim_protocol.messages.produce import (
    ProducePartition,
    ProduceRequest,
    ProduceResponse,
    ProduceResult,
)
from kafkasim_protocol.names import NO_LEADER, origin_name
from kafkasim_protocol.records.batch import NO_FLAGS, Batch
from kafkasim_protocol.records.record_format import TRANSACTIONAL
from kafkasim_protocol.settings import ProducerConfig


@mypyc_attr(allow_interpreted_subclasses=True)
class Sender:
    _sleeps_through_timeouts: ClassVar[bool] = True

    def __init__(
        self,
        process: Process,
        config: ProducerConfig,
        cluster: ClusterClient,
        on_memory_freed: Callable[[], None],
    ) -> None:
        self._process = process
        self._clock = process.clock
        self._config = config
        self._cluster = cluster
        self._on_memory_freed = on_memory_freed
        self.origin = process.name if process.life == 1 else origin_name(process.name, process.life)
        self._idempotence = Idempotence() if config.enable_idempotence else None
        # Sender.guaranteeMessageOrder. With one request in flight, a partition that has it sends
        # no other, not even to a new leader, so that a retry cannot be overtaken.
        self._muted: set[str] = set()
        self._next_run = Alarm(process, self._run)
        self._next_expiry = Alarm(process, self._expire)
        self._woke_at = 0
        self._polled_at = self._clock.now
        self._overdue = False  # A request has timed out while it slept.
        if self._sleeps_through_timeouts:
            cluster.network.next_look = self._next_poll
        self._linger = config.linger_ms * MS
        # How long the leader may wait for its replicas, and how long the client waits for it.
        self._ack_timeout_ms = config.request_timeout_ms
        self._timeout_ms = config.request_timeout_ms + 1  # It has to be exceeded.
        self.accumulator = self._new_accumulator()
        self.fatal = ""  # The error that has put an idempotent producer out of use.
        self.flushing = False
        self.failures = 0
        self.transactions: TransactionManager | None = None
        self._flags = NO_FLAGS
        if self._idempotence and config.transactional_id:
            self._flags = TRANSACTIONAL
            self.transactions = process.seam(TransactionManager)(
                process, config, cluster, self._idempotence, self._on_transaction_change
            )
        elif self._idempotence:
            process.call_later(0, self._init_producer_id)

    def _new_accumulator(self) -> Accumulator:
        return Accumulator(self._config, self._on_batch, self._clock.epoch_ms)

    def wake(self) -> None:
        self._polled_at = now = self._clock.now
        if self.accumulator.queues or self._overdue:
            self._next_run.no_later_than(now)

    def _next_poll(self) -> int:
        """NetworkClient.poll looks for timeouts only as it returns. With no answer and no new
        batch to wake it, that is a whole `request.timeout.ms` after it last did."""
        now = self._clock.now
        then = now if self._polled_at == now else self._polled_at + self._timeout_ms * MS
        self._overdue |= then > now
        return self._clock.monotonic + then - now

    def _end_poll(self) -> None:
        self._polled_at, self._overdue = self._clock.now, False
        if self._sleeps_through_timeouts:
            self._cluster.network.look_for_timeouts()

    def snapshot(self, blocked: bool) -> ProducerSnapshot:
        linger, queues = self._linger, self.accumulator.queues
        return ProducerSnapshot(
            blocked=blocked,
            unsent={name: queue[0].created + linger for name, queue in queues.items()},
            needs_producer_id=self._idempotence is not None and self._idempotence.producer_id < 0,
            awaiting_coordinator=self.transactions.waiting_since if self.transactions else None,
        )

    def _on_batch(self, batch: ProducerBatch) -> None:
        config = self._config
        backlog = batch.full or len(self.accumulator.queues[batch.partition]) > 1
        self._next_run.no_later_than(self._clock.now + (0 if backlog else self._linger))
        self._next_expiry.no_later_than(batch.created + config.delivery_timeout_ms * MS)

    def _init_producer_id(self) -> None:
        channel = self._cluster.network.least_loaded()
        channel.send(InitProducerIdRequest(), self._config.request_timeout_ms, self._on_producer_id)

    def _on_producer_id(self, response: InitProducerIdResponse) -> None:
        handling = self._cluster.handling("InitProducerId", response.error)
        if handling is Handling.FATAL:
            self._fail_for_good(Error(response.error).name)
        elif response.error:
            if handling is Handling.ABORT:
                self._abort_batches(Error(response.error).name, fatal=False)
            self._process.call_later(self._config.retry_backoff_ms * MS, self._init_producer_id)
        elif self._idempotence:
            self._idempotence.producer_id = response.producer_id
            self.wake()

    def _on_transaction_change(self) -> None:
        self._next_run.no_later_than(self._clock.now)

    def _abort_batches(self, error: str, fatal: bool) -> None:
        """RecordAccumulator.abortUndrainedBatches. Those that were sent are seen to their end."""
        for batch in list(self.accumulator.incomplete):
            if fatal or batch.sequence == NO_SEQUENCE:
                self.accumulator.dequeue(batch)
                self._fail(batch, error, "", certainly_unwritten=False)
        self._on_memory_freed()

    def _run(self) -> None:
        self._polled_at = self._clock.now
        if self._overdue:
            self._end_poll()
        if self.transactions:
            if self.transactions.error:
                self._abort_batches(self.transactions.error, self.transactions.fatal)
        elif self._idempotence and self._idempotence.maybe_bump_epoch():
            self._process.emit(ProducerEpochBumped(self._idempotence.epoch))
        while self.accumulator.queues:
            sent = False
            for leader, heads in self._ready().items():
                sent |= self._drain(leader, heads)
            if not sent:
                break

    def _ready(self) -> dict[int, list[ProducerBatch]]:
        """RecordAccumulator.ready: each leader with a batch ready, and all that can ride along."""
        now, linger = self._clock.now, self._linger
        hurry = self.flushing or self.accumulator.exhausted
        heads: dict[int, list[ProducerBatch]] = {}
        ready: dict[int, list[ProducerBatch]] = {}
        soonest = NEVER
        for name, queue in self.accumulator.queues.items():
            known = self._cluster.leaders.get(name, UNKNOWN_LEADER)
            leader = known.leader
            head = queue[0]
            if leader == NO_LEADER:
                self._cluster.request_update()
            elif head.retry_at > now and head.leader_epoch >= known.epoch:
                # RecordAccumulator.shouldBackoff. A new leader is tried at once (KIP-951).
                soonest = min(soonest, head.retry_at)
            elif name not in self._muted:
                heads.setdefault(leader, []).append(head)
                if hurry or head.full or head.created + linger <= now:
                    ready[leader] = heads[leader]
                elif head.created + linger < soonest:
                    soonest = head.created + linger
        self._next_run.set(soonest)
        return ready

    def _drain(self, leader: int, heads: list[ProducerBatch]) -> bool:
        config, queues = self._config, self.accumulator.queues
        channel = self._cluster.channel(leader)
        if not channel.ready:
            channel.connect()
            return False
        if channel.full or len(channel.pending) >= config.max_in_flight_requests_per_connection:
            return False
        batches: list[tuple[ProducerBatch, Batch]] = []
        size = 0
        for head in heads:
            if batches and size + head.size > config.max_request_size:
                break
            if self.transactions and not self.transactions.may_send(head.partition):
                continue
            if self._idempotence is None or self._idempotence.prepare(head):
                name = head.partition
                self.accumulator.dequeue(head)
                if name in queues:
                    queues[name] = queues.pop(name)  # To the back, so that others get a turn.
                head.leader_epoch = self._cluster.leaders[name].epoch
                head.renumbered = False
                built = head.build(self.origin, self._flags)
                if self.accumulator.compression:
                    built = self.accumulator.compression.compress(name, built)
                batches.append((head, built))
                size += built.size
        if batches:
            self._send(channel, batches, size)
        return bool(batches)

    def _send(
        self, channel: Channel, batches: list[tuple[ProducerBatch, Batch]], size: int
    ) -> None:
        config = self._config
        partitions = tuple([ProducePartition(batch.partition, built) for batch, built in batches])
        request = ProduceRequest(config.acks, self._ack_timeout_ms, partitions)
        if self.transactions:
            request = request._replace(
                transactional_id=config.transactional_id, adds_partitions=self.transactions.v2
            )
        if self._cluster.caller:
            request = request._replace(caller=self._cluster.caller)
        if config.acks:
            if config.max_in_flight_requests_per_connection == 1:
                self._muted.update(batch.partition for batch, _ in batches)
            channel.send(
                request, self._timeout_ms, partial(self._on_response, channel, batches), size
            )
            return
        in_transit = channel.send_one_way(request, size)
        for batch, built in batches:
            self._succeed(batch, built, in_transit)
        self._on_memory_freed()

    def _on_response(
        self,
        channel: Channel,
        batches: list[tuple[ProducerBatch, Batch]],
        response: ProduceResponse,
    ) -> None:
        if response.throttle_ms:
            channel.throttle(response.throttle_ms)
        for position, result in enumerate(response.partitions):
            batch, built = batches[position]
            self._muted.discard(batch.partition)
            if result.error:
                handling = self._cluster.handling("Produce", result.error, channel)
                self._on_error(batch, result, handling)
                continue
            if self._idempotence:
                self._idempotence.on_success(batch)
            if not batch.done:
                self._succeed(batch, built)
        self.wake()
        self._on_memory_freed()

    def _on_error(self, batch: ProducerBatch, result: ProduceResult, handling: Handling) -> None:
        """Sender.completeBatch: split the batch, try it again, or give up."""
        error, idempotence = result.error, self._idempotence
        if handling in (Handling.REFRESH, Handling.RECONNECT):
            self._cluster.take_hint(batch.partition, result.leader, result.leader_epoch)
            self._cluster.request_update()
        if batch.done:
            return
        out_of_order = error == Error.OUT_OF_ORDER_SEQUENCE_NUMBER
        counts = self._counts_as_a_try(error, handling)
        overdue = self._is_overdue(batch)
        may_retry = (batch.attempts < self._config.retries or not counts) and not overdue
        if out_of_order and idempotence and self.transactions:
            # TransactionManager.canRetry: no new epoch can begin in the middle of a transaction.
            may_retry = may_retry and not idempotence.follows_a_gap(batch)
        if handling is Handling.SPLIT and batch.records > 1:
            parts = self.accumulator.split(batch)
            if idempotence:
                idempotence.on_split(batch, parts)
        elif handling is Handling.FATAL and idempotence:
            self._fail_for_good(Error(error).name)
        elif may_retry and (handling in RETRIED or (out_of_order and idempotence)):
            if out_of_order and idempotence:
                idempotence.on_out_of_order(batch)
            batch.retry_at = self._clock.now + self._cluster.backoff(batch.attempts)
            batch.attempts += counts
            self._process.observer.retried(
                self._process.name, batch.partition, error, batch.created
            )
            self.accumulator.reenqueue(batch)
        else:
            limit = f"retries ({self._config.retries})" if handling in RETRIED else ""
            if limit and overdue:
                limit = f"delivery.timeout.ms ({self._config.delivery_timeout_ms})"
            self._fail(
                batch, Error(error).name, limit, certainly_unwritten=may_retry or out_of_order
            )

    def _is_overdue(self, batch: ProducerBatch) -> bool:
        """Sender.canRetry. A sender that wakes at the deadline or later sees the error first."""
        return self._clock.now >= batch.created + self._config.delivery_timeout_ms * MS

    def _counts_as_a_try(self, error: int, handling: Handling) -> bool:
        return True

    def _fail_for_good(self, error: str) -> None:
        """TransactionManager.transitionToFatalError: every send fails from now on."""
        self.fatal = error
        if self.transactions:
            self.transactions.on_failed_batch(error, fatal=True)
        self._abort_batches(error, fatal=True)

    def _succeed(
        self, batch: ProducerBatch, built: Batch, in_transit: Callable[[], bool] | None = None
    ) -> None:
        self.accumulator.complete(batch)
        self._process.observer.acked(
            self._process.name, batch.partition, built, self._config.acks, batch.sent_at, in_transit
        )

    def _fail(
        self, batch: ProducerBatch, error: str, limit: str, certainly_unwritten: bool
    ) -> None:
        if self._idempotence:
            self._idempotence.on_failure(batch, certainly_unwritten)
        if self.transactions:
            self.transactions.on_failed_batch(error)
        self.failures += 1
        self.accumulator.complete(batch)
        self._process.observer.failed(
            self._process.name, batch.records, error, batch.partition, limit, batch.created
        )

    def _expire(self) -> None:
        """`delivery.timeout.ms` (KIP-91). It also ends a batch in flight, which may be written."""
        now = self._clock.now
        while batch := next(iter(self.accumulator.incomplete), None):
            deadline = batch.created + self._config.delivery_timeout_ms * MS
            if deadline > now:
                self._next_expiry.set(deadline)
                break
            if self._woke_at < now:
                # Kafka's Sender first finishes its poll, with all that it missed in a pause.
                self._woke_at = now
                self._end_poll()
                self._process.call_later(0, self._expire)
                return
            self.accumulator.dequeue(batch)
            limit = f"delivery.timeout.ms ({self._config.delivery_timeout_ms})"
            self._fail(batch, DELIVERY_TIMEOUT, limit, certainly_unwritten=False)
        if self._woke_at == now:
            self.wake()
            self._on_memory_freed()
