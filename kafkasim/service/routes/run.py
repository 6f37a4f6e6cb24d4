"""The run as a whole: its state, its recording, and starting another."""

from fastapi import APIRouter

from kafkasim.scenario import Scenario, bundled_text, parse_document, parse_scenario
from kafkasim.service.web import BODY, Json, RawBody, TheService, takes

LONGEST_NAME = 200

router = APIRouter(tags=["run"])


@router.get("/state")
async def get_state(service: TheService) -> Json:
    """The report as of now: brokers, partitions, clients, groups, faults and findings."""
    return Json(service.engine.report())


@router.get("/scenario")
async def get_scenario(service: TheService) -> Json:
    """The run so far, as a scenario that `kafkasim run` repeats exactly."""
    return Json(service.engine.recording())


@router.put(
    "/scenario",
    response_description="Its name, seed and warnings.",
    openapi_extra=takes("ScenarioOrName", "leader-crash", "application/yaml"),
)
async def replace_scenario(service: TheService, body: RawBody) -> Json:
    """Start a scenario, or a bundled one by name, from time 0. Speed and pause carry over."""
    scenario = _read(body)
    service.replace(scenario)
    warnings = list(dict.fromkeys(scenario.warnings))
    return Json({"scenario": scenario.name, "seed": scenario.seed, "warnings": warnings})


def _read(body: bytes) -> Scenario:
    if len(body) <= LONGEST_NAME and isinstance(name := parse_document(body, BODY), str):
        return parse_scenario(bundled_text(name), name)
    return parse_scenario(body, BODY)
