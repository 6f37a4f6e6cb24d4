import pytest

import kafkasim
from kafkasim_actors.controller.kraft.raft_log import MIN_RECORDS_BETWEEN_SNAPSHOTS


def start(controllers=3, seed=1, commit_ms=5000):
    config = {"auto.offset.reset": "earliest", "auto.commit.interval.ms": commit_ms}
    scenario = {
        "cluster": {"controllers": controllers, "config": {"min.insync.replicas": 2}},
        "topics": {"t": {"assignment": [[1, 2, 3]]}},
        "producers": {"app": {"topics": ["t"], "rate": 2}},
        "consumers": {"g": {"topics": ["t"], "config": config}},
    }
    return kafkasim.Simulation(scenario, seed=seed)


def in_charge(simulation):
    controller = simulation.report()["controller"]
    return controller["active"], controller["epoch"]


def standbys(simulation):
    return [n for n, c in simulation.report()["controllers"].items() if c["role"] == "follower"]


def await_successor(simulation, epoch):
    """The seconds until a controller of a later epoch is in charge."""
    since = simulation.time
    simulation.run_until(
        lambda r: r["controller"]["active"] and r["controller"]["epoch"] > epoch, 30, "20ms"
    )
    return simulation.time - since


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("controllers", [3, 5])
def test_a_dead_leader_is_replaced_after_the_fetch_timeout(controllers, seed):
    with start(controllers, seed) as simulation:
        simulation.advance(10)
        old, epoch = in_charge(simulation)
        assert len(standbys(simulation)) == controllers - 1
        simulation.apply("crash", "controller")
        assert in_charge(simulation) == (None, epoch)
        assert 1.5 <= await_successor(simulation, epoch) <= 6.1  # Up to two split votes.
        assert in_charge(simulation)[0] != old
        simulation.advance(20)
        report = simulation.report()
    assert [broker["fenced"] for broker in report["brokers"].values()] == [False] * 3
    assert report["groups"]["g"]["generation"] == 1
    assert report["groups"]["g"]["lag"] <= 10
    assert report["violations"] == []


def test_a_leader_that_stops_hands_over_at_once():
    with start() as simulation:
        _, epoch = in_charge(simulation)
        simulation.apply("stop", "controller")
        assert await_successor(simulation, epoch) < 0.2


def test_pre_vote_keeps_a_returning_follower_from_disturbing_the_leader():
    with start() as simulation:
        before = in_charge(simulation)
        follower = standbys(simulation)[0]
        simulation.apply("isolate", follower, duration=30)
        simulation.advance(29)
        assert simulation.report()["controllers"][follower]["epoch"] == before[1]
        simulation.advance(31)
        assert in_charge(simulation) == before
        assert follower in standbys(simulation)


def test_a_leader_without_a_majority_resigns_and_its_last_writes_are_truncated():
    with start(commit_ms=200) as simulation:
        simulation.advance(10)
        old, epoch = in_charge(simulation)
        simulation.apply("isolate", old, from_="controllers", duration=15)
        simulation.advance(1.4)
        doomed = simulation.report()["controllers"][old]
        assert doomed["log_end_offset"] > doomed["high_watermark"]
        simulation.advance(50)
        report = simulation.report()
    (resigned,) = [e for e in report["events"] if e["type"] == "quorum_leader_resigned"]
    assert resigned["node"] == old and 12.5 <= resigned["at"] <= 13.3
    assert report["controller"]["epoch"] > epoch
    assert report["controllers"][old]["role"] == "follower"
    assert report["controllers"][old]["high_watermark"] > doomed["log_end_offset"] + 100
    assert report["violations"] == []


def test_nothing_is_acknowledged_before_a_majority_has_it_on_disk():
    with start() as simulation:
        first, second = standbys(simulation)
        simulation.apply("slow_disk", first, latency="1s")
        simulation.apply("create_topic", topic="quick")
        simulation.advance(0.1)
        assert "quick/0" in simulation.report()["partitions"]

        simulation.advance(1.9)
        simulation.apply("slow_disk", second, latency="1s")
        simulation.apply("create_topic", topic="slow")
        simulation.advance(0.9)
        assert "slow/0" not in simulation.report()["partitions"]
        simulation.advance(1.2)
        assert "slow/0" in simulation.report()["partitions"]


def test_offsets_survive_a_power_cut_on_every_controller():
    with start(commit_ms=100) as simulation:
        simulation.advance(20.2)
        simulation.apply("crash", "g")
        committed = simulation.report()["groups"]["g"]["committed"]
        simulation.apply("power_loss", "controllers", duration=5)
        simulation.advance(20)
        simulation.apply("heal")
        simulation.advance(60)
        report = simulation.report()
    assert committed == {"t/0": 41}
    assert (report["groups"]["g"]["redelivered"], report["groups"]["g"]["skipped"]) == (0, 0)
    assert report["groups"]["g"]["processed"] > 190
    assert report["violations"] == []


def test_snapshots_bound_the_log_and_bring_a_laggard_back():
    with start(commit_ms=20) as simulation:
        laggard = standbys(simulation)[0]
        simulation.apply("crash", laggard, duration=50)
        simulation.advance(55)
        world = simulation._engine.world
        for host in world.control_plane.controllers.values():
            log = host.actor.voter.log
            assert log.end_offset > 2 * MIN_RECORDS_BETWEEN_SNAPSHOTS
            assert log.end_offset - log.start_offset < MIN_RECORDS_BETWEEN_SNAPSHOTS + 50
            assert log.committed.metadata.partitions == world.committed.metadata.partitions
        assert simulation.report()["violations"] == []


def test_five_controllers_outlive_two_but_not_three():
    with start(5) as simulation:
        for _ in range(2):
            _, epoch = in_charge(simulation)
            simulation.apply("crash", "controller")
            await_successor(simulation, epoch)
        simulation.apply("crash", standbys(simulation)[0])
        simulation.advance(20)
        assert in_charge(simulation)[0] is None
        with pytest.raises(kafkasim.InputError, match="controller stands for no node now"):
            simulation.apply("crash", "controller")
