"""Waiting, at the low cost that the hot path needs."""

import asyncio
from collections.abc import Callable
from random import Random

from kafkasim_actors.kernel.time import MS, NEVER
from kafkasim_actors.runtime.node import Process


class Alarm:
    """One deadline that can be moved. Putting it off, the common case, touches no heap."""

    __slots__ = ("_armed", "_callback", "_loop", "_process", "when")

    def __init__(self, process: Process, callback: Callable[[], object]) -> None:
        self._process = process
        self._loop = process.loop
        self._callback = callback
        self._armed = NEVER  # The earliest of its timers. Each one carries the time of the next.
        self.when = NEVER

    def set(self, when: int) -> None:
        self.when = when
        if when < self._armed and self._loop.now < self._armed:
            later, self._armed = self._armed, max(when, self._loop.now)
            self._loop.schedule(self._armed, self._process, self._ring, later)

    def no_later_than(self, when: int) -> None:
        if when < self.when:
            self.set(when)

    def clear(self) -> None:
        self.when = NEVER

    def _ring(self, later: int) -> None:
        self._armed = later
        if self.when <= self._loop.now:
            self.when = NEVER
            self._callback()
        else:
            self.set(self.when)


class Signal:
    """Wakes the one task that waits on it. With nobody waiting, `notify` does nothing."""

    def __init__(self, process: Process) -> None:
        self._loop = process.loop
        self._alarm = Alarm(process, self.notify)
        self._future: asyncio.Future[None] | None = None

    def wait(self, until: int = NEVER) -> asyncio.Future[None]:
        self._future = self._loop.create_future()
        self._alarm.set(until)
        return self._future

    def notify(self) -> None:
        if self._future is not None and not self._future.done():
            self._future.set_result(None)


def every(
    process: Process, period: int, job: Callable[[], object], first: int | None = None
) -> None:
    """Run a job at a fixed delay, like Kafka's scheduler."""

    def run() -> None:
        job()
        process.call_later(max(period, MS), run)

    process.call_later(period if first is None else first, run)


def exponential_backoff(random: Random, initial_ms: int, max_ms: int, attempts: int) -> int:
    """Kafka's ExponentialBackoff, in nanoseconds: doubling, with a fifth of jitter, capped."""
    if max_ms <= initial_ms:
        return max_ms * MS
    wait_ms = min(initial_ms << min(attempts, 32), max_ms) * random.uniform(0.8, 1.2)
    return int(min(wait_ms, max_ms) * MS)
