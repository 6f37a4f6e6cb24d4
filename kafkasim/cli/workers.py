"""How the commands that make many runs get their workers."""

import logging
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from kafkasim.cli.progress import counting_runs, on_ctrl_c
from kafkasim.errors import InputError
from kafkasim.lab.local import LocalPool, cores
from kafkasim.lab.pool import Mapper, Pool


@contextmanager
def workers(
    jobs: int | None, dask: str | None, runs: int
) -> Iterator[tuple[Mapper, Callable[[], None]]]:
    """Gives a mapper that Ctrl-C stops, and what to call after each run."""
    with open_workers(jobs, dask, runs) as mapper, counting_runs(runs) as on_run:
        yield mapper, on_run


@contextmanager
def open_workers(jobs: int | None, dask: str | None, most: int) -> Iterator[Mapper]:
    """A mapper that Ctrl-C stops, for up to `most` runs at a time."""
    with _surviving_closed_pipes():
        pool = _open_pool(jobs, dask, most)
        with on_ctrl_c(pool.interrupt), closing(pool):
            yield pool.map


def _open_pool(jobs: int | None, dask: str | None, runs: int) -> Pool:
    if dask is None:
        return LocalPool(min(jobs or cores(), runs))
    if jobs:
        raise InputError("--jobs: has no effect with --dask, which uses all the cluster's workers")
    from kafkasim.lab.dask import DaskPool

    logging.disable()  # Dask logs tracebacks for the failures that the pool reports in a line.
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
