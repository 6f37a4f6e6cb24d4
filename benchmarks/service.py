"""How soon `kafkasim serve` starts and answers, and what it holds on to, over loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from math import ceil
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.measure import MAXRSS_UNIT

FOLDER = Path(__file__).resolve().parent
COMMAND = [sys.executable, "-m", "kafkasim"]
BETWEEN_CALLS = 0.005  # Seconds.
PATIENCE = 120
# An installed package has its bytecode, so compiling is no part of starting.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

Call = tuple[str, str, object]  # Method, path and body.
CLOCK: Call = ("GET", "/api/clock", None)
METRICS: Call = ("GET", "/metrics", None)
STATE: Call = ("GET", "/api/state", None)
EVENTS: Call = ("GET", "/api/events?limit=100", None)
PAGE: list[Call] = [("GET", f"/api/view/{name}", None) for name in ("traffic", "logs", "settings")]
SMALL_CALLS: list[Call] = [
    CLOCK,
    ("POST", "/api/faults", {"action": "slow_disk", "target": "broker-1", "latency": "1ms"}),
    ("GET", "/api/faults", None),
    ("DELETE", "/api/faults", None),
    EVENTS,
    ("GET", "/healthz", None),
]


class Watched(NamedTuple):
    """The median scrape and read, and the small calls that were made meanwhile."""

    scrape_seconds: float
    state_seconds: float
    others_p99_ms: float
    others_max_ms: float


def help_seconds() -> float:
    """`kafkasim --help`, as a whole process."""
    started = time.perf_counter()
    subprocess.run([*COMMAND, "--help"], check=True, stdout=subprocess.DEVNULL, env=ENVIRONMENT)
    return time.perf_counter() - started


def healthy_seconds() -> float:
    """From starting `kafkasim serve`, with the demo, until /healthz has answered."""
    started = time.perf_counter()
    with _serving() as port, _connect(port) as connection:
        _call(connection, ("GET", "/healthz", None))
        return time.perf_counter() - started


def saturated_p99_ms(seconds: float = 5) -> float:
    """Admin calls, the report and a scrape among them, while `busy` runs flat out."""
    with _serving(FOLDER / "busy.yaml", "--speed=1000") as port, _connect(port) as connection:
        end = time.monotonic() + seconds
        waits = _waits(connection, [*SMALL_CALLS, STATE, METRICS], lambda: time.monotonic() > end)
        clock = json.loads(_call(connection, CLOCK))
    if not 0 < clock["actual_speed"] < 0.9 * clock["speed"]:
        raise RuntimeError(f"the simulation was not saturated: {clock}")
    return _p99(waits) * 1000


def wide_watched(seconds: float = 5) -> Watched:
    """`wide` runs in real time, while one client scrapes it and reads its state without rest."""
    with (
        _serving(FOLDER / "wide.yaml") as port,
        _connect(port) as connection,
        _connect(port) as watcher,
        ThreadPoolExecutor(1) as pool,
    ):
        end = time.monotonic() + seconds
        watching = pool.submit(_waits, watcher, [METRICS, STATE], lambda: time.monotonic() > end)
        others = _waits(connection, SMALL_CALLS, watching.done)
        big = watching.result()
    return Watched(median(big[::2]), median(big[1::2]), _p99(others) * 1000, max(others) * 1000)


def replacing_ms() -> tuple[float, float]:
    """The 99th percentile and the slowest of the small calls made while `wide` is put."""
    put: Call = ("PUT", "/api/scenario", (FOLDER / "wide.yaml").read_bytes())
    with (
        _serving() as port,
        _connect(port) as connection,
        _connect(port) as putter,
        ThreadPoolExecutor(1) as pool,
    ):
        putting = pool.submit(_call, putter, put)
        others = _waits(connection, SMALL_CALLS, putting.done)
        putting.result()
    return _p99(others) * 1000, max(others) * 1000


def memory_growth(minutes: int = 4) -> tuple[int, int]:
    """Peak bytes of the demo while it is watched and broken for so long, and ten times as long."""
    return _peak_memory(minutes), _peak_memory(10 * minutes)


def _peak_memory(minutes: int) -> int:
    crash = {"action": "crash", "target": "leader:orders/0", "duration": "15s"}
    watch = [("POST", "/api/clock/advance", {"by": "5s"}), METRICS, STATE, EVENTS, *PAGE]
    with (
        _process("--paused", "--set=cluster.config.log.retention.ms=60000") as (process, port),
        _connect(port) as connection,
        _connect(port) as stalled,
    ):
        stalled.request("GET", "/api/stream")
        for _ in range(minutes):
            for call in [("POST", "/api/faults", crash), *watch * 12]:
                _call(connection, call)
        os.kill(process.pid, signal.SIGKILL)
        return os.wait4(process.pid, 0)[2].ru_maxrss * MAXRSS_UNIT


@contextmanager
def _serving(*arguments: object) -> Iterator[int]:
    """Gives the port."""
    with _process(*arguments) as (_, port):
        yield port


@contextmanager
def _process(*arguments: object) -> Iterator[tuple[subprocess.Popen[str], int]]:
    command = [*COMMAND, "serve", "--port=0", "--token=", "--log-level=error", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
        try:
            assert process.stdout
            if not (ready := process.stdout.readline()):
                raise RuntimeError("kafkasim serve did not start")
            yield process, int(ready.rpartition(":")[2])
        finally:
            process.kill()


def _connect(port: int) -> closing[HTTPConnection]:
    return closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE))


def _call(connection: HTTPConnection, call: Call) -> bytes:
    method, path, body = call
    connection.request(
        method, path, body if isinstance(body, bytes | None) else json.dumps(body).encode()
    )
    response = connection.getresponse()
    answer = response.read()
    if response.status >= 300:
        raise RuntimeError(f"{method} {path} answered {response.status}: {answer[:200]!r}")
    return answer


def _waits(
    connection: HTTPConnection, calls: Sequence[Call], enough: Callable[[], bool]
) -> list[float]:
    """The seconds that each call took, over whole rounds of them."""
    waits: list[float] = []
    for call in cycle(calls):
        started = time.perf_counter()
        _call(connection, call)
        waits.append(time.perf_counter() - started)
        if len(waits) % len(calls) == 0 and enough():
            break
        time.sleep(BETWEEN_CALLS)
    return waits


def _p99(waits: list[float]) -> float:
    return sorted(waits)[ceil(0.99 * len(waits)) - 1]
