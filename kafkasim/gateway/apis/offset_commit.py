"""OffsetCommit."""

from kafkasim.gateway.apis.common import (
    each_partition,
    errors_by_topic,
    identity,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.offset_commit import CommittedOffset, OffsetCommitRequest


@api("OffsetCommit", key=8, oldest=2, newest=9)
async def offset_commit(request: Struct, exchange: Exchange) -> Struct:
    offsets = tuple(
        CommittedOffset(
            partition=name,
            offset=entry["committed_offset"],
            leader_epoch=entry.get("committed_leader_epoch", -1),
            metadata=entry["committed_metadata"] or "",
        )
        for name, entry in each_partition(request["topics"], "name", "partition_index").items()
    )
    for offset in offsets:
        exchange.client.observer.committing(
            exchange.client.name, request["group_id"], offset.partition, offset.offset
        )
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
    errors = {offset.partition: error for offset in offsets}
    errors |= dict.fromkeys(response.unknown_partitions, Error.UNKNOWN_TOPIC_OR_PARTITION)
    errors |= dict.fromkeys(response.metadata_too_large, Error.OFFSET_METADATA_TOO_LARGE)
    return {"topics": errors_by_topic(errors)}
