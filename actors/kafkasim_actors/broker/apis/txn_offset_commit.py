"""TxnOffsetCommit, where brokers coordinate: a write in a transaction, verified like any other."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.coordinators.groups import GroupCoordinatorService
from kafkasim_actors.broker.coordinators.verification import Verified, Verifier, Writer
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.offset_commit import OffsetCommitResponse
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest

# CoordinatorOperationExceptionHelper: errors that a client knows how to retry.
_AS_A_COORDINATOR: dict[int, int] = {
    Error.NETWORK_EXCEPTION: Error.COORDINATOR_LOAD_IN_PROGRESS,
    Error.UNKNOWN_TOPIC_OR_PARTITION: Error.COORDINATOR_NOT_AVAILABLE,
    Error.NOT_LEADER_OR_FOLLOWER: Error.NOT_COORDINATOR,
    Error.KAFKA_STORAGE_ERROR: Error.NOT_COORDINATOR,
}


def txn_offset_commit(
    context: BrokerContext,
    groups: GroupCoordinatorService,
    verifier: Verifier,
    request: TxnOffsetCommitRequest,
    call: Call,
) -> None:
    name = groups.shards.partition_for(request.group)
    unknown = tuple(
        o.partition for o in request.partitions if o.partition not in context.image.partitions
    )
    writer = Writer(
        transactional_id=request.transactional_id,
        producer_id=request.producer_id,
        producer_epoch=request.producer_epoch,
        adds_partitions=request.adds_partition,
    )

    def on_verified(verified: Verified) -> None:
        error = verified.errors.get(name, 0)
        if not error and name in groups.shards.hosts:
            error = verifier.check(writer, name, verified)
        if error:
            call.reply(OffsetCommitResponse(_AS_A_COORDINATOR.get(error, error), unknown))
        else:
            groups.handle(request, call)

    if len(unknown) == len(request.partitions):
        call.reply(OffsetCommitResponse(0, unknown))
    elif name in groups.shards.hosts:
        verifier.verify(writer, {name: -1}, on_verified)
    else:
        call.reply(OffsetCommitResponse(Error.NOT_COORDINATOR, unknown))
