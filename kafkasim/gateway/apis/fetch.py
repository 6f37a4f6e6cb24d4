"""Fetch, by a consumer."""

import asyncio
from itertools import chain

from kafkasim.gateway.apis.common import READ_COMMITTED
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.fetch_sessions import MAX_PARTITIONS, Key
from kafkasim.gateway.slices import in_slices
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.fetch import (
    CONSUMER,
    FetchedPartition,
    FetchPartition,
    FetchRequest,
    FetchResponse,
)
from kafkasim_protocol.names import NO_LEADER, partition_name
from kafkasim_protocol.records.batch import to_bytes
from kafkasim_protocol.records.preloaded import as_stored

MAX_RESPONSE_BYTES = 8 << 20  # The broker's fetch.max.bytes. A first batch may be larger.
MOST_AT_ONCE = 2 * MAX_PARTITIONS  # Elements. A session may have a topic for each partition.
_LEADER_MOVED = (Error.NOT_LEADER_OR_FOLLOWER, Error.FENCED_LEADER_EPOCH)
_RECORDS_IN_A_TURN = 2000
_TOPIC_IDS_SINCE, _LEADER_HINTS_SINCE = 13, 16


@api("Fetch", key=1, oldest=4, newest=18)
async def fetch(request: Struct, exchange: Exchange) -> Struct | None:
    topics = request["topics"]
    opening = request.get("session_epoch", -1) <= 0
    if opening and len(topics) + sum(len(t["partitions"]) for t in topics) > MOST_AT_ONCE:
        return await _fetch_in_slices(request, exchange)
    return await _fetch(request, exchange)


async def _fetch_in_slices(request: Struct, exchange: Exchange) -> Struct | None:
    """With no session. The slices share the request's bytes, and only the last one waits."""
    room, last = min(request["max_bytes"], MAX_RESPONSE_BYTES), _last_element(request)
    found = 0

    async def fetch_slice(piece: Struct) -> Struct:
        nonlocal found
        wait = request["max_wait"] if _last_element(piece) is last and not found else 0
        piece |= {"session_epoch": -1, "max_wait": wait, "max_bytes": max(room - found, 0)}
        answer = await _fetch(piece, exchange)
        found += sum(len(p["records"]) for t in answer["responses"] for p in t["partitions"])
        return answer

    return await in_slices(request, ("topics", "partitions"), fetch_slice)


def _last_element(request: Struct) -> object:
    """Another topic's partition may well be equal to it, so compare it by identity."""
    topic = request["topics"][-1]
    return topic["partitions"][-1] if topic["partitions"] else topic


async def _fetch(request: Struct, exchange: Exchange) -> Struct:
    session, by_id = exchange.fetch_session, exchange.version >= _TOPIC_IDS_SINCE
    if error := session.update(request, by_id):
        return {"error_code": error}
    resolved = {key: _resolve(key, entry, exchange) for key, entry in session.wanted.items()}
    wanted = {asked.partition: asked for asked in resolved.values() if asked}
    message = FetchRequest(
        replica_id=CONSUMER,
        replica_epoch=-1,
        max_wait_ms=request["max_wait"] if wanted and len(wanted) == len(resolved) else 0,
        min_bytes=min(request["min_bytes"], MAX_RESPONSE_BYTES),
        max_bytes=min(request["max_bytes"], MAX_RESPONSE_BYTES),
        full=True,
        partitions=tuple(wanted.values()),
        forgotten=(),
        read_committed=request["isolation_level"] == READ_COMMITTED,
        rack=request.get("rack_id"),
        caller=exchange.caller,
    )
    response = await exchange.link.ask(message)
    if response.throttle_ms:
        session.throttled(request)
        return {"throttle_time": response.throttle_ms, "session_id": session.id, "responses": []}
    if response.error:  # Clients take an error at the top to be about the session.
        response = FetchResponse(0, tuple(FetchedPartition(p, response.error) for p in wanted))
    entries = await _entries(response, message.read_committed)
    leaders = set()
    for fetched in response.partitions:
        name, client = fetched.partition, exchange.client
        if fetched.batches:
            client.observer.fetched(client.name, name, wanted[name].offset, fetched.batches)
        moved = fetched.error in _LEADER_MOVED and fetched.leader != NO_LEADER
        if moved and exchange.version >= _LEADER_HINTS_SINCE:  # KIP-951.
            leaders.add(fetched.leader)
            hint = {"leader_id": fetched.leader, "leader_epoch": fetched.leader_epoch}
            entries[name]["current_leader"] = hint
    unknown = await _entry(FetchedPartition("", Error.UNKNOWN_TOPIC_ID))
    answers = {
        key: entries[asked.partition] if asked else unknown for key, asked in resolved.items()
    }
    topics: dict[str | bytes, list[Struct]] = {}
    for (topic, number), entry in session.news(answers).items():
        topics.setdefault(topic, []).append({"partition_index": number} | entry)
    return {
        "session_id": session.id,
        "responses": [
            {"topic_id" if by_id else "topic": topic, "partitions": partitions}
            for topic, partitions in topics.items()
        ],
        "node_endpoints": exchange.directory.nodes(sorted(leaders)),
    }


def _resolve(key: Key, entry: Struct, exchange: Exchange) -> FetchPartition | None:
    """None if no topic has the id."""
    (topic, index), number = key, -1
    if isinstance(topic, bytes):
        number = exchange.directory.topic_number(topic)
        if not (topic := exchange.directory.topic_name(topic) or ""):
            return None
    return FetchPartition(
        partition=partition_name(topic, index),
        topic_id=number,
        leader_epoch=entry.get("current_leader_epoch", -1),
        offset=entry["fetch_offset"],
        last_fetched_epoch=entry.get("last_fetched_epoch", -1),
        max_bytes=entry["partition_max_bytes"],
    )


async def _entries(response: FetchResponse, read_committed: bool) -> dict[str, Struct]:
    entries = {fetched.partition: await _entry(fetched) for fetched in response.partitions}
    for entry in entries.values():
        entry["aborted_transactions"] = [] if read_committed and not entry["error_code"] else None
    for told in response.transactions:
        entries[told.partition]["last_stable_offset"] = told.last_stable_offset
        if told.aborted:
            entries[told.partition]["aborted_transactions"] = [a._asdict() for a in told.aborted]
    for preferred in response.preferred:
        entries[preferred.partition]["preferred_read_replica"] = preferred.broker
    return entries


async def _entry(fetched: FetchedPartition) -> Struct:
    if fetched.error:  # Only followers are told where the log is.
        fetched = FetchedPartition(fetched.partition, fetched.error)
    batches, made = [], 0
    for batch in chain.from_iterable(map(as_stored, fetched.batches)):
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
