"""Places in a log: ListOffsets, OffsetForLeaderEpoch and DeleteRecords."""

from collections import Counter

from kafkasim.gateway.exchange import Exchange, api, by_topic, each_partition
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import OffsetAnswer, OffsetQuery
from kafkasim_protocol.messages.delete_records import DeleteRecordsRequest
from kafkasim_protocol.messages.list_offsets import EARLIEST, MAX_TIMESTAMP, ListOffsetsRequest
from kafkasim_protocol.messages.offset_for_leader_epoch import OffsetForLeaderEpochRequest
from kafkasim_protocol.names import partition_name


@api(2, "ListOffsets", 1, 7)
async def list_offsets(request: Struct, exchange: Exchange) -> Struct:
    asked = each_partition(request["topics"], "name", "partition_index")
    mentions = Counter(
        partition_name(topic["name"], entry["partition_index"])
        for topic in request["topics"]
        for entry in topic["partitions"]
    )
    lowest = EARLIEST if exchange.version < 7 else MAX_TIMESTAMP
    refused = {n: Error.UNSUPPORTED_VERSION for n, e in asked.items() if e["timestamp"] < lowest}
    refused |= {name: Error.INVALID_REQUEST for name in asked if mentions[name] > 1}
    asked = {name: entry for name, entry in asked.items() if name not in refused}
    response = await exchange.link.ask(ListOffsetsRequest(_queries(asked, "timestamp")))
    answers = (*response.partitions, *(OffsetAnswer(*refusal) for refusal in refused.items()))
    older = {Error.OFFSET_NOT_AVAILABLE: Error.LEADER_NOT_AVAILABLE} if exchange.version < 5 else {}
    entries = {
        answer.partition: {
            "error_code": older.get(Error(answer.error), answer.error),
            "timestamp": answer.timestamp,
            "offset": answer.offset,
            "leader_epoch": answer.epoch,
        }
        for answer in answers
    }
    return {"topics": by_topic(entries, "name", "partition_index")}


@api(23, "OffsetForLeaderEpoch", 2, 4)
async def offset_for_leader_epoch(request: Struct, exchange: Exchange) -> Struct:
    asked = each_partition(request["topics"], "topic", "partition")
    response = await exchange.link.ask(OffsetForLeaderEpochRequest(_queries(asked, "leader_epoch")))
    entries = {
        a.partition: {"error_code": a.error, "leader_epoch": a.epoch, "end_offset": a.offset}
        for a in response.partitions
    }
    return {"topics": by_topic(entries, "topic", "partition")}


@api(21, "DeleteRecords", 0, 2)
async def delete_records(request: Struct, exchange: Exchange) -> Struct:
    asked = each_partition(request["topics"], "name", "partition_index")
    response = await exchange.link.ask(
        DeleteRecordsRequest(_queries(asked, "offset"), request["timeout"])
    )
    entries = {
        answer.partition: {"error_code": answer.error, "low_watermark": answer.offset}
        for answer in response.partitions
    }
    return {"topics": by_topic(entries, "name", "partition_index")}


def _queries(asked: dict[str, Struct], target: str) -> tuple[OffsetQuery, ...]:
    return tuple(
        OffsetQuery(name, entry.get("current_leader_epoch", -1), entry[target])
        for name, entry in asked.items()
    )
