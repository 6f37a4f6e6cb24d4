"""What a release has offered stays. Add to the files here, and never change or remove a line."""

import inspect
from importlib import import_module
from pathlib import Path

import pytest
import typer

import kafkasim
from kafkasim import compiled
from kafkasim.actions import ACTIONS
from kafkasim.cli import app
from kafkasim.findings.catalog import KINDS
from kafkasim.lab.drills.catalog import DRILLS, FIGURES
from kafkasim.scenario import Scenario, load_scenario
from kafkasim.scenario.model import FORMAT_VERSION
from kafkasim.scenario.report_paths import TEMPLATES
from kafkasim.testing import Cluster, Record
from kafkasim.trial.run import VARIABLES
from kafkasim.trial.strikes import STRIKES
from kafkasim_actors.events import Event

HERE = Path(__file__).parent
MODULES = (
    "kafkasim",
    "kafkasim.actions",
    "kafkasim.scenario",
    "kafkasim.scenario.model",
    "kafkasim.scenario.report_paths",
    "kafkasim.testing",
)


def subclasses(kind):
    for each in kind.__subclasses__():
        yield each
        yield from subclasses(each)


def fields_in(schema, definitions, path=()):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for name, inner in schema.get("properties", {}).items():
        yield ".".join((*path, name))
        yield from fields_in(inner, definitions, (*path, name))
    for inner in schema.get("anyOf", ()):
        yield from fields_in(inner, definitions, path)
    for key, part in (("items", "INDEX"), ("additionalProperties", "NAME")):
        if isinstance(schema.get(key), dict):
            yield from fields_in(schema[key], definitions, (*path, part))


def names(service):
    main = typer.main.get_command(app)
    for name, command in main.commands.items():
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts)
        yield from (f"environment {each.envvar}" for each in command.params if each.envvar)
    yield from (f"command {flag}" for each in main.params for flag in each.opts)
    yield from (f"environment {name}" for name in (compiled.SWITCH, *VARIABLES))
    yield from (f"strike {name}" for name in STRIKES)
    for path, methods in service.http.get("/openapi.json").json()["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)
        for method, operation in methods.items():
            asked = (p["name"] for p in operation.get("parameters", ()) if p["in"] == "query")
            yield from (f"route {method.upper()} {path} ?{name}" for name in asked)
    for name, action in ACTIONS.items():
        yield from (f"action {name} {f.alias or key}" for key, f in action.model_fields.items())
    schema = Scenario.model_json_schema()
    yield from (f"scenario {path}" for path in fields_in(schema, schema["$defs"]))
    yield from (f"finding {kind}" for kind in KINDS)
    yield from (f"event {kind.type}" for kind in subclasses(Event))
    yield from (f"drill {drill.name}" for drill in DRILLS)
    yield from (f"mark {figure}" for figure in FIGURES)
    yield from (f"report {template}" for template in TEMPLATES)
    for line in service.http.get("/metrics").text.splitlines():
        if line.startswith("# TYPE"):
            yield line.replace("# TYPE", "metric")
    for module in MODULES:
        yield from (f"import {module} {name}" for name in import_module(module).__all__)
    calls = [kafkasim.run, kafkasim.explain, kafkasim.drill, kafkasim.import_files, Record]
    for kind in (kafkasim.Simulation, Cluster):
        calls += [kind, *(call for name, call in vars(kind).items() if name[0] != "_")]
    for call in calls:
        call = getattr(call, "fget", call)
        yield from (f"python {call.__qualname__} {p}" for p in inspect.signature(call).parameters)


def test_the_promised_names_are_those_on_offer(service):
    assert set(names(service)) == set((HERE / "names.txt").read_text().splitlines())


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_saved_recording_opens_whole_and_plays(version):
    path = HERE / f"format-{version}.json"
    steps = load_scenario(path).timeline
    assert len(steps) == path.read_text().count('"at"')
    report = kafkasim.run(path)
    assert [e["message"] for e in report["events"] if e["type"] == "action_failed"] == []
    assert len(report["faults"]) == 10
    assert report["violations"] == []
