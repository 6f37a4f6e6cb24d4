import pytest

import kafkasim
from kafkasim import InputError
from tests.world.reading import at, brokers, events, partition, pick, records, settled

WRITER = {"rate": 10, "record_size": "10kB"}  # 100 kB a second.
ONE_SMALL = [{"id": 1, "disk": "1MB"}, 2, 3]
SHORT = {"log.retention.check.interval.ms": 1000, "log.initial.task.delay.ms": 0}
TRIMMED = {"segment.bytes": 100_000, "retention.bytes": 200_000}


def disk(report, *fields):
    return pick(report["brokers"]["1"], *fields)


def test_a_disk_with_no_size_holds_its_logs(start):
    report = at(start(app={"limit": 5}), 2)
    assert (size := partition(report, "size_bytes")) > 500
    assert disk(report, "disk_bytes", "disk_size_bytes", "disk_full") == (size, None, False)


def test_a_leader_whose_disk_fills_exits_and_loses_nothing(start):
    cluster = start(ONE_SMALL, app=WRITER | {"limit": 120})
    assert disk(at(cluster, 9.5), "up", "disk_full") == (True, False)
    assert disk(at(cluster, 10), "up", "disk_full", "disk_bytes") == (False, True, 10**6)
    report = at(cluster, 25)
    assert partition(report, "leader", "isr") == (2, [2, 3])
    assert records(report, "acked", "lost", "duplicated") == (120, 0, 0)


def test_with_a_second_directory_only_the_full_one_fails(start):
    config = {"log.dirs": "/a,/b"}
    cluster = start([{"id": 1, "disk": "1MB"}], config, [(1,), (1,)], app=WRITER | {"partition": 1})
    report = at(cluster, 12)
    assert events(report, "log_dir_failed", "log_dir") == ["/b"]
    assert disk(report, "up", "disk_size_bytes") == (True, 2 * 10**6)
    assert [state["leader"] for state in report["partitions"].values()] == [1, None]


@pytest.mark.parametrize("way_out", ["set_config", "delete_topic"])
def test_a_broker_cannot_start_on_a_full_disk_so_no_deletion_reaches_it(start, way_out):
    cluster = start(ONE_SMALL, SHORT, app=WRITER | {"limit": 105})
    at(cluster, 21)
    change = {"config": {"retention.ms": 1}} if way_out == "set_config" else {}
    cluster.apply(way_out, topic="t", **change)
    cluster.apply("heal", "broker-1")
    report = at(cluster, 24)
    assert events(report, "disk_full", "starting") == [False, True]
    assert disk(report, "up", "disk_bytes") == (False, 10**6)


def test_a_larger_disk_brings_it_back(start):
    cluster = start(ONE_SMALL, app=WRITER | {"limit": 105})
    at(cluster, 21)
    with pytest.raises(InputError, match="1,000,000 bytes in use"):
        cluster.apply("resize_disk", "broker-1", size="900kB")
    cluster.apply("resize_disk", "broker-1", size="2MB")
    report = at(cluster, 24)
    assert settled(report)
    assert disk(report, "disk_bytes") == partition(report, "size_bytes")


@pytest.mark.parametrize(("delay_ms", "up"), [(60_000, False), (1000, True)])
def test_retention_makes_room_only_after_the_delete_delay(start, delay_ms, up):
    topic = TRIMMED | {"file.delete.delay.ms": delay_ms}
    cluster = start(ONE_SMALL, SHORT, [(1,)], topic, app=WRITER)
    assert disk(at(cluster, 12), "up") == up


def test_with_a_little_room_a_restart_removes_the_files_that_were_waiting_to_go(start):
    cluster = start(ONE_SMALL, SHORT, [(1,)], TRIMMED, app=WRITER | {"limit": 105})
    at(cluster, 21)
    cluster.apply("heal", "broker-1")
    assert not disk(at(cluster, 22), "up")
    cluster.apply("resize_disk", "broker-1", size=10**6 + 1)
    assert records(at(cluster, 25), "acked", "lost") == (105, 0)


@pytest.mark.slow
def test_a_deleted_topic_leaves_the_disk_a_minute_later(start):
    cluster = start([{"id": 1, "disk": "1MB"}], on=[(1,)], app={"limit": 5})
    at(cluster, 1)
    size = partition(cluster.report(), "size_bytes")
    cluster.apply("remove_client", "app")
    cluster.apply("delete_topic", topic="t")
    assert [disk(at(cluster, when), "disk_bytes") for when in (60, 62)] == [size, 0]


def test_other_files_fill_a_disk_that_has_no_size_even_under_an_idle_broker(start):
    cluster = start()
    cluster.apply("fill_disk", "broker-1", duration=20)
    assert brokers(at(cluster, 5), "up") == [2, 3]
    report = at(cluster, 23)
    assert settled(report)
    assert disk(report, "disk_size_bytes", "disk_full") == (None, False)


def test_what_other_files_leave_can_still_be_written(start):
    cluster = start([{"id": 1, "disk": "1GB"}], on=[(1,)], app=WRITER)
    cluster.apply("fill_disk", "broker-1", leave="205kB")
    report = at(cluster, 3)
    assert (records(report, "acked"), disk(report, "disk_bytes")) == (20, 10**9)


@pytest.mark.parametrize("fault", ["power_loss", "wipe_disk"])
def test_what_is_lost_takes_no_room(start, fault):
    cluster = start(ONE_SMALL, app={"limit": 5})
    at(cluster, 1)
    cluster.apply(fault, "broker-1")
    assert disk(at(cluster, 2), "disk_bytes") == 0


@pytest.mark.parametrize("size", [0, "-1GB", "ten"])
def test_a_disk_needs_a_size_above_zero(size):
    with pytest.raises(InputError, match=r"cluster\.brokers\.0\.disk: must be a size"):
        kafkasim.run({"cluster": {"brokers": [{"id": 1, "disk": size}]}})


@pytest.mark.slow
def test_a_followers_full_directory_holds_writes_for_the_lag_time(start):
    cluster = start(2, {"log.dirs": "/a,/b"}, [(2, 1)], app={"rate": 1})
    at(cluster, 5.5)
    cluster.apply("fill_disk", "broker-1", dir="/a")
    assert partition(at(cluster, 7), "isr") == [2]
    # Kafka 4.1.1 took 30,138 ms: the retry that follows the request's timeout ends the wait.
    assert 30_000 < at(cluster, 42)["producers"]["app"]["latency_ms"]["max"] < 31_000


def test_indexes_take_room_until_their_segments_go():
    topic = {"assignment": [[1]], "config": {"segment.bytes": 2_000_000}}
    scenario = {
        "cluster": {"brokers": 1, "disk": "100MB"},
        "topics": {"t": topic},
        "producers": {"app": {"topics": ["t"], "rate": 10, "limit": 30, "record_size": "250kB"}},
    }
    with kafkasim.Simulation(scenario) as cluster:
        report = at(cluster, 5)
        beside = report["brokers"]["1"]["disk_bytes"] - partition(report, "size_bytes")
        assert 4 * 3 * 4096 <= beside < 4 * 4 * 4096  # Four have rolled.
        cluster.apply("delete_topic", topic="t")
        cluster.apply("stop", "app")
        assert at(cluster, 70)["brokers"]["1"]["disk_bytes"] == 0
