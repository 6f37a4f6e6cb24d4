"""ListOffsets."""

from collections import Counter

from kafkasim.gateway.apis.common import READ_COMMITTED, by_topic, each_partition, offset_queries
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import OffsetAnswer
from kafkasim_protocol.messages.list_offsets import EARLIEST, MAX_TIMESTAMP, ListOffsetsRequest
from kafkasim_protocol.names import partition_name


@api("ListOffsets", key=2, oldest=1, newest=7)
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
    read_committed = request.get("isolation_level") == READ_COMMITTED
    queries = offset_queries(asked, "timestamp")
    response = await exchange.link.ask(ListOffsetsRequest(queries, read_committed))
    answers = (
        *response.partitions,
        *(OffsetAnswer(name, error) for name, error in refused.items()),
    )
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
