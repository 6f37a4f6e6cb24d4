"""OffsetCommit."""

from kafkasim.gateway.apis.common import (
    commit_errors,
    identity,
    offsets_to_commit,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.offset_commit import OffsetCommitRequest


@api("OffsetCommit", key=8, oldest=2, newest=9)
async def offset_commit(request: Struct, exchange: Exchange) -> Struct:
    offsets = offsets_to_commit(request, exchange)
    generation = request["generation_id_or_member_epoch"]
    response = await exchange.link.ask(
        OffsetCommitRequest(
            **identity(request),
            generation=generation,
            partitions=offsets,
            knows_member_epochs=exchange.version >= 9,
        )
    )
    error = response.error
    if error == Error.GROUP_ID_NOT_FOUND and exchange.version < 9:
        error = Error.ILLEGAL_GENERATION
    return commit_errors(offsets, response._replace(error=error))
