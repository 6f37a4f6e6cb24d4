"""`explain` as a command and as a call, on worker processes."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import kafkasim
from kafkasim.cli.explanation import explanation
from kafkasim.cli.render import show
from kafkasim.engine import Engine
from kafkasim.lab.pool import Stopped
from kafkasim.spec.loader import load_scenario
from tests import serving
from tests.explain.explaining import explained
from tests.search.searching import backwards, in_turn, searching

ROOT = Path(__file__).parents[2]


def told(scenario, result, capsys):
    show(explanation(result, load_scenario(scenario)))
    return capsys.readouterr().out


def test_the_json_is_the_reports_findings_with_causes_and_cures():
    done = serving.kafkasim("explain", "retry-duplicates", "--json", "--seed=5", "--jobs=1")
    assert done.returncode == 0
    assert done.stderr.startswith("1 of at least 1 runs\n")
    (finding,) = json.loads(done.stdout)["findings"]
    (cure,) = finding.pop("cures")
    assert finding == kafkasim.run("retry-duplicates", seed=5)["findings"][0] | {"causes": [0]}
    assert "It holds with seeds 6 and 7 too." in cure.pop("text")
    assert cure == {
        "set": ["producers.app.config.enable.idempotence=true"],
        "count": 0,
        "costs": {},
    }


@pytest.mark.slow
def test_the_answer_is_the_same_on_any_workers_and_in_any_order():
    progress = []
    shorter = "producers.app.limit=20"
    result = kafkasim.explain(
        "wiped-disk", overrides=[shorter], jobs=2, on_progress=lambda *runs: progress.append(runs)
    )
    assert result["findings"][0]["count"] == 20
    assert result == explained("wiped-disk", shorter, mapper=backwards)
    assert [done for done, _ in progress] == list(range(1, result["runs"] + 1))
    assert all(done <= planned for done, planned in progress)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/explain.md"])
def test_the_manual_shows_what_the_command_prints(page, capsys):
    text = (ROOT / page).read_text(encoding="utf-8")
    name, shown = re.search(r"\$ kafkasim explain (\S+)\n(.*?)```", text, re.S).groups()
    start, abridged, _ = shown.partition("...\n")
    printed = told(name, explained(name), capsys)
    assert (printed[: len(start)] if abridged else printed) == start


@pytest.mark.slow
def test_the_manuals_script_prints_what_it_shows(capsys):
    page = (ROOT / "docs" / "python.md").read_text()
    code, output = re.findall(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.S)[1]
    exec(code, {"__name__": "__main__"})
    assert capsys.readouterr().out == output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"jobs": 0}, "jobs: must be a whole number"),
        ({"jobs": 2, "dask": "tcp://127.0.0.1:1"}, "jobs: has no effect with dask"),
        ({"overrides": "duration=5s"}, "must be a list"),
        ({"overrides": ["cluster.brokers=2"]}, "INVALID_REPLICA_ASSIGNMENT"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(kafkasim.InputError, match=cause):
        kafkasim.explain("retry-duplicates", **arguments)


def test_a_run_with_no_findings_has_nothing_to_explain(capsys):
    quiet = {"duration": 1, "cluster": {"brokers": 1}}
    assert "nothing to explain" in told(quiet, explained(quiet), capsys)


@pytest.mark.parametrize("name", ["it's $(here) [red]", "a=b;" + "c" * 120])
def test_a_printed_cure_can_be_pasted_into_a_shell(name, capsys):
    scenario = {
        "duration": 8,
        "cluster": {"brokers": 1},
        "topics": {"orders": {}},
        "producers": {"app": {"topics": ["orders"], "rate": 1}},
        "consumers": {name: {"topics": ["orders"]}},
    }
    result = explained(scenario)
    (line,) = re.findall(r"^ +(--set .*)$", told(scenario, result, capsys), re.MULTILINE)
    words = subprocess.check_output(f"printf '%s\\n' {line}", shell=True, text=True).splitlines()
    assert words[1::2] == result["findings"][0]["cures"][0]["set"] == shlex.split(line)[1::2]
    assert kafkasim.run(scenario, overrides=words[1::2])["findings"] == []


def test_stopping_early_keeps_what_was_found(capsys):
    batches = iter(range(2))  # The run itself, and the one without its fault.

    def tiring(function, tasks):
        if next(batches, None) is None:
            raise Stopped("interrupted")
        return in_turn(function, tasks)

    result = explained("retry-duplicates", mapper=tiring)
    (finding,) = result["findings"]
    assert (result["stopped"], finding["causes"], finding["cures"]) == ("interrupted", [0], None)
    assert "stopped before it had tried the cures" in told("retry-duplicates", result, capsys)


def test_a_bug_in_a_rerun_is_reported_and_is_no_cure(monkeypatch):
    patrol = Engine._patrol

    def buggy(engine):
        assert engine.scenario.producers["app"].config["enable.idempotence"] == "false"
        patrol(engine)

    monkeypatch.setattr(Engine, "_patrol", buggy)
    result = explained("retry-duplicates", "duration=12s")
    assert result["findings"][0]["cures"] == []
    assert result["tried"][0]["why"] == "meets a bug in kafkasim"
    with pytest.raises(kafkasim.SimulationError):
        kafkasim.run(result["violations"][0]["scenario"])


@pytest.mark.slow
def test_ctrl_c_gives_the_findings_and_leaves_no_worker():
    with searching("explain", "isolated-leader", "--json", "--jobs=1") as search:
        search.wait_for_a_run()
        search.ctrl_c()
        status, output, messages = search.end()
    result = json.loads(output)
    assert (status, result["stopped"]) == (130, "interrupted")
    assert messages == ["interrupted: the results are those of the runs that finished"]
    assert result["findings"][0].items() >= {"kind": "lost", "cures": None}.items()
