"""How `compare` and `explore` get their workers, and how they end."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import typer

from kafkasim.cli.output import Status, complain
from kafkasim.cli.progress import counting_runs, on_ctrl_c
from kafkasim.errors import InputError
from kafkasim.search.local import LocalPool, cores
from kafkasim.search.pool import INTERRUPTED, Mapper, Pool


@contextmanager
def workers(
    jobs: int | None, dask: str | None, runs: int
) -> Iterator[tuple[Mapper, Callable[[], None]]]:
    """Gives a mapper that Ctrl-C stops, and what to call after each run."""
    with _surviving_closed_pipes():
        pool = _open_pool(jobs, dask, runs)
        with on_ctrl_c(pool.interrupt), closing(pool), counting_runs(runs) as on_run:
            yield pool.map, on_run


def _open_pool(jobs: int | None, dask: str | None, runs: int) -> Pool:
    if dask is None:
        return LocalPool(min(jobs or cores(), runs))
    if jobs:
        raise InputError("--jobs: has no effect with --dask, which uses all the cluster's workers")
    from kafkasim.search.dask import DaskPool

    return DaskPool(dask)


@contextmanager
def _surviving_closed_pipes() -> Iterator[None]:
    """Or writing to a worker that has died would end this process too, without a word."""
    if sys.platform == "win32":
        yield
        return
    before = signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGPIPE, before)


def exit_if_amiss(violated: bool, stopped: str | None) -> None:
    if violated:
        complain("error", "a run broke a Kafka guarantee (this is a bug in kafkasim)")
    if stopped == INTERRUPTED:
        complain("interrupted", "the results are those of the runs that finished")
        raise typer.Exit(Status.INTERRUPTED)
    if stopped:
        complain("error", stopped)
    if violated or stopped:
        raise typer.Exit(Status.BROKEN if violated else Status.BAD_INPUT)
