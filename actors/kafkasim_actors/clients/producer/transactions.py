"""The transactional half of Kafka's TransactionManager, for both versions of the protocol.

A call waits as long as it takes, as an application does that repeats it after each timeout.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

import anyio

from kafkasim_actors.clients.cluster_client import ClusterClient
from kafkasim_actors.clients.coordinator_link import CoordinatorLink, GroupMetadata, R
from kafkasim_actors.clients.error_table import RETRIED, Handling
from kafkasim_actors.clients.producer.idempotence import Idempotence
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_actors.states import Moves
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages import Request
from kafkasim_protocol.messages.add_offsets_to_txn import AddOffsetsToTxnRequest
from kafkasim_protocol.messages.add_partitions_to_txn import (
    AddPartitionsToTxnRequest,
    AddPartitionsToTxnResponse,
)
from kafkasim_protocol.messages.api_versions import ApiVersionsRequest
from kafkasim_protocol.messages.end_txn import EndTxnRequest
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest
from kafkasim_protocol.settings import ProducerConfig

# The last transaction's markers are nearly written, so the next one's first request soon works.
_CONCURRENT_BACKOFF_MS = 20
_FENCED = (Error.PRODUCER_FENCED, Error.INVALID_PRODUCER_EPOCH)


class State(Enum):
    INITIALIZING = auto()
    READY = auto()
    IN_TRANSACTION = auto()
    COMMITTING = auto()
    ABORTING = auto()
    ABORTABLE_ERROR = auto()
    FATAL_ERROR = auto()


MOVES = Moves(
    {
        State.INITIALIZING: {State.READY, State.FATAL_ERROR},
        State.READY: {State.IN_TRANSACTION},
        State.IN_TRANSACTION: {
            State.COMMITTING,
            State.ABORTING,
            State.ABORTABLE_ERROR,
            State.FATAL_ERROR,
        },
        State.COMMITTING: {State.READY, State.ABORTABLE_ERROR, State.FATAL_ERROR},
        State.ABORTING: {State.READY, State.INITIALIZING, State.FATAL_ERROR},
        State.ABORTABLE_ERROR: {State.ABORTING, State.FATAL_ERROR},
        State.FATAL_ERROR: set(),
    }
)


class TransactionManager:
    """After a call, `error` says whether the transaction must be aborted or, if `fatal`, the
    producer closed. `wake_sender` is called when that changes, or a partition has been added.
    """

    def __init__(
        self,
        process: Process,
        config: ProducerConfig,
        cluster: ClusterClient,
        idempotence: Idempotence,
        wake_sender: Callable[[], None],
    ) -> None:
        assert config.transactional_id
        self._process = process
        self._config = config
        self._cluster = cluster
        self._idempotence = idempotence
        self._wake_sender = wake_sender
        self._id = config.transactional_id
        self._coordinator = CoordinatorLink(
            process,
            config,
            cluster,
            self._id,
            transactional=True,
            on_refused=self._on_lookup_refused,
        )
        self._group_coordinators: dict[str, CoordinatorLink] = {}
        self._state = State.INITIALIZING
        self._started = False  # The coordinator may know of this transaction.
        self._needs_new_epoch = False
        self._partitions: set[str] = set()
        self._to_add: dict[str, None] = {}
        self._adding = False
        self._added = Signal(process)
        self.v2 = False  # KIP-890: brokers add the partitions, and each transaction has an epoch.
        self.error = ""
        self.waiting_since: int | None = process.clock.now

    @property
    def fatal(self) -> bool:
        return self._state is State.FATAL_ERROR

    async def initialize(self) -> None:
        """initTransactions. It fences every earlier producer of this id, and aborts their work."""
        timeout_ms = self._config.request_timeout_ms
        while (
            versions := await self._cluster.network.least_loaded().request(
                ApiVersionsRequest(), timeout_ms
            )
        ).error:
            await anyio.sleep(self._backoff_ms / 1000)
        # librdkafka has only the older protocol.
        self.v2 = versions.transaction_version >= 2 and self._config.profile == "java"
        await self._ask_for_epoch(
            InitProducerIdRequest(self._id, self._config.transaction_timeout_ms)
        )

    def begin(self) -> None:
        self._move_to(State.IN_TRANSACTION)

    def add_partition(self, partition: str) -> None:
        if self.v2:
            self._started = True
        elif partition not in self._partitions and partition not in self._to_add:
            self._to_add[partition] = None
            if not self._adding:
                self._adding = True
                self._process.call_later(0, self._send_partitions)

    def may_send(self, partition: str) -> bool:
        """A write that the coordinator has not heard of would never get a marker.

        Nor does Kafka's Sender drain any batch while it waits for a coordinator's answer.
        """
        known = self.v2 or partition in self._partitions
        return known and not self.fatal and self.waiting_since is None

    def on_failed_batch(self, error: str, fatal: bool = False) -> None:
        """maybeTransitionToErrorState. A transaction with a record missing must not commit."""
        self._needs_new_epoch = not self.v2  # Its sequence numbers may have a gap.
        self._fail(error, fatal)

    async def send_offsets(
        self, offsets: tuple[CommittedOffset, ...], member: GroupMetadata
    ) -> None:
        producer_id, epoch = self._idempotence.producer_id, self._idempotence.epoch
        await self._partitions_added()
        if not self.v2 and not self.error:
            adding = AddOffsetsToTxnRequest(self._id, producer_id, epoch, member.group)
            added, handling = await self._call(self._coordinator, adding)
            self._on_answer(added.error, handling)
        if self.error:
            return
        self._started = True
        if member.group not in self._group_coordinators:
            self._group_coordinators[member.group] = CoordinatorLink(
                self._process,
                self._config,
                self._cluster,
                member.group,
                on_refused=self._on_lookup_refused,
            )
        request = TxnOffsetCommitRequest(
            transactional_id=self._id,
            producer_id=producer_id,
            producer_epoch=epoch,
            group=member.group,
            member_id=member.member_id,
            instance_id=member.instance_id,
            generation=member.generation,
            partitions=offsets,
            adds_partition=self.v2,
        )
        response, handling = await self._call(self._group_coordinators[member.group], request)
        self._on_answer(response.error, handling)

    async def end(self, commit: bool) -> None:
        """commitTransaction or abortTransaction, once no batch is outstanding."""
        await self._partitions_added()
        if self.fatal or (commit and self.error):
            return
        self._move_to(State.COMMITTING if commit else State.ABORTING)
        producer_id, epoch = self._idempotence.producer_id, self._idempotence.epoch
        if self._started:
            request = EndTxnRequest(self._id, producer_id, epoch, commit, bumps_epoch=self.v2)
            response, handling = await self._call(self._coordinator, request)
            if response.error:
                self._on_answer(response.error, handling if commit else Handling.FATAL)
                return
            if response.producer_id >= 0:
                self._idempotence.start_epoch(response.producer_id, response.producer_epoch)
            process, idempotence = self._process, self._idempotence
            process.observer.transaction_ended(
                process.name, idempotence.producer_id, idempotence.epoch, commit
            )
        self.error, self._started = "", False
        self._partitions.clear()
        if self._needs_new_epoch:
            self._needs_new_epoch = False
            self._move_to(State.INITIALIZING)
            timeout_ms = self._config.transaction_timeout_ms
            await self._ask_for_epoch(
                InitProducerIdRequest(self._id, timeout_ms, producer_id, epoch)
            )
        else:
            self._move_to(State.READY)

    async def _ask_for_epoch(self, request: InitProducerIdRequest) -> None:
        response, _ = await self._call(self._coordinator, request)
        self._on_answer(response.error, Handling.FATAL)  # There is no transaction to abort.
        if not response.error:
            self._idempotence.start_epoch(response.producer_id, response.producer_epoch)
            self._move_to(State.READY)

    async def _partitions_added(self) -> None:
        while self._adding:
            await self._added.wait()

    def _send_partitions(self) -> None:
        if self.error or not self._to_add:
            self._to_add.clear()
            self._adding = False
            self._added.notify()
            return
        idempotence = self._idempotence
        request = AddPartitionsToTxnRequest(
            self._id, idempotence.producer_id, idempotence.epoch, tuple(self._to_add)
        )
        if not self._coordinator.send(request, partial(self._on_added, request)):
            self._coordinator.look_up()
            self._process.call_later(self._backoff_ms * MS, self._send_partitions)

    def _on_added(
        self,
        request: AddPartitionsToTxnRequest,
        response: AddPartitionsToTxnResponse,
        handling: Handling,
    ) -> None:
        error, wait_ms = response.error, 0
        if handling in RETRIED:
            wait_ms = self._backoff_ms
            if error == Error.CONCURRENT_TRANSACTIONS and not self._partitions:
                wait_ms = min(wait_ms, _CONCURRENT_BACKOFF_MS)
        elif error:
            self._on_answer(error, handling)
        else:
            self._started = True
            self._partitions.update(request.partitions)
            self._to_add = {name: None for name in self._to_add if name not in self._partitions}
            self._wake_sender()
        self._process.call_later(wait_ms * MS, self._send_partitions)

    async def _call(self, coordinator: CoordinatorLink, request: Request[R]) -> tuple[R, Handling]:
        if self.waiting_since is None:
            self.waiting_since = self._process.clock.now
        response, handling = await coordinator.ask(request)
        while handling in RETRIED:
            await anyio.sleep(self._backoff_ms / 1000)
            response, handling = await coordinator.ask(request)
        self._process.observer.coordinator_answered(self._process.name)
        self.waiting_since = None
        self._wake_sender()
        return response, handling

    @property
    def _backoff_ms(self) -> int:
        return max(self._config.retry_backoff_ms, 1)  # Or time could stand still.

    def _on_answer(self, error: int, handling: Handling) -> None:
        if error:
            self._fail(_name_of(error), fatal=handling is not Handling.ABORT)

    def _on_lookup_refused(self, error: int) -> None:
        name = Error(error).name
        self._process.exit(f"failed: its search for a coordinator was answered with {name}")

    def _fail(self, error: str, fatal: bool) -> None:
        if not self.fatal and (fatal or not self.error):
            self.error = error
            self._move_to(State.FATAL_ERROR if fatal else State.ABORTABLE_ERROR)
            self._wake_sender()

    def _move_to(self, state: State) -> None:
        self._state = MOVES.check(self._state, state)


def _name_of(error: int) -> str:
    """From a coordinator, both errors mean that this producer has been fenced."""
    return Error.PRODUCER_FENCED.name if error in _FENCED else Error(error).name
