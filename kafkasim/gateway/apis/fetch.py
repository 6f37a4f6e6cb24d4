"""Fetch. No session is ever opened, which a broker may choose, so every request is a full one."""

import asyncio

from kafkasim.gateway.apis.common import READ_COMMITTED, by_topic, each_partition
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.fetch import (
    CONSUMER,
    FetchedPartition,
    FetchPartition,
    FetchRequest,
)
from kafkasim_protocol.names import NO_LEADER, topic_of
from kafkasim_protocol.records.batch import to_bytes

MAX_RESPONSE_BYTES = 8 << 20  # The broker's fetch.max.bytes. A first batch may be larger.
_LEADER_MOVED = (Error.NOT_LEADER_OR_FOLLOWER, Error.FENCED_LEADER_EPOCH)
_RECORDS_IN_A_TURN = 2000


@api("Fetch", key=1, oldest=4, newest=18)
async def fetch(request: Struct, exchange: Exchange) -> Struct:
    if request.get("session_epoch", -1) > 0:
        return {"error_code": Error.FETCH_SESSION_ID_NOT_FOUND}
    topics, unknown = _named(request["topics"], exchange)
    numbers = {topic["topic"]: topic.get("number", -1) for topic in topics}
    wanted = {
        name: FetchPartition(
            partition=name,
            topic_id=numbers[topic_of(name)],
            leader_epoch=entry.get("current_leader_epoch", -1),
            offset=entry["fetch_offset"],
            last_fetched_epoch=entry.get("last_fetched_epoch", -1),
            max_bytes=entry["partition_max_bytes"],
        )
        for name, entry in each_partition(topics, "topic", "partition").items()
    }
    message = FetchRequest(
        replica_id=CONSUMER,
        replica_epoch=-1,
        max_wait_ms=0 if unknown else request["max_wait"],
        min_bytes=min(request["min_bytes"], MAX_RESPONSE_BYTES),
        max_bytes=min(request["max_bytes"], MAX_RESPONSE_BYTES),
        full=True,
        partitions=tuple(wanted.values()),
        forgotten=(),
        read_committed=request["isolation_level"] == READ_COMMITTED,
    )
    response = await exchange.link.ask(message)
    partitions = response.partitions
    if response.error:  # Clients take an error at the top to be about the session.
        partitions = tuple(FetchedPartition(name, response.error) for name in wanted)
    entries = {fetched.partition: await _entry(fetched) for fetched in partitions}
    for name, last_stable_offset, aborted in response.transactions:
        entries[name]["last_stable_offset"] = last_stable_offset
        entries[name]["aborted_transactions"] = [each._asdict() for each in aborted]
    for fetched in partitions:
        if fetched.batches:
            name = fetched.partition
            exchange.client.observer.fetched(
                exchange.client.name, name, wanted[name].offset, fetched.batches
            )
    leaders = set()
    for fetched in partitions if exchange.version >= 16 else ():
        if fetched.error in _LEADER_MOVED and fetched.leader != NO_LEADER:  # KIP-951.
            leaders.add(fetched.leader)
            hint = {"leader_id": fetched.leader, "leader_epoch": fetched.leader_epoch}
            entries[fetched.partition]["current_leader"] = hint
    responses = [
        topic | {"topic_id": exchange.directory.topic_id(numbers[topic["topic"]])}
        for topic in by_topic(entries, "topic", "partition_index")
    ]
    return {
        "responses": responses + unknown,
        "node_endpoints": exchange.directory.nodes(sorted(leaders)),
    }


def _named(topics: list[Struct], exchange: Exchange) -> tuple[list[Struct], list[Struct]]:
    """From version 13, topics go by id. Returns them with names, and refusals for the unknown."""
    if exchange.version < 13:
        return topics, []
    directory = exchange.directory
    known, unknown = [], []
    refusal = {"error_code": Error.UNKNOWN_TOPIC_ID, "high_watermark": -1, "records": b""}
    for topic in topics:
        number = directory.topic_number(topic["topic_id"])
        if name := directory.metadata.topic_names.get(number):
            known.append(topic | {"topic": name, "number": number})
        else:
            refused = [refusal | {"partition_index": p["partition"]} for p in topic["partitions"]]
            unknown.append(topic | {"partitions": refused})
    return known, unknown


async def _entry(fetched: FetchedPartition) -> Struct:
    if fetched.error:  # Only followers are told where the log is.
        fetched = FetchedPartition(fetched.partition, fetched.error)
    batches, made = [], 0
    for batch in fetched.batches:
        batches.append(to_bytes(batch))
        made += 1 if batch.verbatim else batch.records
        if made >= _RECORDS_IN_A_TURN:  # Making a simulated producer's bytes takes time.
            made = 0
            await asyncio.sleep(0)
    entry: Struct = {
        "error_code": fetched.error,
        "high_watermark": fetched.high_watermark,
        "last_stable_offset": fetched.high_watermark,
        "log_start_offset": fetched.log_start_offset,
        "records": b"".join(batches),
    }
    if fetched.diverging_epoch >= 0:
        entry["diverging_epoch"] = {
            "epoch": fetched.diverging_epoch,
            "end_offset": fetched.end_offset,
        }
    return entry
