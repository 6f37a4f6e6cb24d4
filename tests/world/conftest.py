import pytest

from kafkasim import Simulation


@pytest.fixture
def start():
    """Starts clusters, each of which must end the test without having broken a guarantee.

    By default: three brokers, and a topic t with one partition on [1, 2, 3].
    """
    started = []

    def start(
        brokers=3, config=None, on=((1, 2, 3),), topic=None, app=None, worker=None, **scenario
    ):
        spec = {"assignment": [list(replicas) for replicas in on], "config": topic or {}}
        scenario.setdefault("topics", {"t": spec})
        scenario["cluster"] = {"brokers": brokers, "config": config or {}}
        if app is not None:
            scenario["producers"] = {"app": {"topics": ["t"], "rate": 10} | app}
        if worker is not None:
            config = {"auto.offset.reset": "earliest"} | worker.get("config", {})
            spec = {"topics": ["t"], "group": "g"} | worker | {"config": config}
            scenario["consumers"] = {"worker": spec}
        started.append(Simulation(scenario, seed=1))
        return started[-1]

    yield start
    for simulation in started:
        with simulation:
            assert simulation.report()["violations"] == []
