"""Workers that are processes on this machine."""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import connection, parent_process
from typing import Any

from kafkasim.lab.pool import Pool, Result, Stopped, Task

_KILLED = "a worker process was killed; if memory ran out, try fewer --jobs"


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool(Pool):
    """Even a single job gets a process, since that is what lets a run be stopped at once."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._executor = ProcessPoolExecutor(jobs, initializer=_leave_stopping_to_parent)
        # The executor has no public way to these.
        self._processes = self._executor._processes
        self._results: Any = self._executor._result_queue

    def close(self) -> None:
        for process in list(self._processes.values()):
            process.kill()
        # Or the executor would wait for ever for the rest of a result that was half sent.
        self._results._writer.close()
        self._executor.shutdown()

    def _count_workers(self) -> int:
        if connection.wait([process.sentinel for process in list(self._processes.values())], 0):
            raise Stopped(_KILLED)
        return self._jobs

    def _submit(self, function: Callable[[Task], Result], task: Task) -> Future[Any]:
        try:
            return self._executor.submit(function, task)
        except BrokenProcessPool:
            raise Stopped(_KILLED) from None

    def _result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except BrokenProcessPool:
            raise Stopped(_KILLED) from None


def _leave_stopping_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends Ctrl-C to workers too.

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
