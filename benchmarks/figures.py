"""What every part of the benchmark shares: a row of the table, and ways to take a measurement."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

T = TypeVar("T")
FOLDER = Path(__file__).resolve().parent
HEADING = "| Work | Median | Target | Beside it |\n|---|---:|---|---|"


class Failed(Exception):
    """The work went wrong, so its speed means nothing."""


@dataclass(frozen=True)
class Figure:
    work: str
    value: float | None  # None if it cannot be measured here; `beside` then says why.
    unit: str = ""
    beside: str = ""
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return f"| {self.work} | skipped | | {self.beside} |"
        target = ""
        if self.at_least is not None:
            target = f"≥ {self.at_least:,g}" + ("" if self.value >= self.at_least else ": missed")
        if self.at_most is not None:
            target = f"≤ {self.at_most:,g}" + ("" if self.value <= self.at_most else ": missed")
        return f"| {self.work} | {rounded(self.value)}{self.unit} | {target} | {self.beside} |"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def medians(runs: Iterable[Iterable[float]]) -> list[float]:
    """Of each run's first figure, of its second, and so on."""
    return [median(column) for column in zip(*runs, strict=True)]


def apart(function: Callable[..., T], *arguments: Any) -> T:
    """Call it in a new interpreter, which no earlier work has warmed or filled."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def timed_module(*arguments: str) -> tuple[float, str]:
    """The seconds that `python -m ARGUMENTS` takes as a whole process, and what it prints."""
    command, started = [sys.executable, "-m", *arguments], time.perf_counter()
    done = subprocess.run(command, cwd=FOLDER.parent, capture_output=True, text=True)
    if done.returncode:
        raise Failed(f"{' '.join(arguments)}: status {done.returncode}: {done.stderr.strip()}")
    return time.perf_counter() - started, done.stdout


def print_part(module: str, *arguments: Any) -> None:
    """A part is a module whose `figures(runs)` yields its rows."""
    for figure in import_module(f"benchmarks.{module}").figures(*arguments):
        print(figure, flush=True)
