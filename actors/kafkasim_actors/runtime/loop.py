"""An asyncio loop on virtual time, which anyio runs on unchanged.

This is the only file that touches asyncio's private attributes.
"""

import asyncio
import contextvars
import inspect
import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Any

from kafkasim_actors.kernel.time import EPOCH_MS, NEVER, SECOND, timestamp_at

Callback = Callable[..., object]
MAX_STEPS_IN_AN_INSTANT = 5_000_000


class Owner:
    """Whom a callback belongs to, so that the loop can hold it back or drop it."""

    def __init__(self) -> None:
        self.alive = True
        self.running = True  # Alive and not frozen.
        self.parked: list[tuple[Callback, tuple[Any, ...]]] = []
        self.tasks: dict[asyncio.Task[Any], None] = {}


OWNER: contextvars.ContextVar[Owner] = contextvars.ContextVar("owner")
NOBODY = Owner()


def cancel_tasks(loop: "VirtualLoop", owner: Owner) -> None:
    """Natively and until none is left, because shielded work would outlive a cancel scope."""
    for task in list(owner.tasks):
        # One that has not begun waits for the next pass, or anyio leaves its coroutine unawaited.
        coroutine: Any = task.get_coro()
        if inspect.getcoroutinestate(coroutine) != inspect.CORO_CREATED:
            task.cancel()
    if owner.tasks:
        loop.schedule(loop.now, NOBODY, cancel_tasks, loop, owner)


class VirtualLoop(asyncio.BaseEventLoop):
    _ready: deque[asyncio.Handle]

    def __init__(self, start: int = 0, epoch_ms: int = EPOCH_MS) -> None:
        super().__init__()
        self.set_debug(False)
        self.now = start
        self.epoch_ms = epoch_ms  # The timestamp at time 0.
        self.timers: list[tuple[int, int, Owner, Callback, tuple[Any, ...]]] = []
        self.sequence = count()
        self._ahead_of_others = count(-NEVER)
        self._cancelled = 0
        self._sweep_due = False

    @property
    def timestamp(self) -> int:
        return timestamp_at(self.now, self.epoch_ms)

    def schedule(self, when: int, owner: Owner, callback: Callback, *args: Any) -> None:
        """A timer with no handle and no context, for the hot path. `when` must not be past."""
        heappush(self.timers, (when, next(self.sequence), owner, callback, args))

    def release(self, owner: Owner) -> None:
        """Run what an owner missed while frozen, before anything newer."""
        for callback, args in owner.parked:
            # A dead owner's tasks must still run, in order to unwind.
            runs_as = NOBODY if callback == self._run_handle else owner
            heappush(self.timers, (self.now, next(self._ahead_of_others), runs_as, callback, args))
        owner.parked.clear()

    def sweep_soon(self) -> None:
        """Call it when an owner dies, or its distant timers keep all its state in memory."""
        if not self._sweep_due:
            self._sweep_due = True
            self.schedule(self.now + SECOND, NOBODY, self._sweep)

    def _sweep(self) -> None:
        self._cancelled, self._sweep_due = 0, False
        run = self._run_handle
        self.timers[:] = [
            t for t in self.timers if t[2].alive and (t[3] != run or not t[4][0].cancelled())
        ]
        heapify(self.timers)

    def run_until(self, until: int, max_steps: int = NEVER) -> None:
        """Run everything before `until`, or stop at the first new instant after `max_steps`.

        Either way, nothing has yet run at `now`: outside actions enter between instants.
        """
        if until <= self.now:
            return
        timers, ready = self.timers, self._ready
        steps, endless = 0, MAX_STEPS_IN_AN_INSTANT
        with self._as_running_loop():
            while steps < endless:
                steps += 1
                if ready:
                    self._run_handle(ready.popleft())
                    continue
                when = timers[0][0] if timers else NEVER
                if when > self.now:
                    if when >= until or steps > max_steps:
                        self.now = min(when, until)
                        return
                    self.now = when
                    endless = steps + MAX_STEPS_IN_AN_INSTANT
                _, _, owner, callback, args = heappop(timers)
                if owner.running:
                    callback(*args)
                elif owner.alive:
                    owner.parked.append((callback, args))
        raise RuntimeError(f"time stands still at {self.time()} s: actors keep waking each other")

    def unwind(self) -> None:
        """Let the tasks of fenced processes end, and close. The clock stays where it is."""
        with self._as_running_loop():
            while self._ready or (self.timers and self.timers[0][0] <= self.now):
                if self._ready:
                    self._run_handle(self._ready.popleft())
                    continue
                _, _, _, callback, args = heappop(self.timers)
                if callback == self._run_handle or callback is cancel_tasks:
                    callback(*args)
        self.timers.clear()
        self.close()

    def _run_handle(self, handle: Any) -> None:
        if handle._cancelled:
            return
        owner = handle._context.get(OWNER, NOBODY)
        if owner.running or not owner.alive:
            handle._context.run(handle._callback, *handle._args)
        else:
            owner.parked.append((self._run_handle, (handle,)))

    @contextmanager
    def _as_running_loop(self) -> Iterator[None]:
        """Stand in for the caller's own loop and task, if it has them."""
        outer = asyncio._get_running_loop()
        task = asyncio.current_task(outer) if outer else None
        if outer and task:
            asyncio._leave_task(outer, task)
        asyncio._set_running_loop(self)
        try:
            yield
        finally:
            asyncio._set_running_loop(outer)
            if outer and task:
                asyncio._enter_task(outer, task)

    def time(self) -> float:
        return self.now / SECOND

    def call_later(self, delay: float, callback: Any, *args: Any, **options: Any) -> Any:  # type: ignore[override]
        return self._call(self.now + round(min(delay * SECOND, NEVER)), callback, args, **options)

    def call_at(self, when: float, callback: Any, *args: Any, **options: Any) -> Any:  # type: ignore[override]
        nanoseconds = math.ceil(min(when * SECOND, NEVER))
        # anyio re-arms a deadline for ever if its timer fires even a rounding error early.
        while nanoseconds < NEVER and nanoseconds / SECOND < when:
            nanoseconds += 1
        return self._call(nanoseconds, callback, args, **options)

    def _call(self, when: int, callback: Any, args: Any, context: Any = None) -> asyncio.Handle:
        handle = asyncio.TimerHandle(when / SECOND, callback, args, self, context)
        self.schedule(max(when, self.now), NOBODY, self._run_handle, handle)
        return handle

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        self._cancelled += 1
        if self._cancelled > 100 + len(self.timers):
            self._sweep()

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        task = super().create_task(coro, **options)
        tasks = OWNER.get().tasks
        tasks[task] = None
        task.add_done_callback(tasks.pop)
        return task

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        """An exception that nobody caught is a bug in the simulator, so it stops the run."""
        if error := context.get("exception"):
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        def throw() -> None:
            raise error

        self.schedule(self.now, NOBODY, throw)
