"""Committed offsets: OffsetCommit, OffsetFetch and OffsetDelete."""

from kafkasim.gateway.apis.membership import identity
from kafkasim.gateway.exchange import Exchange, api, by_topic, each_partition, partition_names
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.offset_commit import CommittedOffset, OffsetCommitRequest
from kafkasim_protocol.messages.offset_delete import OffsetDeleteRequest
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest


@api(8, "OffsetCommit", 2, 8)
async def offset_commit(request: Struct, exchange: Exchange) -> Struct:
    offsets = tuple(
        CommittedOffset(
            name,
            entry["committed_offset"],
            entry.get("committed_leader_epoch", -1),
            entry["committed_metadata"] or "",
        )
        for name, entry in each_partition(request["topics"], "name", "partition_index").items()
    )
    for offset in offsets:
        exchange.client.reads.commits(request["group_id"], offset.partition, offset.offset)
    generation = request["generation_id_or_member_epoch"]
    response = await exchange.link.ask(OffsetCommitRequest(*identity(request), generation, offsets))
    errors = {offset.partition: response.error for offset in offsets}
    errors |= dict.fromkeys(response.unknown_partitions, Error.UNKNOWN_TOPIC_OR_PARTITION)
    errors |= dict.fromkeys(response.metadata_too_large, Error.OFFSET_METADATA_TOO_LARGE)
    return {"topics": _errors_by_topic(errors)}


@api(9, "OffsetFetch", 1, 8)
async def offset_fetch(request: Struct, exchange: Exchange) -> Struct:
    if exchange.version < 8:
        return await _committed(request, exchange)
    groups = {group["group_id"]: group for group in request["groups"]}
    return {"groups": [await _committed(group, exchange) for group in groups.values()]}


@api(47, "OffsetDelete", 0, 0)
async def offset_delete(request: Struct, exchange: Exchange) -> Struct:
    names = tuple(each_partition(request["topics"], "name", "partition_index"))
    response = await exchange.link.ask(OffsetDeleteRequest(request["group_id"], names))
    errors = {} if response.error else dict.fromkeys(names, 0) | dict(response.refused)
    return {"error_code": response.error, "topics": _errors_by_topic(errors)}


async def _committed(group: Struct, exchange: Exchange) -> Struct:
    topics = group["topics"]
    wanted = None if topics is None else partition_names(topics, "name", "partition_indexes")
    response = await exchange.link.ask(OffsetFetchRequest(group["group_id"], wanted))
    offsets = {name: CommittedOffset(name, -1) for name in wanted or ()}
    offsets |= {offset.partition: offset for offset in response.partitions}
    if response.error and exchange.version > 1:  # Version 1 has errors only for partitions.
        offsets = {}
    entries = {
        name: {
            "committed_offset": offset.offset,
            "committed_leader_epoch": offset.leader_epoch,
            "metadata": offset.metadata,
            "error_code": response.error,
        }
        for name, offset in offsets.items()
    }
    return {
        "group_id": group["group_id"],
        "error_code": response.error,
        "topics": by_topic(entries, "name", "partition_index"),
    }


def _errors_by_topic(errors: dict[str, int]) -> list[Struct]:
    entries = {name: {"error_code": error} for name, error in errors.items()}
    return by_topic(entries, "name", "partition_index")
