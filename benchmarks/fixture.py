"""How long a test waits for the pytest fixture, in a real pytest run."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.against import unpack
from benchmarks.figures import FOLDER, Failed, Figure, medians, rounded

ROWS = ("fixture: the first test", "fixture: its first HTTP call", "fixture: each later test")
TESTS = """
import time, pytest

@pytest.fixture
def asked_at():
    return time.perf_counter()

@pytest.mark.parametrize("number", range(4))
def test(asked_at, kafkasim_cluster, number):
    ready = time.perf_counter() - asked_at
    assert kafkasim_cluster.report()["brokers"]
    with open("waits", "a") as waits:
        print(ready, time.perf_counter() - asked_at, file=waits)
    time.sleep(2)
"""


def figures(runs: int, commit: str | None = None) -> Iterator[Figure]:
    if commit is None:
        ours = medians(waits(FOLDER.parent) for _ in range(runs))
        yield from (Figure(work, wait, " s") for work, wait in zip(ROWS, ours, strict=True))
        return
    with TemporaryDirectory() as folder:
        unpack(commit, folder)
        pairs = [(waits(FOLDER.parent), waits(Path(folder))) for _ in range(runs)]
    for work, new, old in zip(ROWS, *map(medians, zip(*pairs, strict=True)), strict=True):
        beside = f"{rounded(new)} s, and {rounded(old)} s"
        yield Figure(f"{work}, against {commit}", old / new, "x", beside)


def waits(source: Path) -> tuple[float, float, float]:
    path = os.pathsep.join(str(source / part) for part in ("", "actors", "protocol"))
    with TemporaryDirectory() as folder:
        Path(folder, "test_waits.py").write_text(TESTS)
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q"],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise Failed(f"pytest: status {done.returncode}: {done.stdout[-1000:]}")
        first, answered, *later = map(float, Path(folder, "waits").read_text().split())
    return first, answered, median(later[::2])
