"""Growth is counted in references and calls, never in seconds."""

import cProfile
import gc
import tracemalloc
from collections import deque
from statistics import median
from types import FunctionType, ModuleType

import pytest

import kafkasim
from benchmarks import growth
from kafkasim.engine import Engine
from kafkasim.observe import causes, evidence, journal
from kafkasim.spec import limits
from kafkasim.spec.loader import load_scenario
from kafkasim.world import faults
from kafkasim_actors.controller.kraft import raft_log
from kafkasim_actors.kernel.bus import Bus
from kafkasim_actors.kernel.link import Impairment
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.runtime.channel import SOCKET_BUFFERS
from kafkasim_protocol.codec import decode_body
from kafkasim_protocol.messages.metadata import MetadataRequest
from tests.world.reading import at, records

SMALL_LOGS = {"segment.bytes": 2000, "retention.bytes": 2000}
QUICK_RETENTION = {"log.retention.check.interval.ms": 1000, "log.initial.task.delay.ms": 0}


@pytest.fixture(autouse=True)
def _caps_that_are_soon_reached(monkeypatch):
    monkeypatch.setattr(journal, "EVENTS_KEPT", 10)
    monkeypatch.setattr(faults, "ENDED_FAULTS_KEPT", 5)
    monkeypatch.setattr(causes, "_KEPT", 5)
    monkeypatch.setattr(evidence, "_EVENTS_KEPT", 3)
    monkeypatch.setattr(raft_log, "MIN_RECORDS_BETWEEN_SNAPSHOTS", 20)


def held(simulation):
    """How many references it holds, all told."""
    seen, queue, references = set(), deque([simulation]), 0
    while queue:
        for item in gc.get_referents(queue.popleft()):
            references += 1
            if isinstance(item, FunctionType):  # Not into its module's globals.
                item = item.__closure__
            if id(item) not in seen and not isinstance(item, type | ModuleType):
                seen.add(id(item))
                queue.append(item)
    return references


def calls(scenario):
    """Of all functions, once it has booted."""
    with kafkasim.Simulation(scenario) as simulation, cProfile.Profile() as profile:
        simulation.run()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("acks", ["all", 0])
def test_a_producer_that_outruns_the_cluster_blocks_and_nothing_piles_up(start, acks):
    config = {"acks": acks, "buffer.memory": 100_000, "max.block.ms": 3_600_000}
    cluster = start(
        config=QUICK_RETENTION,
        topic={"segment.bytes": 20_000, "retention.bytes": 20_000},
        app={"rate": 100_000, "config": config},
    )
    cluster.apply("slow_network", "app", bandwidth="100kB/s")
    at(cluster, 10)
    early = held(cluster)
    report = at(cluster, 100)
    assert held(cluster) < 1.1 * early
    assert 0 < records(report, "pending") * 100 <= 100_000
    assert 5_000_000 < records(report, "acked") * 100 < 100 * 100_000 + SOCKET_BUFFERS
    assert records(report, "failed", "lost") == (0, 0)


def test_with_acks_0_a_silent_leader_takes_only_what_the_sockets_hold(start):
    config = {"acks": 0, "request.timeout.ms": 3000}
    cluster = start(app={"rate": 1000, "record_size": 1000, "config": config})
    before = records(at(cluster, 1), "acked")
    cluster.apply("isolate", "app", duration=5)
    written = records(at(cluster, 5.9), "acked") - before
    assert 0.9 * SOCKET_BUFFERS < written * 1000 < 1.1 * SOCKET_BUFFERS
    assert records(at(cluster, 9), "pending") < 20


@pytest.mark.slow
@pytest.mark.parametrize("control_plane", [{"controllers": 3}, {"metadata": "zookeeper"}])
def test_a_long_run_with_faults_holds_no_more_than_a_short_one(control_plane):
    config = QUICK_RETENTION | {
        "producer.id.expiration.ms": 130_000,  # By default, a broker keeps each for a day.
        "producer.id.expiration.check.interval.ms": 10_000,
    }
    scenario = {
        "cluster": {"brokers": 3, "config": config} | control_plane,
        "topics": {"t": {"partitions": 2, "replication_factor": 3, "config": SMALL_LOGS}},
        "producers": {"app": {"topics": ["t"], "rate": 2, "config": {"batch.size": 1000}}},
        "consumers": {"worker": {"topics": ["t"], "instances": 2}},
    }
    strikes = [
        ("crash", "leader:t/0"),
        ("power_loss", "broker-2"),
        ("isolate", "leader:t/1"),
        ("freeze", "controller"),
        ("crash", "worker-1"),
        ("stop", "app"),
    ]
    sizes = []
    with kafkasim.Simulation(scenario) as simulation:
        for _ in range(20):
            for action, target in strikes:
                simulation.apply(action, target, duration=20)
                simulation.advance(50)
            sizes.append(held(simulation))
        assert simulation.report()["violations"] == []
    assert median(sizes[-5:]) < 1.2 * median(sizes[2:7]), sizes


