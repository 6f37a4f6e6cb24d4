import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import bus, day, growth, real_kafka, speed
from benchmarks.__main__ import PARTS, SCENARIOS
from benchmarks.figures import FOLDER, Figure
from benchmarks.measure import Measured
from kafkasim.spec.loader import load_scenario

ROOT = Path(__file__).parents[2]


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def cells(row):
    return [cell.strip() for cell in row.strip("|").split("|")]


def test_figures_are_medians(monkeypatch):
    runs = [(2, 1, 9000), (3, 2, 50), (100, 1.5, 40)]
    measured = (Measured(3600, wall, cpu, 6000, megabytes) for wall, cpu, megabytes in runs)
    monkeypatch.setattr(speed, "apart", lambda *_: next(measured))
    (figure,) = speed.figures(3, FOLDER / "idle.yaml")
    beside = "3,600 s simulated; 2,400x by CPU time; 2,000 records a second; 50 MB"
    assert cells(str(figure)) == ["idle", "1,200x", "≥ 1,000", beside]


@pytest.mark.parametrize(
    ("target", "shown"),
    [
        ({"at_least": 1.4}, "≥ 1.4: missed"),
        ({"at_least": 1.3}, "≥ 1.3"),
        ({"at_most": 1.2}, "≤ 1.2: missed"),
        ({"at_most": 12}, "≤ 12"),
    ],
)
def test_a_missed_target_is_marked(target, shown):
    assert cells(str(Figure("work", 1.3, "x", **target)))[1:3] == ["1.30x", shown]


def test_both_sides_of_the_bus_benchmark_answer_every_request():
    assert bus.on_the_bus(20) == bus.on_simpy(20) == 20 * bus.CLIENTS


def test_real_kafka_is_skipped_with_the_reason_where_it_cannot_run(monkeypatch):
    monkeypatch.setenv("PATH", "")
    (figure,) = real_kafka.figures(1)
    _, value, _, reason = cells(str(figure))
    assert value == "skipped"
    assert "java" in reason


def test_the_day_goes_on_through_its_faults(monkeypatch):
    monkeypatch.setattr(day, "FAULT_EVERY", 3)
    first, *_, last = day.watch(10)
    assert (first.faults, last.faults) == (0, 3)
    assert last.records > first.records


def test_a_run_whose_expectations_fail_gets_no_figures_and_the_rest_go_on(tmp_path):
    small = {"duration": 5, "topics": {"t": {}}, "producers": {"app": {"topics": ["t"]}}}
    for name, acked in (("wrong", 6), ("right", 5)):
        (tmp_path / name).write_text(json.dumps(small | {"expect": {"records.acked": acked}}))
    result = benchmark(tmp_path / "wrong", tmp_path / "right", "--runs=1")
    assert result.returncode == 1
    assert result.stderr == "wrong failed: records.acked: expected 6, got 5\n"
    (row,) = result.stdout.splitlines()[2:]
    name, _, _, beside = cells(row)
    simulated, *_, memory = beside.split("; ")
    assert (name, simulated) == ("right", "5 s simulated")
    assert 10 < int(memory.removesuffix(" MB").replace(",", "")) < 1000


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("nope", "nope is not a file, or one of idle"), ("--runs=0", "0 is not a whole number")],
)
def test_a_bad_argument_is_refused(argument, cause):
    result = benchmark(argument)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_every_scenario_has_expectations():
    grown = [at_scale(10) for at_scale in growth.DIMENSIONS.values()]
    for source in [*(FOLDER / f"{name}.yaml" for name in SCENARIOS), *grown]:
        assert load_scenario(source).expect


def test_every_part_is_in_the_manual():
    manual = (ROOT / "docs" / "performance.md").read_text(encoding="utf-8")
    assert [name for name in PARTS if f"| `{name}` |" not in manual] == []


@pytest.mark.slow
def test_a_scenario_is_measured_against_a_commit():
    done = benchmark(ROOT / "kafkasim/scenarios/fan-out.yaml", "--runs", 1, "--against", "HEAD")
    work, ratio, _, _ = cells(done.stdout.splitlines()[-1])
    assert work == "fan-out, against HEAD"
    assert float(ratio.removesuffix("x")) > 0
    refused = benchmark("idle", "--against", "no-such-commit")
    assert (refused.returncode, "no-such-commit" in refused.stderr) == (1, True)
