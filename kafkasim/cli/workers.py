"""How `compare` and `explore` get their workers."""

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
    with _surviving_closed_pipes():
        pool = _open_pool(jobs, dask, runs)
        with on_ctrl_c(pool.interrupt), closing(pool), counting_runs(runs) as on_run:
            yield pool.map, on_run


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
