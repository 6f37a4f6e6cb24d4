"""Long work, with a progress bar and a clean Ctrl-C."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from kafkasim.cli.output import Status, complain
from kafkasim.engine import Engine
from kafkasim_actors.kernel.time import SECOND

STEPS_IN_A_SLICE = 2000
REDRAW_SECONDS = 0.1


def run_to_end(engine: Engine, advance: Callable[[int, int], None] | None = None) -> None:
    """`advance` stands in for the engine's `advance_to`, to watch the run as it goes."""
    end = engine.scenario.duration
    interrupts: list[bool] = []
    with on_ctrl_c(lambda: interrupts.append(True)), _bar(end / SECOND, "s") as show:
        while engine.now < end and not interrupts:
            (advance or engine.advance_to)(end, STEPS_IN_A_SLICE)
            show(engine.now / SECOND)
    if interrupts:
        complain("interrupted", f"at {engine.now / SECOND:,.3f} s of simulated time")
        raise typer.Exit(Status.INTERRUPTED)


@contextmanager
def counting_runs(total: int) -> Iterator[Callable[[], None]]:
    """Gives what to call after each run. Off a terminal, it prints a line at each tenth."""
    runs = count(1)
    with _bar(total, "runs") as show:

        def on_run() -> None:
            show(done := next(runs))
            if not sys.stderr.isatty() and done * 10 // total > (done - 1) * 10 // total:
                print(f"{done:,} of {total:,} runs", file=sys.stderr)

        yield on_run


@contextmanager
def counting_reruns() -> Iterator[Callable[[int, int], None]]:
    """For a search whose plan grows as it learns. Off a terminal, it tells of every fifth run."""
    with _bar(1, "runs planned so far") as show:

        def on_progress(done: int, planned: int) -> None:
            show(done, planned)
            if not sys.stderr.isatty() and done % 5 == 1:
                print(f"{done:,} of at least {planned:,} runs", file=sys.stderr)

        yield on_progress


@contextmanager
def on_ctrl_c(action: Callable[[], None]) -> Iterator[None]:
    """A KeyboardInterrupt would land anywhere, and inside an actor would look like a bug there."""
    before = signal.signal(signal.SIGINT, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def _bar(total: float, unit: str) -> Iterator[Callable[..., None]]:
    """Gives what to call with the amount done, and any new total. Only a terminal sees it."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    with Progress(
        BarColumn(),
        TextColumn("{task.completed:,.0f} of {task.total:,.0f} " + unit),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
    ) as progress:
        task, drawn = progress.add_task("", total=total), time.monotonic()

        def show(done: float, total: float = total) -> None:
            nonlocal drawn
            if (now := time.monotonic()) - drawn >= REDRAW_SECONDS or done >= total:
                progress.update(task, completed=done, total=total, refresh=True)
                drawn = now

        yield show
