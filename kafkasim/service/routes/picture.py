"""What a picture of the cluster needs beyond the report. None of it changes a run."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request

from kafkasim.actions.client_changes import CONSOLE_PRODUCER
from kafkasim.checker.ranges import RecordSet
from kafkasim.errors import suggestion
from kafkasim.report import Data
from kafkasim.service.settings import settings
from kafkasim.service.tails import tails
from kafkasim.service.traffic import Traffic, cut_links
from kafkasim.service.web import Json, TheService
from kafkasim.world.world import World
from kafkasim_actors.log.log import Log
from kafkasim_protocol.batch import Batch

MAX_TAIL = 64
MAX_FOUND = 100
SPANS_LOOKED_AT = 50_000

router = APIRouter(tags=["picture"])


def _check_topic(world: World, topic: str) -> None:
    topics = world.checker.image.metadata.topics
    if topic not in topics:
        raise HTTPException(404, f"there is no topic {topic[:300]}{suggestion(topic, topics)}")


@router.get("/settings")
async def get_settings(service: TheService) -> Json:
    """How the cluster, its topics and its simulated clients are set up now."""
    return Json(settings(service.engine))


@router.get("/logs")
async def get_log_tails(
    service: TheService,
    tail: Annotated[int, Query(ge=1, le=MAX_TAIL, description="Offsets from each end.")] = 16,
    topic: Annotated[str | None, Query(description="The default is every topic.")] = None,
) -> Json:
    """The end of each replica's log, as [offset, key], and groups' positions."""
    if topic is not None:
        _check_topic(service.engine.world, topic)
    return Json(tails(service.engine.world, topic, tail))


@router.get("/traffic")
async def get_traffic(
    service: TheService,
    request: Request,
    after: Annotated[int, Query(ge=0, description="The last_id of your previous answer.")] = 0,
) -> Json:
    """A sample of the bus's messages. Sampling runs for five seconds after each request."""
    traffic: Traffic = request.app.state.traffic
    messages = traffic.read(service.engine, after)
    cut = cut_links(service.engine.world)
    return Json({"last_id": traffic.last_id, "messages": messages, "cut_links": cut})


@router.get("/topics/{topic}/records")
async def find_records(
    service: TheService,
    topic: str,
    producer: Annotated[
        str, Query(description="The default is the produce action's.")
    ] = CONSOLE_PRODUCER,
    limit: Annotated[int, Query(ge=1, le=MAX_FOUND)] = 10,
) -> Json:
    """Where one producer's latest records are in a topic, newest first."""
    world = service.engine.world
    _check_topic(world, topic)
    states = world.checker.image.metadata.partitions_of(topic)
    found: list[tuple[int, int, str]] = []
    for state in states:
        spans = reversed(world.checker.ledger.partitions[state.name].history.spans)
        places = (
            (span.timestamp, offset, state.name)
            for span in islice(spans, SPANS_LOOKED_AT // len(states) + 1)
            if span.origin.partition("~")[0] == producer  # A later process is NAME~2.
            for offset in reversed(range(span.offset, span.offset + span.length))
        )
        found += islice(places, limit)
    latest = sorted(found, reverse=True)[:limit]
    return Json([{"partition": name, "offset": offset} for _, offset, name in latest])


@router.get("/topics/{topic}/partitions/{n}/records/{offset}/progress")
async def get_record_progress(
    service: TheService,
    topic: str,
    n: Annotated[int, Path(ge=0, description="The partition's number.")],
    offset: Annotated[int, Path(ge=0)],
    broker: Annotated[int | None, Query(description="The default is the latest leader.")] = None,
) -> Json:
    """How far the record at an offset has got. It has got nowhere if that replica lacks it."""
    checker, name = service.engine.world.checker, f"{topic}/{n}"
    _check_topic(service.engine.world, topic)
    if name not in checker.image.metadata.partitions:
        raise HTTPException(404, f"there is no partition {name[:300]}")
    ledger = checker.ledger.partitions[name]
    batch = _batch_at(ledger.log if broker is None else ledger.replicas.get(broker), offset)
    progress: Data = {"replicas": [], "committed": False, "acked": False, "processed_by": []}
    if batch is None:
        return Json(progress)

    def holds(log: Log | None) -> bool:
        # After a truncation, the same offset names another record.
        other = _batch_at(log, offset)
        return other is not None and other.leader_epoch == batch.leader_epoch

    serial = batch.serial + offset - batch.base_offset
    progress["replicas"] = [b for b, log in sorted(ledger.replicas.items()) if holds(log)]
    progress["committed"] = holds(ledger.log) and offset < ledger.committed
    progress["acked"] = _has(ledger.acked, batch.origin, serial)
    progress["processed_by"] = [
        group
        for group, account in sorted(checker.ledger.groups.items())
        if name in account.readings and _has(account.readings[name].processed, batch.origin, serial)
    ]
    return Json(progress)


def _has(records: RecordSet, origin: str, serial: int) -> bool:
    one = RecordSet()
    one[origin].add(serial, serial + 1)
    return one.minus(records).size == 0


def _batch_at(log: Log | None, offset: int) -> Batch | None:
    if log is None or not log.start_offset <= offset < log.end_offset:
        return None
    batch = next(log.batches_from(offset), None)
    if batch is None:
        return None
    delta = offset - batch.base_offset
    return batch if any(first <= delta < first + n for first, n, *_ in batch.runs()) else None
