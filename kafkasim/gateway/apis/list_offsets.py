"""ListOffsets."""

from collections import Counter

from kafkasim.gateway.apis.common import READ_COMMITTED, by_topic, each_partition, offset_queries
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import OffsetAnswer
from kafkasim_protocol.messages.list_offsets import EARLIEST, MAX_TIMESTAMP, ListOffsetsRequest
from kafkasim_protocol.names import partition_name

_EARLIEST_LOCAL, _LATEST_TIERED = -4, -5
_LOWEST_TARGET = {7: MAX_TIMESTAMP, 8: _EARLIEST_LOCAL, 9: _LATEST_TIERED, 10: _LATEST_TIERED}
# With no tiered storage, all of a log is local, and nothing is found of the rest.
_WITHOUT_TIERS = {_EARLIEST_LOCAL: EARLIEST, _LATEST_TIERED: 2**63 - 1}


@api("ListOffsets", key=2, oldest=1, newest=10)
async def list_offsets(request: Struct, exchange: Exchange) -> Struct:
    asked = each_partition(request["topics"], "name", "partition_index")
    mentions = Counter(
        partition_name(topic["name"], entry["partition_index"])
        for topic in request["topics"]
        for entry in topic["partitions"]
    )
    lowest = _LOWEST_TARGET.get(exchange.version, EARLIEST)
    refused = {n: Error.UNSUPPORTED_VERSION for n, e in asked.items() if e["timestamp"] < lowest}
    refused |= {name: Error.INVALID_REQUEST for name in asked if mentions[name] > 1}
    asked = {name: entry for name, entry in asked.items() if name not in refused}
    for entry in asked.values():
        entry["timestamp"] = _WITHOUT_TIERS.get(entry["timestamp"], entry["timestamp"])
    read_committed = request.get("isolation_level") == READ_COMMITTED
    message = ListOffsetsRequest(offset_queries(asked, "timestamp"), read_committed)
    response = await exchange.link.ask(message)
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
