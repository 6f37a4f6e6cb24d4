"""The virtual clock: a heap of timers, and time that jumps from each to the next."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import count, repeat
from typing import Any, TypeVar

from kafkasim_actors.kernel.time import EPOCH_MS, LONG_AGO, NEVER, SECOND

Step = TypeVar("Step")
Callback = Callable[..., object]
Arguments = tuple[object, ...]
MAX_STEPS_IN_AN_INSTANT = 5_000_000


class Owner:
    """Whom a callback belongs to, so that the clock can hold it back or drop it."""

    def __init__(self) -> None:
        self.alive = True
        self.running = True  # Alive and not frozen.
        # What came due while it was frozen, each with the owner that it will run as.
        self.parked: list[tuple[Owner, Callback, Arguments]] = []


NOBODY = Owner()


class Carrier(ABC):  # Not a Protocol, whose methods compiled code must look up by name.
    __slots__ = ()

    @abstractmethod
    def deliver(self, frame: bytes, size: int) -> None: ...


# When, a number that breaks ties, and what to run. Every message makes one, so it is a plain
# tuple: that takes no Python call to build, or for the heap to compare.
Timer = tuple[int, int, Owner, Callback, Arguments]

# Likewise: when, a number from the same sequence, the socket that sent it, the frame and its size.
# No two numbers are equal, so one of these can be compared with a timer.
InFlight = tuple[int, int, Carrier, bytes, int]


class VirtualClock:
    def __init__(self, start: int = 0, epoch_ms: int = EPOCH_MS) -> None:
        self.now = start
        self.epoch_ms = epoch_ms  # The timestamp at time 0.
        self.timers: list[Timer] = []
        # Most timers would be these. They are few and soon due, so their own heap stays shallow.
        self.frames: list[InFlight] = []
        self.sequence = count()
        self._ahead_of_others = count(-NEVER)
        # Kafka has two clocks. `now` is the calendar. Sessions and long polls go by a monotonic
        # one, which stands still while quiet time is skipped, and so is behind by this much.
        self.skipped = 0
        self.skipping = False
        self.resumed_at = LONG_AGO  # When the monotonic clock last started again.
        self.chores_set = 0
        self.longest_poll = 0  # That any fetch has asked for.
        self.put_off: dict[Callable[[], object], None] = {}  # To be done before the next action.
        self._held: list[Timer] = []
        self._skipped_before = 0
        self._stood_still_at = 0  # On the monotonic clock.

    @property
    def monotonic(self) -> int:
        return self._stood_still_at if self.skipping else self.now - self.skipped

    @property
    def next_timer_at(self) -> int:
        """When a timer is next due, or a frame arrives."""
        return min(queue[0][0] if queue else NEVER for queue in (self.timers, self.frames))

    def schedule(self, when: int, owner: Owner, callback: Callback, *args: object) -> None:
        """Timers of one instant run in the order that they were set. `when` must not be past."""
        heappush(self.timers, (when, next(self.sequence), owner, callback, args))

    def release(self, owner: Owner) -> None:
        """Run what an owner missed while frozen, before anything newer."""
        for runs_as, callback, args in owner.parked:
            heappush(self.timers, (self.now, next(self._ahead_of_others), runs_as, callback, args))
        owner.parked.clear()

    def skip(self, held: list[Timer], running: list[Timer], until: int) -> None:
        """Stop the monotonic clock. `held` and `running` are all the timers between them."""
        self._stood_still_at = self.monotonic
        self.skipping, self._held, self._skipped_before = True, held, self.skipped
        self.timers[:] = running
        self.timers.append((until, next(self._ahead_of_others), NOBODY, _resume, (self,)))
        heapify(self.timers)

    def count_skipped(self) -> None:
        if self.skipping:
            self.skipped = self.now - self._stood_still_at

    def resume(self) -> None:
        """Start the monotonic clock again, with each of its timers as far off as it was."""
        if not self.skipping:
            return
        self.count_skipped()
        self.skipping, self.resumed_at = False, self.now
        gap = self.skipped - self._skipped_before
        self.timers[:] = [timer for timer in self.timers if timer[3] is not _resume]
        for when, number, owner, callback, args in self._held:
            self.timers.append((when + gap, number, owner, callback, args))
        self._held = []
        heapify(self.timers)

    def sweep(self, cancelled: Callable[[Callback, Arguments], bool]) -> None:
        """Forget the timers that would do nothing: those of dead owners, and cancelled ones."""
        self.timers[:] = [
            (when, number, owner, callback, args)
            for when, number, owner, callback, args in self.timers
            if owner.alive and not cancelled(callback, args)
        ]
        heapify(self.timers)

    def take_next(self) -> tuple[Callback, Arguments]:
        """Remove the earliest timer without running it."""
        _, _, _, callback, args = heappop(self.timers)
        return callback, args

    def run_until(
        self, until: int, max_steps: int, ready: deque[Step], run: Callable[[Step], None]
    ) -> None:
        """Run everything before `until`, or stop at the first new instant after `max_steps`.

        Either way, nothing has yet run at `now`. `ready` is the caller's queue of steps that
        wait for no timer: each is given to `run` before the next timer is looked at.
        """
        while True:
            began = self.now
            steps = min(max_steps or NEVER, MAX_STEPS_IN_AN_INSTANT)
            # Once its steps are used up, it only finishes the present instant.
            if self._run_before(until if max_steps else began + 1, steps, ready, run):
                self.now = min(self.next_timer_at, until)
                return
            if steps == MAX_STEPS_IN_AN_INSTANT and self.now == began:
                at = self.now / SECOND
                raise RuntimeError(f"time stands still at {at} s: actors keep waking each other")
            max_steps -= steps

    def _run_before(
        self, until: int, steps: int, ready: deque[Step], run: Callable[[Step], None]
    ) -> bool:
        """False if the steps did not suffice. Every test in this loop costs 1% of an idle run."""
        # Untyped, or compiled code would take two entries apart and remake them to compare them.
        timers: list[Any] = self.timers
        frames: list[Any] = self.frames
        when: int
        owner: Owner
        socket: Carrier
        for _ in repeat(None, steps):
            if ready:
                run(ready.popleft())
            elif frames and (not timers or frames[0] < timers[0]):
                when, number, socket, frame, size = heappop(frames)
                if when >= until:
                    heappush(frames, (when, number, socket, frame, size))
                    return True
                self.now = when
                socket.deliver(frame, size)
            elif timers:
                when, number, owner, callback, args = heappop(timers)
                if when >= until:
                    heappush(timers, (when, number, owner, callback, args))
                    return True
                if when > self.now:
                    self.now = when
                if owner.running:
                    callback(*args)
                elif owner.alive:
                    owner.parked.append((owner, callback, args))
            else:
                return True
        return False


def _resume(clock: VirtualClock) -> None:
    clock.resume()
