import pytest

import kafkasim

SCENARIO = {
    "cluster": {"metadata": "zookeeper", "config": {"min.insync.replicas": 2}},
    "topics": {"t": {"assignment": [[1, 2, 3]], "config": {"retention.ms": 900000}}},
    "producers": {"app": {"topics": ["t"], "rate": 2, "limit": 10}},
    "consumers": {"g": {"topics": ["t"], "config": {"auto.offset.reset": "earliest"}}},
}


@pytest.fixture
def simulation():
    with kafkasim.Simulation(SCENARIO) as running:
        running.advance(12)
        yield running


def events(simulation, kind):
    return [event for event in simulation.report()["events"] if event["type"] == kind]


def bystander(simulation):
    """A follower that is not the controller."""
    return 2 if simulation.report()["controller"]["active"] != "broker-2" else 3


def test_the_tree_has_kafkas_paths(service):
    service.http.put("/api/scenario", json=SCENARIO).raise_for_status()
    service.advance("12s")
    active = service.state()["controller"]["active"]

    def node(path):
        return service.get(f"/api/zookeeper/{path}")

    assert {"brokers", "config", "consumers", "controller", "controller_epoch"} <= {
        *node("")["children"]
    }
    assert node("brokers/ids")["children"] == ["1", "2", "3"]
    assert (node("brokers/ids")["ephemeral"], node("brokers/ids/2")["ephemeral"]) == (False, True)
    assert f"broker-{node('controller')['data']['brokerid']}" == active
    assert node("controller_epoch")["data"] == 1
    assert node("brokers/topics/t")["data"]["partitions"] == {"0": [1, 2, 3]}
    state = node("brokers/topics/t/partitions/0/state")["data"]
    assert (state["leader"], state["isr"], state["controller_epoch"]) == (1, [1, 2, 3], 1)
    assert node("config/topics/t")["data"] == {"config": {"retention.ms": "900000"}}
    assert node("consumers/g/offsets/t/0")["data"]["offset"] == 10
    assert len(node("consumers/g/ids")["children"]) == 1
    missing = service.http.get("/api/zookeeper/brokers/ids/9")
    assert (missing.status_code, missing.json()) == (
        404,
        {"detail": "ZooKeeper has no node /brokers/ids/9"},
    )


def test_there_is_no_tree_under_kraft(service):
    response = service.http.get("/api/zookeeper/brokers")
    assert response.status_code == 404
    assert "no ZooKeeper" in response.json()["detail"]


def test_a_broker_that_restarts_too_soon_waits_for_its_old_node_to_go(simulation):
    broker = bystander(simulation)
    simulation.apply("crash", f"broker-{broker}", duration=1)
    simulation.advance(40)
    (refused,) = events(simulation, "registration_refused")
    (gone,), (back,) = events(simulation, "broker_fenced"), events(simulation, "broker_unfenced")
    assert refused["at"] == pytest.approx(13, abs=0.1)
    # The last ping was up to 6 s before the crash, and sessions end on a 2 s tick.
    assert 12 + 12 <= gone["at"] <= 12 + 20
    assert 0 < back["at"] - gone["at"] <= 1.1
    assert simulation.report()["partitions"]["t/0"]["isr"] == [1, 2, 3]


def test_a_graceful_stop_removes_the_node_at_once_and_a_new_epoch_tells_the_leader(simulation):
    broker = bystander(simulation)
    simulation.apply("stop", f"broker-{broker}")
    simulation.advance(0.1)
    report = simulation.report()
    assert report["brokers"][str(broker)]["fenced"]
    partition = report["partitions"]["t/0"]
    assert (partition["leader"], partition["leader_epoch"], len(partition["isr"])) == (1, 1, 2)


def test_a_new_controller_carries_on_from_the_tree(simulation):
    before = simulation.report()
    simulation.apply("stop", "controller")
    simulation.advance(30)
    simulation.apply("produce", topic="t", value="later")
    simulation.advance(10)
    report = simulation.report()
    assert report["controller"]["epoch"] == 2
    assert report["controller"]["active"] not in (None, before["controller"]["active"])
    group = report["groups"]["g"]
    assert (group["generation"], group["processed"], group["committed"]) == (1, 11, {"t/0": 11})


def test_a_frozen_controller_wakes_to_find_itself_replaced(simulation):
    old = simulation.report()["controller"]["active"]
    simulation.apply("freeze", "controller", duration=30)
    simulation.advance(70)
    report = simulation.report()
    assert report["controller"]["epoch"] == 2 and report["controller"]["active"] != old
    assert report["partitions"]["t/0"]["isr"] == [1, 2, 3]
    assert report["violations"] == []


def test_only_live_brokers_count_towards_a_replication_factor(simulation):
    simulation.apply("stop", f"broker-{bystander(simulation)}")
    simulation.advance(1)
    with pytest.raises(kafkasim.InputError, match="3 replicas cannot fit on 2 brokers"):
        simulation.apply("create_topic", topic="wide", replication_factor=3)


@pytest.mark.parametrize("action", ["crash", "power_loss", "stop"])
def test_sessions_outlive_a_restart_of_zookeeper(simulation, action):
    before = simulation.report()["controller"]
    simulation.apply(action, "zookeeper", duration=60)
    simulation.apply("produce", topic="t", value="meanwhile")
    simulation.advance(59)
    assert simulation.report()["records"]["acked"] == 11
    simulation.advance(60)
    report = simulation.report()
    assert (report["controller"], report["zookeeper"]["sessions"]) == (before, 3)
    assert report["groups"]["g"]["committed"] == {"t/0": 11}


def test_without_zookeeper_a_dead_leader_is_not_replaced(simulation):
    simulation.apply("crash", "zookeeper", duration=60)
    simulation.apply("crash", "broker-1")
    simulation.advance(75)
    assert simulation.report()["partitions"]["t/0"]["leader"] == 1
    simulation.advance(8)  # The dead broker's session gets 18 s more, too.
    assert simulation.report()["partitions"]["t/0"]["leader"] == 2


@pytest.mark.parametrize("action", ["freeze", "isolate"])
def test_the_cluster_recovers_after_every_session_has_expired(simulation, action):
    simulation.apply(action, "zookeeper", duration=40)
    simulation.advance(120)
    report = simulation.report()
    assert events(simulation, "session_expired")
    assert report["partitions"]["t/0"]["isr"] == [1, 2, 3]
    assert (report["records"]["lost"], report["violations"]) == (0, [])