@pytest.mark.parametrize(
    "at_scale",
    [
        lambda scale: growth.scenario(6 * scale, 2),
        lambda scale: growth.scenario(6, 5 * scale),
        lambda scale: growth.scenario(6, 2, partitions=10 * scale),
        lambda scale: growth.scenario(6, 1, clients=3 * scale),
        pytest.param(lambda scale: growth.with_members(30 * scale), marks=pytest.mark.slow),
        pytest.param(lambda scale: growth.with_topics(10 * scale), marks=pytest.mark.slow),
        pytest.param(lambda scale: growth.with_groups(10 * scale), marks=pytest.mark.slow),
        pytest.param(lambda scale: growth.with_transactions(5 * scale), marks=pytest.mark.slow),
        pytest.param(lambda scale: growth.with_faults(150 * scale), marks=pytest.mark.slow),
    ],
    ids=growth.DIMENSIONS,
)
def test_ten_times_the_work_takes_at_most_twelve_times_the_calls(at_scale):
    small, large = (calls(at_scale(scale)) for scale in (1, 10))
    assert small < large <= 12 * small


@pytest.mark.slow
@pytest.mark.parametrize(
    "strike",
    [
        lambda client: {"action": "crash", "target": client},
        lambda client: {"action": "freeze", "target": client},
        lambda client: {"action": "isolate", "target": client},
        lambda client: {"action": "isolate", "target": "broker-2", "from": client},
        lambda client: {"action": "slow_network", "target": client, "latency": "1ms"},
    ],
    ids=["crash", "freeze", "isolate", "isolate-from", "slow_network"],
)
def test_striking_ten_times_the_clients_one_by_one_takes_at_most_twelve_times_the_calls(strike):
    def striking(count):
        return {
            "duration": 3,
            "cluster": {"brokers": 2},
            "topics": {"t": {"assignment": [[1], [2]]}},
            "producers": {"p": {"topics": ["t"], "instances": count, "limit": 1}},
            "timeline": [
                strike(f"p-{n}") | {"at": f"{1000 + 500 * n // count}ms", "duration": 1}
                for n in range(1, count + 1)
            ],
        }

    assert calls(striking(1000)) <= 12 * calls(striking(100))


def test_a_fault_that_closely_follows_another_in_a_large_cluster_is_still_seen():
    idle = {"topics": ["other"], "instances": 100, "rate": 0}
    scenario = {
        "duration": 3,
        "cluster": {"brokers": 1},
        "topics": {"t": {}, "other": {}},
        "producers": {"app": {"topics": ["t"]}, "idle": idle},
        "timeline": [
            {"at": 1, "action": "freeze", "target": "idle-1"},
            {"at": 1, "action": "isolate", "target": "app"},
        ],
    }
    unwritable = kafkasim.run(scenario)["partitions"]["t/0"]["unwritable_seconds"]
    assert unwritable == pytest.approx(2, abs=0.011)


def test_logs_that_near_the_memory_limit_stop_the_run_for_good(start, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOG_MEMORY", 1_000_000)
    cluster = start(app={"rate": 100}, topics={"t": {"replication_factor": 3}, "other": {}})
    for _ in range(2):
        with pytest.raises(kafkasim.InputError, match="limit of 1 MB of memory, and topic t has"):
            cluster.advance(60)
        assert cluster.time == 8
    assert records(cluster.report(), "acked") > 750


def test_logs_with_retention_go_on_past_the_memory_limit(start, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOG_MEMORY", 300_000)
    report = at(start(config=QUICK_RETENTION, topic=SMALL_LOGS, app={"rate": 50}), 15)
    assert records(report, "acked") * 3 * 420 > 3 * limits.MAX_LOG_MEMORY


def test_a_producer_asks_about_each_new_topic_alone():
    asked = []

    def tap(now, source, destination, frame):
        if source == "app" and isinstance(request := decode_body(frame), MetadataRequest):
            asked.append(request.topics)

    engine = Engine(load_scenario(growth.with_topics(3)), tap)
    engine.advance_to(SECOND)
    engine.close()
    assert asked == [("t0",), ("t1",), ("t2",)]


def test_a_link_is_as_it_was_once_overlapping_faults_have_ended():
    bus = Bus(1)
    link = bus.link("a", "b")
    slow = Impairment({"a"}, latency=5 * MS, loss=0.5, bandwidth=1000)
    slower = Impairment({"a", "c"}, latency=7 * MS, loss=0.2, bandwidth=10)

    def state():
        return link.least_delay, link.loss, link.time_per_byte

    healthy = state()
    bus.impair(slow)
    bus.impair(slower)
    assert state() == (healthy[0] + 12 * MS, pytest.approx(0.6), SECOND / 10)
    bus.repair(slower, ["a"])
    assert state() == (healthy[0] + 5 * MS, pytest.approx(0.5), SECOND / 1000)
    bus.repair(slow, ["a"])
    assert state() == healthy


def test_instances_share_one_table_of_key_weights():
    def peak(instances, skew):
        app = {"topics": ["t"], "instances": instances, "keys": 20_000, "key_skew": skew}
        tracemalloc.start()
        kafkasim.run({"duration": 1, "topics": {"t": {}}, "producers": {"app": app}})
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    one_table = 20_000 * 8
    assert peak(10, 1.2) - peak(10, None) < 3 * one_table
