"""Produce and InitProducerId, without transactions."""

import asyncio

from kafkasim.gateway.exchange import Answer, Exchange, api, by_topic, outcome
from kafkasim.gateway.wire import BadRequest, Struct
from kafkasim_protocol.batch import Batch, from_bytes
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.produce import (
    InitProducerIdRequest,
    ProducePartition,
    ProduceRequest,
    ProduceResponse,
    ProduceResult,
)
from kafkasim_protocol.names import partition_name

KEY = 0


@api(KEY, "Produce", 3, 11)
async def produce(request: Struct, exchange: Exchange) -> Answer:
    batches, refused = await _read_batches(request, exchange)
    acks, writes = request["acks"], exchange.client.writes
    if acks == 0:
        await exchange.link.room()
    attempts = [
        writes.attempt(partition, batch, acks, exchange.connection)
        for partition, batch in batches.items()
    ]
    partitions = tuple(ProducePartition(attempt.partition, attempt.batch) for attempt in attempts)
    message = ProduceRequest(acks, max(request["timeout"], 0), partitions)
    if acks == 0:
        in_transit = exchange.link.tell(message)
        for attempt in attempts:
            writes.settle(attempt, 0, in_transit)
        if refused:
            raise BadRequest(f"with acks=0, {next(iter(refused.values()))['error_message']}")
        return None

    answer: asyncio.Future[Struct] = asyncio.get_running_loop().create_future()

    def on_reply(reply: asyncio.Future[ProduceResponse]) -> None:
        results = reply.result().partitions
        for attempt, result in zip(attempts, results, strict=True):
            writes.settle(attempt, result.error)
        entries = refused | {result.partition: _entry(result) for result in results}
        answer.set_result(
            {
                "responses": by_topic(entries, "name", "index", "partition_responses"),
                "node_endpoints": exchange.directory.nodes({result.leader for result in results}),
            }
        )

    exchange.link.ask(message).add_done_callback(on_reply)
    return answer


@api(22, "InitProducerId", 0, 4)
async def init_producer_id(request: Struct, exchange: Exchange) -> Struct:
    if request["transactional_id"] is not None:
        return refuse_transactions(exchange) | {"producer_epoch": -1}
    error, producer_id = await exchange.link.ask(InitProducerIdRequest())
    return {"error_code": error, "producer_id": producer_id, "producer_epoch": -1 if error else 0}


def refuse_transactions(exchange: Exchange) -> Struct:
    """With the one error that every client takes as final."""
    exchange.warn("it asked for transactions, which are not supported; unset transactional.id")
    error = Error.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
    return outcome(error, "kafkasim does not support transactions")


async def _read_batches(
    request: Struct, exchange: Exchange
) -> tuple[dict[str, Batch], dict[str, Struct]]:
    """The sound batches, and the answers for the others."""
    batches: dict[str, Batch] = {}
    refused: dict[str, Struct] = {}
    for topic in request["topic_data"]:
        for entry in topic["partition_data"]:
            partition = partition_name(topic["name"], entry["index"])
            if partition in batches or partition in refused:
                raise BadRequest("a Produce request names one partition twice")
            if batches or refused:
                await asyncio.sleep(0)  # Checking takes time, and others are waiting.
            if request["transactional_id"] is not None:
                refused[partition] = refuse_transactions(exchange) | {"base_offset": -1}
                continue
            try:
                batches[partition] = from_bytes(entry["records"] or b"")
            except ApiError as error:
                refused[partition] = outcome(error.code, error.message) | {"base_offset": -1}
    return batches, refused


def _entry(result: ProduceResult) -> Struct:
    entry: Struct = {"error_code": result.error, "base_offset": result.base_offset}
    if result.leader >= 0:
        entry["current_leader"] = {"leader_id": result.leader, "leader_epoch": result.leader_epoch}
    return entry
