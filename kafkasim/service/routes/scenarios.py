"""Scenarios as YAML: the bundled ones, and the one that is running."""

from functools import cache

from fastapi import APIRouter, HTTPException, Response

from kafkasim.errors import InputError
from kafkasim.report import Data
from kafkasim.scenario import bundled_scenarios, bundled_text, parse_scenario
from kafkasim.scenario.writer import to_yaml
from kafkasim.service.web import Json, TheService

router = APIRouter(tags=["run"])


class Yaml(Response):
    media_type = "application/yaml"


def _dump(data: Data) -> Yaml:
    return Yaml(to_yaml(data))


@cache
def _summary(name: str) -> Data:
    return {"name": name, "description": parse_scenario(bundled_text(name), name).description}


@router.get("/scenarios")
async def list_scenarios() -> Json:
    """The name and description of each bundled scenario."""
    return Json([_summary(name) for name in bundled_scenarios()])


@router.get("/scenarios/{name}", response_class=Yaml)
async def get_bundled_scenario(name: str) -> Yaml:
    """The text of a bundled scenario."""
    try:
        return Yaml(bundled_text(name[:200]))
    except InputError as error:
        raise HTTPException(404, str(error)) from None


@router.get("/scenario.yaml", response_class=Yaml)
async def get_scenario_yaml(service: TheService) -> Yaml:
    """The run so far, as /api/scenario has it."""
    return _dump(service.engine.recording())


@router.get("/scenario/initial.yaml", response_class=Yaml)
async def get_initial_scenario(service: TheService) -> Yaml:
    """The scenario that this run started from. Put it to /api/scenario to start again."""
    return _dump(service.engine.scenario.to_data())
