"""Whom a Java client asks for metadata or a coordinator, and when it bootstraps again."""

import pytest

import kafkasim
from tests.world.reading import at, group, records

QUICK = {"broker.session.timeout.ms": 4000, "broker.heartbeat.interval.ms": 500}


def frozen_leader(seed, profile):
    timeout = "request.timeout.ms" if profile == "java" else "socket.timeout.ms"
    config = {"acks": 1, timeout: 3000}
    app = {"topics": ["t"], "rate": 5, "profile": profile, "config": config}
    scenario = {
        "duration": 20,
        "cluster": {"brokers": 3, "config": QUICK},
        "topics": {"t": {"assignment": [[2, 3, 1]]}},
        "producers": {"app": app},
        "timeline": [
            {"at": 5.7, "action": "crash", "target": "broker-3"},
            {"at": 6.3, "action": "freeze", "target": "broker-2"},
        ],
    }
    return records(kafkasim.run(scenario, seed=seed), "pending") > 50


@pytest.mark.parametrize(("profile", "stuck"), [("java", {True, False}), ("librdkafka", {False})])
def test_a_java_producer_that_tries_a_dead_broker_first_then_waits_for_its_frozen_leader(
    profile, stuck
):
    assert {frozen_leader(seed, profile) for seed in range(1, 7)} == stuck


def test_a_consumer_that_slept_through_its_session_asks_a_frozen_leader_for_its_coordinator(start):
    worker = {"config": {"session.timeout.ms": 6000, "heartbeat.interval.ms": 1000}}
    cluster = start(config=QUICK, worker=worker)
    at(cluster, 6)
    cluster.apply("freeze", "worker", duration=9)
    cluster.apply("freeze", "broker-1")
    assert group(at(cluster, 34), "members") == 0  # Until its fetch times out.
    assert group(at(cluster, 45), "members") == 1


@pytest.mark.parametrize(("strategy", "sent"), [("rebootstrap", 15), ("none", 30)])
def test_a_producer_whose_connections_hang_bootstraps_again_after_the_trigger(
    start, strategy, sent
):
    config = {
        "request.timeout.ms": 3000,
        "metadata.recovery.strategy": strategy,
        "metadata.recovery.rebootstrap.trigger.ms": 4500,
    }
    cluster = start(app={"rate": 1, "config": config})
    at(cluster, 5.5)
    cluster.apply("isolate", "app")
    assert records(at(cluster, 29.5), "sent", "acked") == (sent, 6)


@pytest.mark.parametrize(("strategy", "generations"), [("rebootstrap", {1, 2}), ("none", {1})])
def test_a_leader_that_has_bootstrapped_again_can_rebalance_for_it(strategy, generations):
    reader = {"topics": ["t"], "group": "g", "config": {"metadata.recovery.strategy": strategy}}
    scenario = {
        "duration": 20,
        "cluster": {"brokers": 1},
        "topics": {"t": {}},
        "consumers": {"reader": reader},
        "timeline": [{"at": 5, "action": "stop", "target": "broker-1", "duration": 5}],
    }
    reports = (kafkasim.run(scenario, seed=seed) for seed in range(1, 9))
    assert {group(report, "generation") for report in reports} == generations
