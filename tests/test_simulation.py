import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kafkasim
from kafkasim import InputError, Simulation, SimulationError
from kafkasim_actors.storage.log import Log

QUIET = {"name": "quiet", "tick": "250ms", "duration": "5s", "cluster": {"brokers": 1}}
BUSY = {
    "name": "busy",
    "duration": "30s",
    "topics": {"t": {"partitions": 3, "replication_factor": 3}},
    "producers": {"app": {"topics": ["t"], "rate": 5, "keys": 9, "arrival": "poisson"}},
    "consumers": {"worker": {"topics": ["t"], "instances": 2, "interval": "5ms"}},
    "timeline": [
        {"at": "4s", "action": "slow_network", "target": "app", "loss": 0.1},
        {"at": "6s", "action": "crash", "target": ["leader:t/0", "worker-1"], "duration": "12s"},
        {"at": "8s", "action": "freeze", "target": "controller", "duration": "2s"},
    ],
}


def untimed(report):
    return report | {"wall_seconds": 0}


def test_the_manuals_example_prints_what_it_shows(capsys):
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    code, output = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == output


def test_one_seed_gives_one_run_in_any_process_and_another_seed_another():
    script = "import json, sys, kafkasim; print(kafkasim.run(json.load(sys.stdin))['digest'])"
    digests = {kafkasim.run(BUSY)["digest"]}
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", script]
        digests.add(
            subprocess.check_output(
                command, input=json.dumps(BUSY), text=True, env=environment
            ).strip()
        )
    assert len(digests) == 1
    assert kafkasim.run(BUSY, seed=99)["digest"] not in digests


def test_slicing_watching_and_a_neighbour_do_not_change_a_run():
    with Simulation(BUSY) as watched, Simulation(BUSY, seed=5) as neighbour:
        while watched.time < 29:
            watched.advance("137ms")
            watched.report()
            neighbour.advance("50ms")
        assert untimed(watched.run()) == untimed(kafkasim.run(BUSY))


def test_a_recording_of_live_actions_replays_exactly():
    with Simulation(BUSY) as live:
        live.apply("add_broker", id=4)
        live.advance("6s")  # The same instant as a step of the timeline.
        fault = live.apply("isolate", "follower:t/1", from_="controller", one_way=True)
        live.apply("add_consumer", name="late", topics="t", group="worker", start="9s")
        live.advance("1234567891ns")
        live.apply("reassign", partition="t/2", replicas=[4, 1])
        live.apply("fail_requests", "brokers", error="disconnect", probability=0.05, duration="5s")
        live.apply("update_client", "app", rate=7.5)
        live.apply("produce", topic="t", key="on", value="2024")
        live.advance("10s")
        live.apply("heal", fault=fault["id"])
        live.apply("set_config", "app", config={"acks": 1})
        live.advance("20s")  # Past the scenario's end.
        report, recording = live.report(), json.loads(json.dumps(live.recording()))
    replay = kafkasim.run(recording)
    for part in ("time", "digest", "records", "partitions", "groups", "faults"):
        assert replay[part] == report[part]


def test_it_runs_inside_another_event_loop_and_leaves_that_working():
    async def run():
        digest = kafkasim.run(QUIET)["digest"]
        await asyncio.sleep(0)
        return digest

    assert asyncio.run(run()) == kafkasim.run(QUIET)["digest"]


def test_time_moves_by_seconds_durations_and_ticks():
    with Simulation(QUIET) as simulation:
        for step in (1.5, "500ms", "3 ticks"):
            simulation.advance(step)
        assert simulation.time == 2.75
        for bad in (-1, "soon"):
            with pytest.raises(InputError):
                simulation.advance(bad)
        assert simulation.time == 2.75


def test_run_until_stops_at_the_first_look_that_holds_or_at_its_timeout():
    with Simulation(QUIET) as simulation:
        assert simulation.run_until(lambda report: report["time"] > 1, every="300ms")["time"] == 1.2
        with pytest.raises(TimeoutError, match=r"at 3\.2 s"):
            simulation.run_until(lambda report: False, timeout=2, every="300ms")
        with pytest.raises(InputError, match="every"):
            simulation.run_until(lambda report: False, every=0)


def test_overrides_apply_and_a_failed_expectation_is_reported_not_raised():
    scenario = QUIET | {"expect": {"brokers.2.up": True, "records.sent": 1}}
    report = kafkasim.run(scenario, overrides=["cluster.brokers=2"])
    assert [outcome["passed"] for outcome in report["expectations"]] == [True, False]


def test_a_topic_that_the_controller_refuses_is_bad_input():
    with pytest.raises(InputError, match=r"INVALID_REPLICATION_FACTOR.*3 replicas cannot fit on 2"):
        Simulation("too-many-replicas")


def test_a_closed_simulation_says_so():
    with Simulation(QUIET) as simulation:
        pass
    with pytest.raises(ValueError, match="closed"):
        simulation.advance(1)


def test_an_actors_exception_stops_the_run_and_names_the_seed(monkeypatch):
    def append(self, batch, now):
        raise KeyError("planted")

    monkeypatch.setattr(Log, "append", append)
    with pytest.raises(SimulationError, match=r"in busy with seed 42, at 0\.\d+ s: KeyError"):
        kafkasim.run(BUSY, seed=42)
