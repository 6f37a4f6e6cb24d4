import json

import pytest

import kafkasim
from kafkasim.spec import recording

SCENARIO = {
    "cluster": {"brokers": 3},
    "topics": {"t": {"assignment": [[1, 2]]}},
    "producers": {"app": {"topics": ["t"], "rate": 5}},
    "consumers": {"slow": {"topics": ["t"], "interval": "2s"}},
}


def replays(simulation):
    return kafkasim.run(simulation.recording())["digest"] == simulation.report()["digest"]


def test_faults_on_nodes_that_are_being_removed_replay():
    with kafkasim.Simulation(SCENARIO) as simulation:
        simulation.advance(10)
        simulation.apply("remove_broker", id=2)
        simulation.apply("remove_client", "slow")
        simulation.apply("crash", ["broker-2", "slow"], duration=3)
        simulation.advance(30)
        simulation.apply("add_consumer", name="slow", topics=["t"])
        simulation.apply("add_broker", id=2)
        simulation.advance(10)
        assert replays(simulation)


def test_a_recording_that_names_a_real_client_opens():
    with kafkasim.Simulation(SCENARIO) as simulation:
        simulation.apply("freeze", "client:shop", duration=1)
        simulation.apply("isolate", "broker-1", from_="shop")
        simulation.apply("fail_requests", "broker-2", client="shop", error="disconnect")
        simulation.advance(2)
        _, cut, failing = simulation.recording()["timeline"]
        assert (cut["from"], failing["client"]) == (["client:shop"], "client:shop")
        assert replays(simulation)


@pytest.mark.parametrize("name", ["broker-9", "admin", "a b", ""])
def test_a_real_client_cannot_take_just_any_name(name):
    with kafkasim.Simulation(SCENARIO) as simulation, pytest.raises(kafkasim.InputError):
        simulation.apply("crash", f"client:{name}")


def test_a_full_recording_stops_growing_and_replays_to_where_it_ends(monkeypatch):
    monkeypatch.setattr(recording, "MAX_INPUT_BYTES", 2000)
    digests = {}
    with kafkasim.Simulation(SCENARIO) as simulation:
        for _ in range(40):
            simulation.advance("100ms")
            digests[simulation.time] = simulation.report()["digest"]
            simulation.apply("freeze", "broker-2", duration="50ms")
        saved, events = simulation.recording(), simulation.report()["events"]
    replay = kafkasim.run(saved)
    assert len(json.dumps(saved, separators=(",", ":"))) <= 2000
    assert 0.5 < replay["time"] < 4
    assert replay["digest"] == digests[replay["time"]]
    assert replay["events"][-1]["message"] == recording.FULL
    assert [e["at"] for e in events if e["message"] == recording.FULL] == [replay["time"]]
