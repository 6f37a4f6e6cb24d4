"""The run as a whole: its state, its recording, and starting another."""

from collections.abc import Iterator
from itertools import islice

from fastapi import APIRouter, Request, Response

from kafkasim.engine import Engine
from kafkasim.observe import report
from kafkasim.service.answers import Json, snapshot, to_json
from kafkasim.service.inputs import RawBody, TheService, scenario_text, takes
from kafkasim.service.long_work import in_thread
from kafkasim.spec.loader import parse_scenario
from kafkasim.spec.scenario import Scenario

PARTITIONS_IN_A_PIECE = 50

router = APIRouter(tags=["run"])


@router.get("/state")
async def get_state(service: TheService, request: Request) -> Response:
    """The report as of now: brokers, partitions, clients, groups, faults and findings."""
    return await snapshot(service, request, _report, "application/json")


def _report(engine: Engine) -> Iterator[bytes]:
    head, opening, tail = to_json(engine.outline()).partition(b'"partitions":{')
    yield head + opening
    partitions, comma = report.partitions(engine.recorder, engine.now), b""
    while piece := dict(islice(partitions, PARTITIONS_IN_A_PIECE)):
        yield comma + to_json(piece)[1:-1]
        comma = b","
    yield tail + b"\n"


@router.get("/scenario")
async def get_scenario(service: TheService) -> Response:
    """The run so far, as a scenario that `kafkasim run` repeats exactly."""
    return Response(service.engine.recording(), media_type="application/json")


@router.put(
    "/scenario",
    response_description="Its name, seed and warnings.",
    openapi_extra=takes("ScenarioOrName", "leader-crash", "application/yaml"),
)
async def replace_scenario(service: TheService, body: RawBody) -> Json:
    """Start a scenario, or a bundled one by name, from time 0. Speed and pause carry over."""
    scenario = await in_thread(lambda: _read(body))
    warnings = await service.replace(scenario)
    return Json({"scenario": scenario.name, "seed": scenario.seed, "warnings": warnings})


def _read(body: bytes) -> Scenario:
    return parse_scenario(*scenario_text(body))
