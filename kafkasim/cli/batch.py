"""The progress of a batch of runs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn


@contextmanager
def counting_runs(total: int) -> Iterator[Callable[[], None]]:
    """Gives what to call after each run. Off a terminal, it prints a line at each tenth."""
    progress = Progress(
        BarColumn(),
        TextColumn("{task.completed:,.0f} of {task.total:,.0f} runs"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    task = progress.add_task("", total=total)

    def count() -> None:
        progress.update(task, advance=1, refresh=True)
        done = int(progress.tasks[0].completed)
        if progress.disable and done * 10 // total > (done - 1) * 10 // total:
            print(f"{done:,} of {total:,} runs", file=sys.stderr)

    if progress.disable:
        yield count
    else:
        with progress:
            yield count
