"""An operator who does anything at any time, sensible or not."""

from random import Random

import pytest

import kafkasim

SELECTORS = ["controller", "brokers", "clients", "servers", "leader:a/0", "follower:b/0", "group:g"]
CONTROL_PLANES = [{}, {"controllers": 3}, {"metadata": "zookeeper"}]


def any_action(random, report):
    nodes = [f"broker-{n}" for n in report["brokers"]] + [
        *report["producers"],
        *report["consumers"],
    ]
    target = random.choice([random.choice(nodes), random.choice(nodes), random.choice(SELECTORS)])
    topic, broker, name = random.choice("abc"), random.randint(1, 5), random.choice("pqcd")
    faults = {
        **{
            kind: {} for kind in ("crash", "stop", "freeze", "power_loss", "wipe_disk", "fail_disk")
        },
        "isolate": random.choice([{}, {"from_": "servers"}, {"one_way": True}]),
        "slow_network": random.choice([{"latency": "300ms"}, {"loss": 0.3}]),
        "slow_disk": {"latency": "200ms"},
        "fail_requests": {"error": "disconnect", "probability": 0.3, "after_write": True},
    }
    if random.random() < 0.4:
        kind = random.choice(list(faults))
        return kind, {
            "target": target,
            "duration": random.choice([None, 0.01, 2, 12, 40]),
            **faults[kind],
        }
    settings = [{"acks": 1}, {"max.poll.records": 2}, {"min.insync.replicas": 2}]
    return random.choice(
        [
            ("heal", {}),
            ("heal", {"target": target}),
            ("heal", {"fault": random.randint(1, 9)}),
            ("create_topic", {"topic": topic, "replication_factor": random.randint(1, 3)}),
            ("delete_topic", {"topic": topic}),
            ("add_partitions", {"topic": topic, "partitions": random.randint(2, 5)}),
            ("set_config", {"topic": topic, "config": {"retention.ms": 1000}}),
            ("set_config", {"target": target, "config": random.choice(settings)}),
            ("add_broker", {"id": broker}),
            ("remove_broker", {"id": broker}),
            ("reassign", {"partition": f"{topic}/0", "replicas": random.sample(range(1, 5), 2)}),
            ("elect_leaders", {"type": random.choice(["preferred", "unclean"])}),
            ("add_producer", {"name": name, "topics": [topic], "rate": 2}),
            ("add_consumer", {"name": name, "topics": [topic], "group": "g", "interval": "300ms"}),
            ("update_client", {"target": target, "interval": "500ms"}),
            ("update_client", {"target": target, "commit_every": 2}),
            ("remove_client", {"target": target}),
            ("produce", {"topic": topic, "key": "k"}),
            ("reset_offsets", {"group": "g", "topic": topic, "to": random.choice(["earliest", 3])}),
        ]
    )


def operate(seed):
    random = Random(seed)
    config = {"log.dirs": "/a,/b", "log.retention.check.interval.ms": 5000}
    scenario = {
        "cluster": {"brokers": 3, "config": config, **CONTROL_PLANES[seed % 3]},
        "topics": {"a": {"partitions": 2, "replication_factor": 2}, "b": {"replication_factor": 3}},
        "producers": {"p": {"topics": ["a", "b"], "rate": 2}},
        "consumers": {"c": {"topics": ["a"], "group": "g"}},
    }
    with kafkasim.Simulation(scenario, seed=seed) as simulation:
        for _ in range(40):
            before = simulation.report() | {"wall_seconds": 0}
            action, fields = any_action(random, before)
            try:
                simulation.apply(action, **fields)
            except kafkasim.InputError:
                assert simulation.report() | {"wall_seconds": 0} == before
            simulation.advance(random.choice([0, 0, 0.001, 0.5, 3, 8]))
        simulation.apply("heal")
        simulation.advance(20)
        return simulation.report(), simulation.recording()


@pytest.mark.parametrize("seed", range(12))
def test_refusals_change_nothing_and_the_rest_replays(seed):
    report, recording = operate(seed)
    assert report["violations"] == []
    assert kafkasim.run(recording)["digest"] == report["digest"]
