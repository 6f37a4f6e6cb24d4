"""The transaction coordinator as the controller hosts it, beside the one shard of all groups."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol, get_args

from kafkasim_actors.coordinator.group.shard import GroupCoordinatorShard
from kafkasim_actors.coordinator.runtime import CoordinatorHost, CoordinatorRuntime
from kafkasim_actors.coordinator.transaction.markers import Delivery, MarkerChannels
from kafkasim_actors.coordinator.transaction.metadata import KIP_890
from kafkasim_actors.coordinator.transaction.shard import TransactionRequest, TransactionShard
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call, Handler
from kafkasim_protocol.errors import Error
from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.messages.add_partitions_to_txn import (
    AddPartitionsToTxnRequest,
    AddPartitionsToTxnResponse,
)
from kafkasim_protocol.messages.allocate_producer_ids import PRODUCER_ID_BLOCK
from kafkasim_protocol.messages.list_transactions import (
    ListTransactionsRequest,
    ListTransactionsResponse,
)
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest
from kafkasim_protocol.metadata.records import (
    LogRecord,
    ProducerIdsRecord,
    TransactionEndRecord,
    TransactionRecord,
)
from kafkasim_protocol.names import OFFSETS_TOPIC, partition_name, topic_of


class Controller(CoordinatorHost, Protocol):
    def write(self, records: Sequence[LogRecord]) -> None: ...


class Transactions:
    """A group's offsets join a transaction under the name that their partition has in Kafka."""

    def __init__(
        self,
        controller: Controller,
        thread: Process,
        groups: GroupCoordinatorShard,
        stored: Iterable[TransactionRecord],
    ) -> None:
        self._controller = controller
        self._groups = groups
        self._markers = MarkerChannels(thread, controller)
        self._producer_ids = range(0)
        self._runtime = CoordinatorRuntime(controller, thread)
        term = controller.image.controller
        self.transaction_version = 0 if term.zookeeper else KIP_890
        self._shard = thread.seam(TransactionShard)(self._runtime, self, term.epoch)
        self._runtime.load(self._shard, stored)
        self.handlers: dict[type, Handler] = {
            **dict.fromkeys(get_args(TransactionRequest), self._handle),
            ListTransactionsRequest: self._list,
            TxnOffsetCommitRequest: self._commit_offsets,
        }

    def unload(self) -> None:
        self._runtime.unload()

    # What the shard calls.

    def new_producer_id(self) -> int:
        """The block's record is stored before any that uses an id from it."""
        if not self._producer_ids:
            first = self._controller.image.next_producer_id
            self._producer_ids = range(first, first + PRODUCER_ID_BLOCK)
            self._controller.write([ProducerIdsRecord(self._producer_ids.stop)])
        producer_id, self._producer_ids = self._producer_ids[0], self._producer_ids[1:]
        return producer_id

    def offsets_partition(self, group: str) -> str:
        count = self._controller.config.offsets_topic_num_partitions
        return partition_name(OFFSETS_TOPIC, offsets_partition_for(group, count))

    def deliver(self, delivery: Delivery) -> None:
        if any(topic_of(name) == OFFSETS_TOPIC for name in delivery.unmarked):
            marker = delivery.marker
            record = TransactionEndRecord(
                marker.producer_id, marker.producer_epoch, marker.commit, marker.coordinator_epoch
            )
            self._groups.offsets.end_transaction(record, partial(self._deliver_rest, delivery))
        else:
            self._markers.deliver(delivery)

    def _deliver_rest(self, delivery: Delivery, error: int) -> None:
        if not error:  # Otherwise this controller has been deposed.
            for name in [name for name in delivery.unmarked if topic_of(name) == OFFSETS_TOPIC]:
                if name not in self._controller.image.partitions:  # Or it is a user's topic too.
                    del delivery.unmarked[name]
            self._markers.deliver(delivery)

    # Requests

    def _handle(self, request: TransactionRequest, call: Call) -> None:
        self._shard.handle(request, call.reply)

    def _list(self, request: ListTransactionsRequest, call: Call) -> None:
        call.reply(ListTransactionsResponse(0, tuple(self._shard.listed(request))))

    def _commit_offsets(self, request: TxnOffsetCommitRequest, call: Call) -> None:
        def on_verified(response: AddPartitionsToTxnResponse) -> None:
            if response.error == Error.PRODUCER_FENCED:
                call.reply(request.refuse(Error.INVALID_PRODUCER_EPOCH))
            elif response.error:
                call.reply(request.refuse(response.error))
            else:
                self._groups.handle(request, call.reply)

        verification = AddPartitionsToTxnRequest(
            transactional_id=request.transactional_id,
            producer_id=request.producer_id,
            producer_epoch=request.producer_epoch,
            partitions=(self.offsets_partition(request.group),),
            from_broker=True,
            verify_only=not request.adds_partition,
        )
        self._shard.handle(verification, on_verified)
