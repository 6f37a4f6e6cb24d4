import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.__main__ import BUNDLED, figures
from kafkasim.scenario import load_scenario

ROOT = Path(__file__).parents[2]


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_figures_are_medians():
    runs = [
        {"simulated": 3600, "wall": wall, "cpu": cpu, "records": 6000, "memory": memory}
        for wall, cpu, memory in [(2, 1, 9e9), (3, 2, 50e6), (100, 1.5, 40e6)]
    ]
    assert figures(runs) == ["3,600 s", "1,200.0x", "2,400.0x", "2,000", "50 MB"]


def test_a_run_whose_expectations_fail_gets_no_figures_and_the_rest_go_on(tmp_path):
    small = {"duration": 5, "topics": {"t": {}}, "producers": {"app": {"topics": ["t"]}}}
    for name, acked in (("wrong", 6), ("right", 5)):
        (tmp_path / name).write_text(json.dumps(small | {"expect": {"records.acked": acked}}))
    result = benchmark(tmp_path / "wrong", tmp_path / "right", "--runs=1")
    assert result.returncode == 1
    assert result.stderr == "wrong failed: records.acked: expected 6, got 5\n"
    (row,) = result.stdout.splitlines()[2:]
    name, simulated, *_, memory = (cell.strip() for cell in row.strip("|").split("|"))
    assert (name, simulated) == ("right", "5 s")
    assert 10 < int(memory.removesuffix(" MB").replace(",", "")) < 1000


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("nope", "nope is not a file, or one of bulk"), ("--runs=0", "0 is not a whole number")],
)
def test_a_bad_argument_is_refused(argument, cause):
    result = benchmark(argument)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize("name", BUNDLED)
def test_a_benchmark_has_expectations_and_is_in_the_manual(name):
    assert load_scenario(BUNDLED[name]).expect
    assert f"| `{name}` |" in (ROOT / "docs" / "performance.md").read_text()
