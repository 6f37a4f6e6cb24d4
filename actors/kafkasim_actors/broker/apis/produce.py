"""Produce: validate, append, and answer as `acks` asks."""

from functools import partial

from mypy_extensions import mypyc_attr

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.coordinators.verification import Verified, Verifier, Writer
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.broker.replication.partition import Partition, WaitingWrite
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.server import Call
from kafkasim_actors.runtime.volume import NoSpaceError
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.produce import (
    ACKS_ALL,
    ProduceRequest,
    ProduceResponse,
    ProduceResult,
)
from kafkasim_protocol.records.batch import Batch, stamped
from kafkasim_protocol.records.record_format import TRANSACTIONAL
from kafkasim_protocol.settings.values import LOG_APPEND_TIME

# ReplicaManager.appendToLocalLog leaves these out of FailedProduceRequestsPerSec.
_EXPECTED_ERRORS = (Error.MESSAGE_TOO_LARGE, Error.RECORD_LIST_TOO_LARGE, Error.CORRUPT_MESSAGE)
# A producer takes no coordinator's error from Produce, so it gets one that it is sure to retry.
_COORDINATOR_ERRORS = (
    Error.NETWORK_EXCEPTION,
    Error.COORDINATOR_LOAD_IN_PROGRESS,
    Error.COORDINATOR_NOT_AVAILABLE,
    Error.NOT_COORDINATOR,
)


def check_batch(leadership: Leadership, batch: Batch, acks: int, timestamp: int) -> int:
    """The error that keeps a batch out of the log, apart from its sequence number."""
    config = leadership.log.config
    # Kafka's Partition.appendRecordsToLeader: acks=all must not come to mean too few copies.
    if acks == ACKS_ALL and leadership.under_min_isr:
        return Error.NOT_ENOUGH_REPLICAS
    if batch.size > config.max_message_bytes:
        return Error.MESSAGE_TOO_LARGE
    if not batch.records:  # It stands for a real client's bytes that cannot be read.
        return Error.CORRUPT_MESSAGE
    # Kafka's LogValidator.validateKey: the cleaner could not tell which record replaces which.
    if not batch.keyed and "compact" in config.cleanup_policy:
        return Error.INVALID_RECORD
    # LogValidator.validateTimestamp: a record from the future would hold up retention by time.
    if (
        batch.max_timestamp - timestamp > config.message_timestamp_after_max_ms
        and config.message_timestamp_type != LOG_APPEND_TIME
    ):
        return Error.INVALID_TIMESTAMP
    if batch.size > config.segment_bytes:
        return Error.RECORD_LIST_TOO_LARGE
    return 0


_Transaction = tuple[Writer, Verified]


class DelayedProduce:
    """A response that is waiting for high watermarks, as in Kafka's class of this name."""

    __slots__ = ("append_times", "call", "deadline", "results", "waiting")

    def __init__(self, call: Call, deadline: int) -> None:
        self.call = call
        self.deadline = deadline
        self.results: list[ProduceResult] = []
        self.append_times: dict[str, int] | None = None
        self.waiting: dict[int, None] = {}  # Positions in `results`.


