"""How a task waits: for a signal, or before it tries again."""

import asyncio
from random import Random

from kafkasim_actors.kernel.time import MS, NEVER
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.node import Process


class Signal:
    """Wakes the one task that waits on it. With nobody waiting, `notify` does nothing."""

    def __init__(self, process: Process, *, monotonic: bool = False) -> None:
        self._loop = process.loop
        self._alarm = Alarm(process, self.notify, monotonic=monotonic)
        self._future: asyncio.Future[None] | None = None

    @property
    def deadline(self) -> int:
        return self._alarm.when

    def wait(self, until: int = NEVER) -> asyncio.Future[None]:
        self._future = self._loop.create_future()
        self._alarm.set(until)
        return self._future

    def notify(self) -> None:
        if self._future is not None and not self._future.done():
            self._future.set_result(None)


def exponential_backoff(random: Random, initial_ms: int, max_ms: int, attempts: int) -> int:
    """Kafka's ExponentialBackoff, in nanoseconds: doubling, with a fifth of jitter, capped."""
    if max_ms <= initial_ms:
        return max_ms * MS
    wait_ms = min(initial_ms << min(attempts, 32), max_ms) * random.uniform(0.8, 1.2)
    return int(min(wait_ms, max_ms) * MS)
