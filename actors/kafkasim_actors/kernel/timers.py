"""Deadlines and repeated jobs, at the low cost that the hot path needs."""

from collections.abc import Callable
from heapq import heappush

from kafkasim_actors.kernel.clock import Callback, Owner, VirtualClock
from kafkasim_actors.kernel.time import MS, NEVER


class Scheduler(Owner):
    """An owner that sets its own timers. Every process is one."""

    def __init__(self, clock: VirtualClock) -> None:
        super().__init__()
        self.clock = clock

    def call_later(self, delay: int, callback: Callback, *args: object) -> None:
        clock = self.clock
        heappush(clock.timers, (clock.now + delay, next(clock.sequence), self, callback, args))

    def call_monotonic(self, delay: int, callback: Callback, *args: object) -> None:
        """As `call_later`, but time that is skipped does not count."""
        self.call_later(delay, on_monotonic_clock, callback, *args)

    def call_chore(self, delay: int, job: Callable[[], object]) -> None:
        """As `call_later`, but quiet time goes on unless the job sends or plans something."""
        self.clock.chores_set += 1
        self.call_later(delay, run_chore, self.clock, job)


def on_monotonic_clock(callback: Callback, *args: object) -> None:
    callback(*args)


def run_chore(clock: VirtualClock, job: Callable[[], object]) -> None:
    if not clock.skipping:
        job()
        return
    clock.count_skipped()
    others = len(clock.timers) - clock.chores_set
    job()
    if clock.frames or len(clock.timers) - clock.chores_set != others:
        clock.resume()


class Alarm:
    """One deadline that can be moved. Putting it off, the common case, touches no heap.

    Those of heartbeats, sessions and long polls have their times on the `monotonic` clock.
    """

    __slots__ = ("_armed", "_callback", "_clock", "_owner", "monotonic", "when")

    def __init__(
        self, owner: Scheduler, callback: Callable[[], object], *, monotonic: bool = False
    ) -> None:
        self._owner = owner
        self._clock = owner.clock
        self._callback = callback
        self._armed = NEVER  # The earliest of its timers. Each one carries the time of the next.
        self.monotonic = monotonic
        self.when = NEVER

    def set(self, when: int) -> None:
        self.when = when
        if when < self._armed:
            clock, later = self._clock, self._armed
            due = when + clock.skipped if self.monotonic else when
            if due < clock.now:
                due, when = clock.now, when + clock.now - due
                if when >= later:
                    return
            self._armed = when
            heappush(clock.timers, (due, next(clock.sequence), self._owner, self._ring, (later,)))

    def no_later_than(self, when: int) -> None:
        if when < self.when:
            self.set(when)

    def clear(self) -> None:
        self.when = NEVER

    def _ring(self, later: int) -> None:
        self._armed = later
        clock = self._clock
        if self.when <= (clock.now - clock.skipped if self.monotonic else clock.now):
            self.when = NEVER
            self._callback()
        else:
            self.set(self.when)


def every(
    owner: Scheduler,
    period: int,
    job: Callable[[], object],
    first: int | None = None,
    *,
    monotonic: bool = False,
) -> None:
    """Run a job at a fixed delay, like Kafka's scheduler.

    One that only looks at who has been heard from goes by the `monotonic` clock.
    """

    def run_after(delay: int) -> None:
        if monotonic:
            owner.call_monotonic(delay, run)
        else:
            owner.call_chore(delay, run)

    def run() -> None:
        job()
        run_after(max(period, MS))

    run_after(period if first is None else first)
