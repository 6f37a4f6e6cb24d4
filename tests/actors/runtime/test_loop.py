import gc

import anyio
import pytest

from kafkasim_actors.kernel import clock
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm


def test_timers_run_by_time_and_then_in_the_order_they_were_set(lab):
    process = lab.start("a")
    for number in range(20):
        process.call_later(2 * MS, lab.note, number)
    process.call_later(MS, lab.note, "early")
    lab.run_to(2)
    assert lab.seen == [(1, "early")]  # Nothing has yet run at the instant where it stops.
    lab.run_to(3)
    assert lab.seen[1:] == [(2, number) for number in range(20)]


def test_anyio_sleeps_and_timeouts_run_on_virtual_time(lab):
    async def run():
        await anyio.sleep(86_400)
        lab.note("slept")
        with anyio.move_on_after(0.3):
            await anyio.sleep_forever()
        lab.note("moved on")
        with pytest.raises(TimeoutError), anyio.fail_after(0.1):
            await anyio.sleep(1)
        lab.note("failed")

    lab.start("a", run)
    lab.run_to(10**9)
    assert [(round(ms - 86_400_000, 3), what) for ms, what in lab.seen] == [
        (0, "slept"),
        (300, "moved on"),
        (400, "failed"),
    ]


def test_cancelled_timeouts_do_not_pile_up(lab):
    async def run():
        for _ in range(2000):
            with anyio.move_on_after(3600):
                await anyio.sleep(0.001)
        lab.note("done")

    lab.start("a", run)
    lab.run_to(2001)
    assert lab.seen == [(2000, "done")]
    assert len(lab.loop.clock.timers) < 300


def test_a_crash_kills_shielded_work_and_timers(lab):
    async def stubborn():
        with anyio.CancelScope(shield=True):
            try:
                await anyio.sleep(1)
            finally:
                await anyio.sleep(1)
                lab.note("outlived the crash")

    async def run():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(stubborn)
            tasks.start_soon(stubborn)

    process = lab.start("a", run)
    process.call_later(600 * MS, lab.note, "timer")
    lab.run_to(500)
    assert len(lab.loop.tasks_of(process)) == 3
    process.exit("crashed")
    lab.run_to(5000)
    assert (lab.seen, lab.loop.tasks_of(process)) == ([], [])


def test_a_thawed_process_does_what_it_missed_in_order_and_others_never_waited(lab):
    async def run():
        await anyio.sleep(0.02)
        lab.note("task")
        await anyio.sleep_forever()

    frozen, other = lab.start("a", run), lab.start("b")
    for ms, what in ((100, "due at the thaw"), (15, "second"), (10, "first")):
        frozen.call_later(ms * MS, lab.note, what)
    other.call_later(50 * MS, lab.note, "other")
    lab.run_to(5)
    frozen.freeze()
    lab.run_to(100)
    frozen.thaw()
    lab.run_to(101)
    missed = ["first", "second", "task", "due at the thaw"]
    assert lab.seen == [(50, "other"), *((100, what) for what in missed)]


def test_a_process_that_dies_frozen_never_does_what_it_missed(lab):
    async def run():
        await anyio.sleep(0.01)
        lab.note("task")

    process = lab.start("a", run)
    process.call_later(10 * MS, lab.note, "timer")
    lab.run_to(5)
    process.freeze()
    lab.run_to(50)
    process.exit("crashed")
    lab.run_to(100)
    assert (lab.seen, lab.loop.tasks_of(process)) == ([], [])


def test_an_actors_exception_stops_the_loop(lab):
    async def run():
        await anyio.sleep(1)
        raise KeyError("a bug")

    lab.start("a", run)
    with pytest.raises(KeyError, match="a bug"):
        lab.run_to(5000)
    assert lab.loop.now == 1000 * MS


def test_an_instant_that_never_ends_is_an_error(lab, monkeypatch):
    monkeypatch.setattr(clock, "MAX_STEPS_IN_AN_INSTANT", 100)
    process = lab.start("a")

    def again():
        process.call_later(0, again)

    process.call_later(500 * MS, again)
    with pytest.raises(RuntimeError, match=r"time stands still at 0\.5 s"):
        lab.run_to(1000)


def test_an_alarm_rings_once_at_its_latest_setting(lab):
    process = lab.start("a")
    for name, settings in (("later", (10, 30)), ("sooner", (40, 20)), ("cleared", (5,))):
        alarm = Alarm(process, lambda name=name: lab.note(name))
        for ms in settings:
            alarm.set(ms * MS)
    alarm.clear()
    lab.run_to(100)
    assert lab.seen == [(20, "sooner"), (30, "later")]


def test_an_alarm_that_goes_back_and_forth_leaves_no_pile_of_timers(lab):
    alarm = Alarm(lab.start("a"), lambda: lab.note("rang"))
    for ms in range(100):
        alarm.set((ms + 500) * MS)
        alarm.set(ms * MS)
        lab.run_to(ms + 1)
    assert len(lab.loop.clock.timers) == 2  # The other is the process's sleep.
    alarm.set(700 * MS)
    lab.run_to(1000)
    assert lab.seen == [(ms, "rang") for ms in (*range(100), 700)]


def test_a_process_that_exits_before_its_children_start_leaves_no_warning(lab, recwarn):
    async def run():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(anyio.sleep_forever)
            process.exit("closed")

    process = lab.start("a", run)
    lab.run_to(1)
    gc.collect()
    assert (lab.loop.tasks_of(process), [str(warning.message) for warning in recwarn]) == ([], [])
