"""Workers that belong to an existing Dask cluster."""

import asyncio
import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from kafkasim.errors import InputError
from kafkasim.lab import remote
from kafkasim.lab.pool import Pool, Result, Stopped, Task

try:
    import distributed
except ImportError:
    raise InputError("--dask: needs the dask extra; run pip install 'kafkasim[dask]'") from None

CONNECT_SECONDS = 3  # For the scheduler to answer, and again for it to have a worker.
PATIENCE_SECONDS = 30  # Later on, for an answer, or for a worker when all have gone.
RECOUNT_SECONDS = 1


class DaskPool(Pool):
    """Raises InputError for a cluster that cannot be used. Dask reruns a lost worker's tasks."""

    def __init__(self, address: str) -> None:
        self._address = _read_address(address)
        self._client = _connect(self._address)
        try:
            self._workers = self._first_workers()
            self._refuse_strangers()
        except Stopped as error:
            self.close()
            raise InputError(f"--dask: {error}") from None
        self._counted_at = self._staffed_at = time.monotonic()

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=CONNECT_SECONDS)

    def _count_workers(self) -> int:
        if (now := time.monotonic()) - self._counted_at >= RECOUNT_SECONDS:
            self._workers, self._counted_at = len(self._ask(self._client.nthreads)), now
            if self._workers:
                self._staffed_at = now
            elif now - self._staffed_at >= PATIENCE_SECONDS:
                raise Stopped(f"the Dask cluster at {self._address} has no workers left")
        return max(1, self._workers)

    def _submit(self, function: Callable[[Task], Result], task: Task) -> Future[Any]:
        # Each task checks its worker, which may have joined only now.
        call = _pickled_call(remote.work, remote.build(), pickle.dumps((function, task)))
        if self._client.status != "running":
            raise self._lost()
        future = self._client.submit(pickle.loads, call, pure=False)

        async def result() -> Any:
            return pickle.loads(await future)

        return asyncio.run_coroutine_threadsafe(result(), self._client.loop.asyncio_loop)

    def _result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except distributed.KilledWorker:
            raise Stopped("several Dask workers died on one run; did memory run out?") from None
        except (CancelledError, OSError):
            raise self._lost() from None
        except Exception as error:
            self._refuse_strangers()
            if isinstance(error, ImportError):  # The stranger has left again.
                raise Stopped(f"a Dask worker could not run this kafkasim: {error}") from None
            raise

    def _first_workers(self) -> int:
        deadline = time.monotonic() + CONNECT_SECONDS
        while not (workers := self._ask(self._client.nthreads)):
            if time.monotonic() >= deadline:
                raise Stopped(
                    f"the cluster has no workers; start some with `dask worker {self._address}`"
                )
            time.sleep(0.1)
        return len(workers)

    def _refuse_strangers(self) -> None:
        call = _pickled_call(remote.build)
        builds = self._ask(self._client.run, pickle.loads, call, on_error="return")
        for worker, build in sorted(builds.items()):
            # One that cannot be reached is leaving, and Dask will do without it.
            if build != remote.build() and not isinstance(build, OSError):
                raise Stopped(
                    f"the Dask worker at {worker} {_describe(build)}, and this machine has"
                    f" {remote.build()}; install the same there, and restart the worker"
                )

    def _ask(self, question: Callable[..., Any], *arguments: object, **options: object) -> Any:
        async def ask() -> Any:
            return await asyncio.wait_for(question(*arguments, **options), PATIENCE_SECONDS)

        if self._client.status != "running":
            raise self._lost()
        try:
            return self._client.sync(ask)
        except OSError:
            raise self._lost() from None

    def _lost(self) -> Stopped:
        return Stopped(f"the Dask cluster at {self._address} no longer answers")


def _describe(build: object) -> str:
    if isinstance(build, ModuleNotFoundError) and str(build) == "No module named 'kafkasim'":
        return "has no kafkasim"
    return f"has another version of kafkasim ({build})"


def _pickled_call(function: Callable[..., object], *arguments: object) -> bytes:
    """Bytes that `pickle.loads` turns into the call's result.

    Dask then carries nothing of ours: its scheduler needs no kafkasim, and a worker without one
    fails the task in the ordinary way.
    """

    class Call:
        def __reduce__(self) -> tuple[object, ...]:
            return function, arguments

    return pickle.dumps(Call())


def _read_address(address: str) -> str:
    full = address if "://" in address else f"tcp://{address}"
    with suppress(ValueError):
        nodes = urlsplit(full)
        plain = full.rstrip("/") == f"{nodes.scheme}://{nodes.netloc}" and " " not in full
        if plain and nodes.scheme in ("tcp", "tls") and nodes.hostname and nodes.port:
            return full.rstrip("/")
    raise InputError(f"--dask: {address!r} is not an address such as tcp://127.0.0.1:8786")


def _connect(address: str) -> Any:
    # A Client would wait for ever on a port that accepts and says nothing.
    async def identify() -> Any:
        options = distributed.Security().get_connection_args("client")
        async with distributed.rpc(address, connection_args=options) as peer:
            return await asyncio.wait_for(peer.identity(), CONNECT_SECONDS)

    try:
        if (kind := asyncio.run(identify())["type"]) == "Scheduler":
            return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        cause = f"it is a {kind}"
    except TimeoutError:
        cause = f"waited {CONNECT_SECONDS} s"
    except Exception as error:  # Whatever else listens there can make Dask raise anything.
        cause = str(error) or type(error).__name__
    raise InputError(f"--dask: no Dask scheduler answers at {address} ({cause})")
