import asyncio
from contextlib import closing

from structlog.testing import capture_logs

from kafkasim import logs
from kafkasim.engine import Engine
from kafkasim.observe.events import Note
from kafkasim.observe.journal import EVENTS_KEPT
from kafkasim.service import feed, pacer
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND


def quiet_engine():
    return closing(Engine(load_scenario({"cluster": {"brokers": 1}})))


def test_the_pacer_keeps_pace_and_drops_its_debt(monkeypatch):
    class RealTime:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(pacer, "time", real := RealTime())

    async def slice_at(clock, seconds):
        real.now = seconds
        clock.wake()
        await asyncio.sleep(0)

    async def check(engine):
        clock = pacer.Pacer(engine, 10, False, on_error=print)
        clock.start()
        await slice_at(clock, 0.125)
        assert (engine.now, clock.actual_speed) == (1.25 * SECOND, 10)
        await slice_at(clock, 1.5)  # The machine stalled, and only a quarter second is made up.
        assert (engine.now, clock.actual_speed) == (3.75 * SECOND, 2.5)
        await slice_at(clock, 1.625)
        assert engine.now == 5 * SECOND

    with quiet_engine() as engine:
        asyncio.run(check(engine))


def test_a_stream_keeps_alive_and_a_stalled_one_misses_events(monkeypatch):
    monkeypatch.setattr(feed, "KEEP_ALIVE_SECONDS", 0)

    async def check(engine):
        events = feed.Feed()
        events.follow(engine)
        pages = events.pages(after=10**6)  # From before a restart.
        assert (await anext(pages))[0]["id"] == 1
        assert await anext(pages) == []
        for _ in range(2 * EVENTS_KEPT):
            engine.world.emit(Note("noise"))
        assert (await anext(pages))[0]["id"] == events.last_id - EVENTS_KEPT + 1
        events.close()
        assert [page async for page in pages] == []

    with quiet_engine() as engine:
        asyncio.run(check(engine))


def test_a_flood_of_events_is_counted_and_hides_no_fault(monkeypatch):
    monkeypatch.setattr(logs.time, "monotonic", lambda: 1.0)
    listener = logs.EventLogger()
    with capture_logs() as lines:
        for _ in range(1000):
            listener({"type": "leader_elected", "message": "elected"})
        listener({"type": "fault_started", "message": "killed"})
        listener.flush()
    assert len(lines) == 102
    assert (lines[-2]["event"], lines[-1]["left_out"]) == ("killed", 900)
