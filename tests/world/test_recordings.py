import pytest

import kafkasim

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
