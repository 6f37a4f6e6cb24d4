"""What a release has offered stays. Add to the files here, and never change or remove a line."""

import inspect
from pathlib import Path

import pytest
import typer

import kafkasim
from kafkasim.actions import ACTIONS
from kafkasim.cli import app
from kafkasim.scenario import load_scenario
from kafkasim.scenario.model import FORMAT_VERSION
from kafkasim.scenario.report_paths import TEMPLATES
from kafkasim.testing import Cluster

HERE = Path(__file__).parent


def names(service):
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts)
    for path, methods in service.http.get("/openapi.json").json()["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)
    for name, action in ACTIONS.items():
        yield from (f"action {name} {f.alias or key}" for key, f in action.model_fields.items())
    yield from (f"report {template}" for template in TEMPLATES)
    for line in service.http.get("/metrics").text.splitlines():
        if line.startswith("# TYPE"):
            yield line.replace("# TYPE", "metric")
    calls = [kafkasim.run]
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
