"""TxnOffsetCommit."""

from kafkasim.gateway.apis.common import (
    abortable_since,
    commit_errors,
    offsets_to_commit,
    transactional,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest


@api("TxnOffsetCommit", key=28, oldest=0, newest=5)
async def txn_offset_commit(request: Struct, exchange: Exchange) -> Struct:
    offsets = offsets_to_commit(request, exchange)
    response = await exchange.link.ask(
        TxnOffsetCommitRequest(
            **transactional(request),
            group=request["group_id"],
            member_id=request.get("member_id", ""),
            instance_id=request.get("group_instance_id"),
            generation=request.get("generation_id", -1),
            partitions=offsets,
            adds_partition=exchange.version >= 5,
        )
    )
    error = abortable_since(4, response.error, exchange)
    if error == Error.COORDINATOR_LOAD_IN_PROGRESS and exchange.version < 2:
        error = Error.COORDINATOR_NOT_AVAILABLE  # KAFKA-7296: old clients take the other as fatal.
    return commit_errors(offsets, response._replace(error=error))
