"""What happens in the milliseconds in which a leader steps down, and to leaders that cannot."""

import pytest

import kafkasim
from tests.world.reading import at, partition, records


def handover(seed, acks):
    scenario = {
        "duration": 2,
        "cluster": {"brokers": 2},
        "topics": {"t": {"assignment": [[1, 2]]}},
        "producers": {
            "app": {"topics": ["t"], "rate": 200, "limit": 300, "config": {"acks": acks}}
        },
        "timeline": [{"at": 1, "action": "stop", "target": "broker-1"}],
    }
    return kafkasim.run(scenario, seed=seed)


def test_with_acks_one_a_planned_handover_can_lose_and_reorder_a_few_records():
    lost, reordered = zip(
        *(records(handover(seed, 1), "lost", "reordered") for seed in range(1, 9)), strict=True
    )
    assert min(lost) == 0
    assert 2 <= max(lost) <= 5  # Of the 20 ms by which a leader can lag.
    assert max(reordered) > 0


@pytest.mark.parametrize("seed", range(1, 5))
def test_with_acks_all_it_does_no_harm(seed):
    harm = records(handover(seed, "all"), "acked", "lost", "duplicated", "reordered")
    assert harm == (300, 0, 0, 0)


def test_replicas_that_a_move_removed_keep_the_last_leader_from_returning(start):
    cluster = start(topic={"min.insync.replicas": 2})
    cluster.apply("reassign", partition="t/0", replicas=[1])
    assert partition(at(cluster, 3), "replicas", "elr") == ([1], [2, 3])
    cluster.apply("crash", "broker-1", duration=10)
    report = at(cluster, 290)
    assert partition(report, "leader") is None
    assert "a move had left broker-2 and broker-3" in report["findings"][0]["explanation"]
    cluster.apply("elect_leaders", type="unclean")
    assert partition(at(cluster, 291), "leader") == 1


@pytest.mark.parametrize(("seed", "leader"), [(1, 1), (2, None)])
def test_a_wiped_broker_that_is_unfenced_too_soon_leads_only_once_another_is(seed, leader):
    scenario = {
        "cluster": {"brokers": 2},
        "topics": {"t": {"assignment": [[1]]}},
        "timeline": [
            {"at": 1, "action": "wipe_disk", "target": "broker-1", "duration": 10},
            {"at": 280, "action": "stop", "target": "broker-2", "duration": 10},
        ],
        "duration": 291,
    }
    with kafkasim.Simulation(scenario, seed=seed) as cluster:
        assert partition(at(cluster, 279), "leader") == leader
        report = at(cluster, 291)
    assert (partition(report, "leader"), report["violations"]) == (1, [])
    told = any("new log directory" in finding["explanation"] for finding in report["findings"])
    assert told == (leader is None)


def test_a_broker_that_is_shutting_down_copies_nothing_once_out_of_the_isr(start):
    cluster = start(app={"start": "1.2s", "limit": 5})
    at(cluster, 1)
    cluster.apply("stop", "broker-1")
    logs = partition(at(cluster, 5), "logs")
    assert [logs[broker]["log_end_offset"] for broker in "123"] == [0, 5, 5]


def test_under_zookeeper_no_election_deposes_a_stopping_leader_that_has_no_successor():
    scenario = {
        "duration": 14,
        "cluster": {"brokers": 3, "metadata": "zookeeper"},
        "topics": {"t": {"assignment": [[1, 2]]}},
        "timeline": [
            {"at": 1, "action": "stop", "target": "broker-1"},
            {"at": 8, "action": "stop", "target": "broker-2"},
            {"at": 10, "action": "elect_leaders", "type": "preferred"},
        ],
    }
    assert partition(kafkasim.run(scenario), "leader") == 2
