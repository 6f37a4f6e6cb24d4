"""Kafka's TransactionCoordinator and TransactionStateManager, for one share of the ids.

Unlike a group, a transaction moves on only when its record is committed. Until then it refuses
other steps with CONCURRENT_TRANSACTIONS, and clients try again.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from kafkasim_actors.coordinator.runtime import CoordinatorRuntime, OnWritten
from kafkasim_actors.coordinator.transaction.markers import RETRY_BACKOFF, Delivery
from kafkasim_actors.coordinator.transaction.metadata import (
    IDLE,
    KIP_890,
    MOVES,
    PREPARED,
    State,
    Step,
    TransactionMetadata,
)
from kafkasim_actors.events import ProducerFenced, TransactionalIdExpired, TransactionTimedOut
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.add_offsets_to_txn import AddOffsetsToTxnRequest
from kafkasim_protocol.messages.add_partitions_to_txn import (
    AddPartitionsToTxnRequest,
    AddPartitionsToTxnResponse,
)
from kafkasim_protocol.messages.describe_transactions import (
    DescribeTransactionsRequest,
    DescribeTransactionsResponse,
)
from kafkasim_protocol.messages.end_txn import EndTxnRequest, EndTxnResponse
from kafkasim_protocol.messages.init_producer_id import (
    InitProducerIdRequest,
    InitProducerIdResponse,
)
from kafkasim_protocol.messages.list_transactions import ListedTransaction, ListTransactionsRequest
from kafkasim_protocol.messages.write_txn_markers import TxnMarker
from kafkasim_protocol.metadata.records import (
    CoordinatorRecord,
    RemoveTransactionRecord,
    TransactionLogRecord,
    TransactionRecord,
)

TransactionRequest = (
    InitProducerIdRequest
    | AddPartitionsToTxnRequest
    | AddOffsetsToTxnRequest
    | EndTxnRequest
    | DescribeTransactionsRequest
)
Respond = Callable[[Any], object]


class Surroundings(Protocol):
    """What a shard needs from its node, beside a log."""

    @property
    def transaction_version(self) -> int: ...

    def new_producer_id(self) -> int:
        """Raises ApiError if it has none yet."""

    def offsets_partition(self, group: str) -> str: ...

    def deliver(self, delivery: Delivery) -> None: ...


class TransactionShard:
    def __init__(self, runtime: CoordinatorRuntime, node: Surroundings, epoch: int) -> None:
        self._runtime = runtime
        self._node = node
        self._epoch = epoch  # The coordinator's, by which partitions know its markers.
        self._new_metadata = runtime.seam(TransactionMetadata)
        self._loaded = self._serving = False
        self._deliveries: dict[str, Delivery] = {}
        self._uncompleted: list[TransactionMetadata] = []
        self._retry = runtime.alarm(self._retry_completions)
        self.transactions: dict[str, TransactionMetadata] = {}

    def handle(self, request: TransactionRequest, respond: Respond) -> None:
        try:
            if isinstance(request, DescribeTransactionsRequest):
                respond(self._describe(request))
            elif not self._serving:
                raise ApiError(Error.COORDINATOR_NOT_AVAILABLE)
            elif isinstance(request, InitProducerIdRequest):
                self._init_producer_id(request, respond)
            elif isinstance(request, EndTxnRequest):
                self._end(request, respond)
            else:
                self._add(request, respond)
        except ApiError as error:
            respond(request.refuse(error.code))

    def listed(self, request: ListTransactionsRequest) -> list[ListedTransaction]:
        now, longer = self._runtime.timestamp, request.longer_than_ms
        states, producers = set(request.states), set(request.producer_ids)
        return [
            ListedTransaction(record.transactional_id, record.producer_id, record.state)
            for record in (transaction.record for transaction in self.transactions.values())
            if not producers or record.producer_id in producers
            if not states or record.state in states
            if longer < 0 or now - record.start_timestamp > longer
        ]

    # What the runtime calls.

    def replay(self, record: TransactionLogRecord) -> None:
        if self._loaded:  # What it writes itself, it takes in once that is committed.
            return
        if isinstance(record, TransactionRecord):
            self.transactions[record.transactional_id] = self._new_metadata(record)
        else:
            self.transactions.pop(record.transactional_id, None)

    def on_loaded(self) -> None:
        self._loaded = True
        runtime, config = self._runtime, self._runtime.config
        timeouts = config.transaction_abort_timed_out_transaction_cleanup_interval_ms
        runtime.every(timeouts * MS, self._abort_timed_out)
        expiry = config.transaction_remove_expired_transaction_cleanup_interval_ms
        runtime.every(expiry * MS, self._remove_expired)
        if self.transactions:
            runtime.write((), self._take_over)
        else:
            self._serving = True

    def on_unloaded(self) -> None:
        self._serving = False
        for delivery in self._deliveries.values():
            delivery.cancelled = True

    def on_topic_deleted(self, topic: str) -> Sequence[CoordinatorRecord]:
        return ()  # Its partitions are passed over when the markers are sent.

    def _take_over(self, error: int) -> None:
        """Finish what the last coordinator had decided, now that all that was loaded is committed.

        Markers sent any sooner could carry out a decision that the next coordinator never saw.
        """
        if error:
            return
        self._serving = True
        for transaction in list(self.transactions.values()):
            self._runtime.observer.transaction_changed(self._runtime.node, transaction.record)
            if transaction.state in PREPARED:
                self._send_markers(transaction)

    # Requests

    def _init_producer_id(self, request: InitProducerIdRequest, respond: Respond) -> None:
        name, node, now = request.transactional_id or "", self._node, self._runtime.timestamp
        if name not in self.transactions:
            timeout_ms, state = request.transaction_timeout_ms, State.EMPTY.value
            record = TransactionRecord(name, node.new_producer_id(), -1, timeout_ms, state)
            self.transactions[name] = self._new_metadata(record._replace(update_timestamp=now))
        transaction, version = self.transactions[name], node.transaction_version
        step = transaction.init_producer_id(request, node.new_producer_id, version, now)
        record = step.record
        response = InitProducerIdResponse(0, record.producer_id, record.producer_epoch)
        if record.state == State.PREPARE_ABORT:  # It asks again, until the markers are written.
            response = request.refuse(Error.CONCURRENT_TRANSACTIONS)
        self._store_and_reply(transaction, step, request, response, respond)
        if record.state == State.PREPARE_ABORT and transaction.pending:
            self._runtime.emit(ProducerFenced(name, record.producer_id, record.partitions))

    def _add(
        self, request: AddPartitionsToTxnRequest | AddOffsetsToTxnRequest, respond: Respond
    ) -> None:
        transaction = self._known(request.transactional_id)
        producer, version = (request.producer_id, request.producer_epoch), 0
        if isinstance(request, AddOffsetsToTxnRequest):
            partitions: tuple[str, ...] = (self._node.offsets_partition(request.group),)
        elif request.verify_only:
            missing = transaction.verify(*producer, request.partitions)
            error = Error.TRANSACTION_ABORTABLE if missing else 0
            respond(AddPartitionsToTxnResponse(error, missing))
            return
        else:
            partitions, version = request.partitions, KIP_890 if request.from_broker else 0
        step = transaction.add_partitions(*producer, partitions, version, self._runtime.timestamp)
        self._store_and_reply(transaction, step, request, AddPartitionsToTxnResponse(0), respond)

    def _end(self, request: EndTxnRequest, respond: Respond) -> None:
        """The producer is answered once the outcome is stored, which is before any marker is."""
        transaction, now = self._known(request.transactional_id), self._runtime.timestamp
        if request.bumps_epoch:
            step = transaction.end_and_bump(request, self._node.new_producer_id, now)
            record = step.record if step else transaction.record
            response = EndTxnResponse(0, record.producer_id, record.producer_epoch)
            if record.next_producer_id >= 0:
                response = EndTxnResponse(0, record.next_producer_id, 0)
        else:
            step, response = transaction.end(request, now), EndTxnResponse(0)
        self._store_and_reply(transaction, step, request, response, respond)

    def _describe(self, request: DescribeTransactionsRequest) -> DescribeTransactionsResponse:
        if request.transactional_id not in self.transactions:
            return request.refuse(Error.TRANSACTIONAL_ID_NOT_FOUND)
        record = self.transactions[request.transactional_id].record
        delivery = self._deliveries.get(request.transactional_id)
        return DescribeTransactionsResponse(
            error=0,
            state=record.state,
            timeout_ms=record.timeout_ms,
            start_timestamp=record.start_timestamp,
            producer_id=record.producer_id,
            producer_epoch=record.producer_epoch,
            partitions=tuple(delivery.unmarked) if delivery else record.partitions,
        )

    def _known(self, name: str) -> TransactionMetadata:
        if name not in self.transactions:
            raise ApiError(Error.INVALID_PRODUCER_ID_MAPPING)
        return self.transactions[name]

    # Steps

    def _store_and_reply(
        self,
        transaction: TransactionMetadata,
        step: Step | None,
        request: TransactionRequest,
        response: object,
        respond: Respond,
    ) -> None:
        if step is None:
            respond(response)
        else:
            self._store(transaction, step, lambda e: respond(request.refuse(e) if e else response))

    def _store(
        self, transaction: TransactionMetadata, step: Step, then: OnWritten = lambda error: None
    ) -> None:
        def on_written(error: int) -> None:
            transaction.pending = False
            if not error:
                transaction.take(step)
                self._runtime.observer.transaction_changed(self._runtime.node, step.record)
            then(error)
            if not error and transaction.state in PREPARED:
                self._send_markers(transaction)

        transaction.pending = True
        self._runtime.write([step.record], on_written)

    def _send_markers(self, transaction: TransactionMetadata) -> None:
        record = transaction.record
        transaction.pending = True  # Its only next step is to complete.
        commit = transaction.state is State.PREPARE_COMMIT
        marker = TxnMarker(record.producer_id, record.producer_epoch, commit, self._epoch, ())
        complete = partial(self._complete, transaction)
        delivery = Delivery(marker, dict.fromkeys(record.partitions), complete)
        self._deliveries[record.transactional_id] = delivery
        self._node.deliver(delivery)

    def _complete(self, transaction: TransactionMetadata) -> None:
        def on_written(error: int) -> None:
            if error:
                transaction.pending = True
                self._uncompleted.append(transaction)
                self._retry.no_later_than(self._runtime.clock.now + RETRY_BACKOFF)
            else:
                del self._deliveries[transaction.record.transactional_id]

        self._store(transaction, transaction.complete(self._runtime.timestamp), on_written)

    def _retry_completions(self) -> None:
        waiting, self._uncompleted = self._uncompleted, []
        for transaction in waiting:
            self._complete(transaction)

    # Timers

    def _abort_timed_out(self) -> None:
        """Until this, a dead producer's transaction holds back every read_committed reader."""
        now = self._runtime.timestamp
        for name, transaction in self.transactions.items() if self._serving else ():
            if transaction.has_timed_out(now) and not transaction.pending:
                record = transaction.record
                self._store(transaction, transaction.fence(self._node.transaction_version, now))
                if transaction.pending:  # Otherwise the log has refused it.
                    event = TransactionTimedOut(name, record.producer_id, record.partitions)
                    self._runtime.emit(event)

    def _remove_expired(self) -> None:
        cutoff = self._runtime.timestamp - self._runtime.config.transactional_id_expiration_ms
        for name, transaction in list(self.transactions.items()) if self._serving else ():
            idle = transaction.state in IDLE and not transaction.pending
            if idle and transaction.record.update_timestamp <= cutoff:
                transaction.pending = True
                self._runtime.write([RemoveTransactionRecord(name)], partial(self._forget, name))

    def _forget(self, name: str, error: int) -> None:
        transaction = self.transactions[name]
        transaction.pending = False
        if not error:
            transaction.state = MOVES.check(transaction.state, State.DEAD)
            del self.transactions[name]
            self._runtime.emit(TransactionalIdExpired(name))
