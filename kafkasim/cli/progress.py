"""Runs an engine to the end of its scenario, with a progress bar and a clean Ctrl-C."""

import signal
import sys
import time

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from kafkasim.cli.output import Status, complain
from kafkasim.engine import Engine
from kafkasim_actors.runtime.time import SECOND

STEPS_IN_A_SLICE = 2000
REDRAW_SECONDS = 0.1


def run_to_end(engine: Engine) -> None:
    end = engine.scenario.duration
    interrupts: list[int] = []
    progress = Progress(
        BarColumn(),
        TextColumn("{task.completed:,.0f} of {task.total:,.0f} s"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    # A KeyboardInterrupt would land inside some actor, and look like a bug there.
    before = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        with progress:
            task, drawn = progress.add_task("", total=end / SECOND), time.monotonic()
            while engine.now < end and not interrupts:
                engine.advance_to(end, STEPS_IN_A_SLICE)
                if (now := time.monotonic()) - drawn >= REDRAW_SECONDS:
                    progress.update(task, completed=engine.now / SECOND, refresh=True)
                    drawn = now
    finally:
        signal.signal(signal.SIGINT, before)
    if interrupts:
        complain("interrupted", f"at {engine.now / SECOND:,.3f} s of simulated time")
        raise typer.Exit(Status.INTERRUPTED)
