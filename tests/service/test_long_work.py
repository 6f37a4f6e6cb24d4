"""Large answers and new scenarios, which must not keep other requests waiting."""

import asyncio
import gc
import json
import threading
import weakref
from types import SimpleNamespace

import pytest
from starlette.requests import ClientDisconnect

import kafkasim
from kafkasim.engine import Engine
from kafkasim.service import answers
from kafkasim.service import long_work as turns
from kafkasim.service.pacer import Interrupted
from kafkasim.service.service import Service
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND
from tests.conftest import SMALL
from tests.serving import PATIENCE


@pytest.fixture
def within_service():
    """Runs a coroutine function with a started Service, which cannot keep up with its speed."""

    async def main(check):
        service = Service(Engine(load_scenario(SMALL)), speed=1000)
        service.start()
        try:
            await asyncio.wait_for(check(service), PATIENCE)
        finally:
            service.stop()
            service.engine.close()
        assert service.failure is None

    yield lambda check: asyncio.run(main(check))
    gc.unfreeze()


def caller(gone=False):
    async def is_disconnected():
        return gone

    return SimpleNamespace(is_disconnected=is_disconnected)


def test_a_state_written_in_pieces_is_the_report(service):
    large = SMALL | {"topics": {"orders": {"partitions": 451, "replication_factor": 3}}}
    service.http.put("/api/scenario", json=large | {"name": '"partitions":{'}).raise_for_status()
    answer = service.http.get("/api/state")
    assert int(answer.headers["content-length"]) > answers.BYTES_IN_A_WRITE
    with kafkasim.Simulation(large | {"name": '"partitions":{'}) as simulation:
        expected = simulation.report()
    varying = {"wall_seconds": None, "events": None}
    assert json.dumps(answer.json() | varying) == json.dumps(expected | varying)


def test_during_a_snapshot_others_get_turns_and_time_stands_still(within_service, monkeypatch):
    monkeypatch.setattr(turns, "TURN", 0)

    async def check(service):
        seen, turns_had = [], 0

        def write(engine):
            for _ in range(5):
                seen.append((engine.now, turns_had))
                yield b"x"

        readers = asyncio.gather(*(answers.snapshot(service, caller(), write, "") for _ in "ab"))
        while not readers.done():
            turns_had += 1
            await asyncio.sleep(0)
        times, counts = zip(*seen, strict=True)
        assert [answer.body for answer in readers.result()] == [b"xxxxx"] * 2
        assert len(set(counts)) == 10
        assert times == (times[0],) * 5 + (times[5],) * 5
        assert times[5] > times[0]  # Readers in a row do not starve the clock.

    within_service(check)


def test_nothing_is_written_for_a_reader_that_has_gone(within_service):
    async def check(service):
        with pytest.raises(ClientDisconnect):
            await answers.snapshot(service, caller(gone=True), pytest.fail, "")
        await service.pacer.advance(SECOND)

    within_service(check)


def test_a_run_goes_on_while_the_next_boots_and_is_then_freed(within_service):
    async def check(service):
        booting, may_end, old = threading.Event(), threading.Event(), weakref.ref(service.engine)

        def boot(scenario):
            booting.set()
            engine = Engine(scenario)
            assert may_end.wait(PATIENCE)
            return engine

        service.boot = boot
        replacing = asyncio.create_task(service.replace(load_scenario("leader-crash")))
        await asyncio.to_thread(booting.wait, PATIENCE)
        await service.pacer.advance(SECOND)
        service.pacer.change(paused=True)
        may_end.set()
        await replacing
        assert old() is None
        await service.pacer.advance(SECOND)
        alone = kafkasim.run(service.engine.scenario.to_data() | {"duration": 1, "timeline": []})
        assert service.engine.report()["digest"] == alone["digest"]

    within_service(check)


def test_a_scenario_that_boots_after_a_stop_is_not_started(within_service):
    async def check(service):
        replacing = asyncio.create_task(service.replace(load_scenario("leader-crash")))
        await asyncio.sleep(0)
        service.stop()
        with pytest.raises(Interrupted):
            await replacing
        assert service.engine.scenario.name == "small"

    within_service(check)
