from types import SimpleNamespace

import pytest

import kafkasim
from kafkasim.metrics import render

ZOOKEEPER = "cluster.metadata=zookeeper"
MODES = [ZOOKEEPER, "cluster.controllers=3"]


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["slow-consumer", "idle-consumers", "redelivery"])
def test_the_textbook_cases_hold_in_every_mode(name, mode, seed):
    report = kafkasim.run(name, seed=seed, overrides=[mode])
    assert [e["message"] for e in report["expectations"] if not e["passed"]] == []
    assert report["expectations"] and not report["violations"]


@pytest.mark.parametrize("mode", MODES)
def test_too_many_replicas_is_refused_in_every_mode(mode):
    with pytest.raises(kafkasim.InputError, match="3 replicas cannot fit on 2 brokers"):
        kafkasim.run("too-many-replicas", overrides=[mode])


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([ZOOKEEPER, "cluster.controllers=3"], "controllers: does not fit metadata: zookeeper"),
        (["cluster.controllers=4"], "must be 1, 3 or 5"),
        (
            [ZOOKEEPER, "cluster.config.broker.session.timeout.ms=5000"],
            "only with metadata: kraft, not zookeeper; use zookeeper.session.timeout.ms",
        ),
        (["cluster.config.zookeeper.session.timeout.ms=5000"], "only with metadata: zookeeper"),
        (
            ["timeline.0.target=zookeeper"],
            "there is no zookeeper, because cluster.metadata is kraft",
        ),
        (
            [ZOOKEEPER, "timeline.0.target=controller-1"],
            "under ZooKeeper a broker is the controller",
        ),
    ],
)
def test_what_does_not_fit_the_mode_is_refused(overrides, message):
    with pytest.raises(kafkasim.InputError, match=message):
        kafkasim.run("leader-crash", overrides=overrides)


@pytest.mark.parametrize("mode", MODES)
def test_the_metrics_say_who_is_in_charge(mode):
    with kafkasim.Simulation({"cluster": {}}, overrides=[mode]) as simulation:
        simulation.apply("stop", "controller")
        simulation.advance(10)
        controller = simulation.report()["controller"]
        clock = SimpleNamespace(speed=1, actual_speed=1, paused=False)
        lines = b"".join(render(simulation._engine, clock)).decode().splitlines()
    assert controller["epoch"] > 1
    assert f"kafkasim_controller_epoch {controller['epoch']}.0" in lines
    for name in (
        "kafkasim_controller_active",
        "kafka_controller_kafkacontroller_activecontrollercount",
    ):
        active = [line for line in lines if line.startswith(name) and line.endswith(" 1.0")]
        assert active == [f'{name}{{node="{controller["active"]}"}} 1.0']
