"""Skipping quiet time: the calendar moves on, while the monotonic clock and its timers stand still.

A timer is on the calendar unless it says otherwise, so one that nobody thought of only ends a skip.
"""

from kafkasim_actors.kernel.clock import Callback, Timer, VirtualClock
from kafkasim_actors.kernel.time import NEVER
from kafkasim_actors.kernel.timers import Alarm, on_monotonic_clock, run_chore


def start_skipping(clock: VirtualClock, at_least: int) -> bool:
    """Skip to the next timer that is not a chore, unless that is nearer than `at_least`."""
    if clock.frames:
        return False
    held: list[Timer] = []
    running: list[Timer] = []
    until = NEVER
    for timer in clock.timers:
        when, _, _, callback, _ = timer
        if callback is run_chore:
            running.append(timer)
        elif callback is on_monotonic_clock or _monotonic_alarm(callback):
            held.append(timer)
        elif when < clock.now + at_least:
            return False
        else:
            running.append(timer)
            until = min(until, when)
    clock.skip(held, running, until)
    return True


def longest_timeout(clock: VirtualClock) -> int:
    """How long until every deadline that is now set on the monotonic clock has passed."""
    alarms = (_monotonic_alarm(callback) for _, _, _, callback, _ in clock.timers)
    deadlines = [alarm.when for alarm in alarms if alarm and alarm.when < NEVER]
    return max(deadlines, default=clock.monotonic) - clock.monotonic


def _monotonic_alarm(callback: Callback) -> Alarm | None:
    alarm = getattr(callback, "__self__", None)
    return alarm if isinstance(alarm, Alarm) and alarm.monotonic else None
