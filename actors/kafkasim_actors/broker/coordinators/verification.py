"""Kafka's AddPartitionsToTxnManager (KIP-890).

Before a transaction's first write to a partition, the leader asks the coordinator to add the
partition or, for an older client, whether it has been added. Only then will a marker follow.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.coordinators.host import CoordinatorHosts
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.channel import Channel
from kafkasim_actors.storage.producer_state import VerificationGuard
from kafkasim_protocol.errors import NO_REPLY, Error
from kafkasim_protocol.messages.add_partitions_to_txn import (
    AddPartitionsToTxnRequest,
    AddPartitionsToTxnResponse,
)
from kafkasim_protocol.names import NO_LEADER


class Writer(NamedTuple):
    transactional_id: str
    producer_id: int
    producer_epoch: int
    adds_partitions: bool


class Verified(NamedTuple):
    """By partition. One whose transaction is under way needs no guard."""

    errors: dict[str, int]
    guards: dict[str, VerificationGuard]


class Verifier:
    """Without `shards`, the coordinator is the controller."""

    def __init__(
        self, context: BrokerContext, replicas: ReplicaManager, shards: CoordinatorHosts[Any] | None
    ) -> None:
        self._context = context
        self._replicas = replicas
        self._shards = shards
        self._controller = context.controller_channel()
        self._brokers: dict[int, Channel] = {}

    def verify(
        self, writer: Writer, sequences: Mapping[str, int], then: Callable[[Verified], object]
    ) -> None:
        """`sequences` has each partition that is written to, with its batch's first sequence."""
        verified = Verified({}, {})
        if writer.adds_partitions or self._context.config.transaction_partition_verification_enable:
            for name, sequence in sequences.items():
                self._start(writer, name, sequence, verified)
        if not verified.guards:
            then(verified)
            return
        request = AddPartitionsToTxnRequest(
            transactional_id=writer.transactional_id,
            producer_id=writer.producer_id,
            producer_epoch=writer.producer_epoch,
            partitions=tuple(verified.guards),
            from_broker=True,
            verify_only=not writer.adds_partitions,
        )
        on_answer, config = partial(_conclude, verified, then), self._context.config
        if self._shards is None:  # Given up as soon as any request that is passed on to it.
            self._controller.send(request, config.offsets_commit_timeout_ms, on_answer)
        elif channel := self._coordinator(self._shards.partition_for(writer.transactional_id)):
            channel.send(request, config.request_timeout_ms, on_answer)
        else:
            on_answer(request.refuse(Error.COORDINATOR_NOT_AVAILABLE))

    def check(self, writer: Writer, partition: str, verified: Verified) -> int:
        """Just before the write: has no marker come since?"""
        producers, epoch = self._replicas.partitions[partition].log.producers, writer.producer_epoch
        error = producers.check_verified(writer.producer_id, epoch, verified.guards.get(partition))
        required = self._context.config.transaction_partition_verification_enable
        return error if required or error == Error.INVALID_PRODUCER_EPOCH else 0

    def _start(self, writer: Writer, name: str, sequence: int, verified: Verified) -> None:
        """UnifiedLog.maybeStartTransactionVerification."""
        partition = self._replicas.partitions.get(name)
        if partition is None:
            verified.errors[name] = self._replicas.missing_error(name)
        elif partition.leadership is None:
            verified.errors[name] = Error.NOT_LEADER_OR_FOLLOWER
        elif writer.producer_epoch < partition.log.producers.epoch_of(writer.producer_id):
            verified.errors[name] = Error.INVALID_PRODUCER_EPOCH
        elif not partition.log.producers.is_ongoing(writer.producer_id, writer.producer_epoch):
            now = self._context.process.timestamp
            new = VerificationGuard(writer.producer_epoch, sequence, writer.adds_partitions, now)
            guard = partition.log.producers.start_verification(writer.producer_id, new)
            verified.guards[name] = guard

    def _coordinator(self, partition: str) -> Channel | None:
        state = self._context.image.partitions.get(partition)
        if state is None or state.leader == NO_LEADER:
            return None
        if state.leader not in self._brokers:
            self._brokers[state.leader] = self._context.broker_channel(state.leader)
        return self._brokers[state.leader]


def _conclude(
    verified: Verified, then: Callable[[Verified], object], response: AddPartitionsToTxnResponse
) -> None:
    error = response.error
    if error in NO_REPLY or error == Error.NOT_CONTROLLER:
        error = Error.NETWORK_EXCEPTION
    elif error == Error.PRODUCER_FENCED:
        error = Error.INVALID_PRODUCER_EPOCH
    if error == Error.OPERATION_NOT_ATTEMPTED:  # The coordinator has yet to hear of a partition.
        error = Error.UNKNOWN_TOPIC_OR_PARTITION
    if error:
        at_fault = response.at_fault if error == Error.TRANSACTION_ABORTABLE else ()
        verified.errors.update(dict.fromkeys(at_fault or verified.guards, error))
    then(verified)
