"""Spreads runs over processes. Results come back in order, however many there are."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import parent_process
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
    pool = ProcessPoolExecutor(jobs, initializer=_end_with_parent)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """Or a worker whose parent was killed would wait for work for ever."""

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