@mypyc_attr(allow_interpreted_subclasses=True)
class ProduceHandler:
    def __init__(
        self, context: BrokerContext, replicas: ReplicaManager, verifier: Verifier
    ) -> None:
        self._verifier = verifier
        self._context = context
        self._process = context.process
        self._clock = context.clock
        self._replicas = replicas
        self._quotas = context.produce_quotas
        self._internal = tuple(f"{topic}/" for topic in context.internal_topics)
        self._purgatory: dict[DelayedProduce, None] = {}
        self._timeout = Alarm(context.process, self._expire)

    def handle(self, request: ProduceRequest, call: Call) -> None:
        if self._quotas.enabled:
            call = self._quotas.metered(request, call)
        if request.acks not in (0, 1, ACKS_ALL):
            call.reply(
                ProduceResponse(tuple(self._bad_acks(p.partition) for p in request.partitions))
            )
        elif request.transactional_id is None:
            self._append(request, call, None)
        else:
            self._verify(request, call, self._clock.now)

    def _verify(self, request: ProduceRequest, call: Call, since: int) -> None:
        """ReplicaManager.handleProduceAppend."""
        batches = {p.partition: p.batch for p in request.partitions if p.batch.transactional}
        producers = {(batch.producer_id, batch.producer_epoch) for batch in batches.values()}
        if len(producers) > 1:
            call.reply(request.refuse(Error.INVALID_PRODUCER_ID_MAPPING))
            return
        producer_id, epoch = min(producers, default=(-1, -1))
        writer = Writer(request.transactional_id or "", producer_id, epoch, request.adds_partitions)

        def on_verified(verified: Verified) -> None:
            config = self._context.config
            # The last transaction's markers take less time than a client's backoff would.
            if (
                request.adds_partitions
                and Error.CONCURRENT_TRANSACTIONS in verified.errors.values()
                and self._clock.now - since < config.add_partitions_to_txn_retry_backoff_max_ms * MS
            ):
                backoff = config.add_partitions_to_txn_retry_backoff_ms * MS
                self._process.call_later(backoff, self._verify, request, call, since)
            else:
                self._append(request, call, (writer, verified))

        sequences = {name: batch.base_sequence for name, batch in batches.items()}
        self._verifier.verify(writer, sequences, on_verified)

    def _append(
        self, request: ProduceRequest, call: Call, transaction: _Transaction | None
    ) -> None:
        produce = DelayedProduce(call, self._clock.now + request.timeout_ms * MS)
        for entry in request.partitions:
            name, batch = entry.partition, entry.batch
            result = self._produce(produce, name, batch, request.acks, transaction)
            produce.results.append(result)
            if result.error:
                self._process.observer.refused(self._context.broker_id, name, batch, result.error)
        if produce.waiting:
            self._purgatory[produce] = None
            self._timeout.no_later_than(produce.deadline)
        else:
            if request.acks == 0 and any(result.error for result in produce.results):
                call.connection.hang_up()  # The only way to tell a client that wants no reply.
            call.reply(ProduceResponse(tuple(produce.results), 0, produce.append_times))
        self._replicas.complete_delayed_fetches()

    def _bad_acks(self, name: str) -> ProduceResult:
        if name in self._context.image.partitions:
            return ProduceResult(name, Error.INVALID_REQUIRED_ACKS)
        return ProduceResult(name, Error.UNKNOWN_TOPIC_OR_PARTITION)

    def _produce(
        self,
        produce: DelayedProduce,
        name: str,
        batch: Batch,
        acks: int,
        transaction: _Transaction | None,
    ) -> ProduceResult:
        if transaction and (error := _verification_error(name, *transaction)):
            return self._failure(name, error)
        if name.startswith(self._internal) and name in self._context.image.partitions:
            # ReplicaManager.appendToLocalLog: only a coordinator writes to its topic.
            return ProduceResult(name, Error.INVALID_TOPIC_EXCEPTION)
        partition = self._replicas.partitions.get(name)
        if partition is None:
            return self._failure(name, self._replicas.missing_error(name))
        partition.metrics.total_produce_requests += 1
        leadership = partition.leadership
        if leadership is None:
            return self._failure(name, Error.NOT_LEADER_OR_FOLLOWER)
        log = partition.log
        error = check_batch(leadership, batch, acks, self._process.timestamp)
        stored = None
        if not error and batch.producer_id >= 0:
            # KIP-98. A retry gets its first attempt's offset, and is not written a second time.
            error = log.producers.check_sequence(batch)
            if error and (stored := log.producers.find_duplicate(batch)):
                error = 0
                # Partition.appendRecordsToLeader looks at the high watermark after these too.
                self._replicas.maybe_increment_high_watermark(partition, leadership)
            elif batch.flags & TRANSACTIONAL:
                error = self._check_transaction(partition, batch, transaction) or error
        if error:
            partition.metrics.failed_produce_requests += error not in _EXPECTED_ERRORS
            return ProduceResult(name, error)
        if log.config.message_timestamp_type == LOG_APPEND_TIME:
            batch = stored or stamped(batch, self._process.timestamp)
            produce.append_times = produce.append_times or {}
            produce.append_times[name] = batch.max_timestamp
        try:
            stored = stored or self._replicas.append(partition, leadership, batch)
        except NoSpaceError:
            return ProduceResult(name, Error.KAFKA_STORAGE_ERROR)
        if acks == ACKS_ALL:
            end_offset = stored.base_offset + stored.span
            if end_offset > log.high_watermark:
                self.wait_for_replicas(produce, partition, end_offset)
            else:
                error = partition.outcome_of_committed_write(leadership)
        return ProduceResult(name, error, stored.base_offset)

    def _check_transaction(
        self, partition: Partition, batch: Batch, transaction: _Transaction | None
    ) -> int:
        if transaction is None:
            return Error.TRANSACTIONAL_ID_AUTHORIZATION_FAILED  # As KafkaApis has it.
        writer, verified = transaction
        error = self._verifier.check(writer, partition.name, verified)
        return error or partition.log.producers.check_first_sequence(batch)

    def wait_for_replicas(
        self, produce: DelayedProduce, partition: Partition, end_offset: int
    ) -> None:
        """Hold an acks=all answer until the write is committed (Kafka's DelayedProduce).

        Answered sooner, the write would be lost if the leader failed before its followers had it.
        """
        position = len(produce.results)
        produce.waiting[position] = None
        queue = partition.delayed_produces
        place = len(queue)
        # A duplicate waits for an older offset than the writes before it.
        while place and queue[place - 1].required_offset > end_offset:
            place -= 1
        queue.insert(place, WaitingWrite(end_offset, partial(self._settle, produce, position)))

    def _settle(self, produce: DelayedProduce, position: int, error: int) -> None:
        if position not in produce.waiting:
            return
        del produce.waiting[position]
        if error:
            name, offset = (
                produce.results[position].partition,
                produce.results[position].base_offset,
            )
            self._process.observer.gave_up(self._context.broker_id, name, offset, error)
            produce.results[position] = self._failure(name, error)
        if not produce.waiting:
            del self._purgatory[produce]
            produce.call.reply(ProduceResponse(tuple(produce.results), 0, produce.append_times))

    def _expire(self) -> None:
        for produce in list(self._purgatory):
            if produce.deadline > self._clock.now:
                self._timeout.no_later_than(produce.deadline)
                continue
            for position in list(produce.waiting):
                self._settle(produce, position, Error.REQUEST_TIMED_OUT)

    def _failure(self, name: str, error: int) -> ProduceResult:
        if error == Error.NOT_LEADER_OR_FOLLOWER:
            leader, epoch = self._replicas.leader_hint(name)
            return ProduceResult(name, error, leader=leader, leader_epoch=epoch)
        return ProduceResult(name, error)


def _verification_error(partition: str, writer: Writer, verified: Verified) -> int:
    error = verified.errors.get(partition, 0)
    unexpected = error == Error.CONCURRENT_TRANSACTIONS and not writer.adds_partitions
    return Error.NOT_ENOUGH_REPLICAS if unexpected or error in _COORDINATOR_ERRORS else error
