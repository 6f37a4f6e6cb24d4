"""Spreads runs over processes. Results come back in order, however many there are."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Protocol, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


class Mapper(Protocol):
    def __call__(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], /
    ) -> Iterator[Result]: ...


@contextmanager
def local_pool(jobs: int | None) -> Iterator[Mapper]:
    """`jobs` processes, by default one for each core. A single job runs in this process."""
    jobs = jobs or os.cpu_count() or 1
    if jobs == 1:
        yield lambda function, tasks: map(function, tasks)
        return
    # Ctrl-C reaches every process in the group. Workers just die; this one reports.
    pool = ProcessPoolExecutor(
        jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL)
    )
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
