"""OffsetFetch. On the bus, each request names one group."""

from kafkasim.gateway.apis.common import by_topic, partition_names
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest


@api("OffsetFetch", key=9, oldest=1, newest=9)
async def offset_fetch(request: Struct, exchange: Exchange) -> Struct:
    stable = request.get("require_stable", False)
    if exchange.version < 8:
        return await _committed(request, stable, exchange)
    groups = {group["group_id"]: group for group in request["groups"]}
    return {"groups": [await _committed(group, stable, exchange) for group in groups.values()]}


async def _committed(group: Struct, stable: bool, exchange: Exchange) -> Struct:
    topics = group["topics"]
    wanted = None if topics is None else partition_names(topics, "name", "partition_indexes")
    response = await exchange.link.ask(
        OffsetFetchRequest(
            group=group["group_id"],
            wanted=wanted,
            member_id=group.get("member_id"),
            member_epoch=group.get("member_epoch", -1),
            require_stable=stable,
            at_once=not stable,
        )
    )
    offsets = {name: CommittedOffset(name, -1) for name in wanted or response.unstable}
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
    for name in response.unstable:
        entries[name]["error_code"] = Error.UNSTABLE_OFFSET_COMMIT
    return {
        "group_id": group["group_id"],
        "error_code": response.error,
        "topics": by_topic(entries, "name", "partition_index"),
    }
