"""Borrowed names mean what they do in Kafka 4.1 and kafka_exporter 1.9."""

from contextlib import closing
from math import isnan

import pytest

from kafkasim.metrics.labels import Labels
from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.runtime.sensor import Sensor
from tests.metrics.scrapes import EARLIEST, SCENARIO, Run

TOPIC = "kafka_server_brokertopicmetrics_{}_total".format
CONTROLLER = "kafka_controller_kafkacontroller_{}".format
RAFT = "kafka_server_raftmetrics_{}".format
ONE_COPY = {
    "cluster": {"brokers": 2, "controllers": 3},
    "topics": {"t": {"assignment": [[1], [2]]}},
    "producers": {
        f"p{n}": {"topics": ["t"], "rate": 10, "limit": 25, "partition": n} for n in (0, 1)
    },
    "consumers": {"g": {"topics": ["t"], "commit_every": 10, "config": EARLIEST}},
}


def total(scrape, name, **labels):
    return sum(sample.value for sample in scrape.select(name, **labels))


def test_the_exporter_leaves_out_what_a_leader_would_have_had_to_answer():
    def partitions(scrape):
        names = ("leader", "current_offset", "oldest_offset", "replicas")
        names = [*(f"topic_partition_{name}" for name in names), "consumergroup_current_offset"]
        return [
            "".join(scrape.by("partition", f"kafka_{n}")) for n in (*names, "consumergroup_lag")
        ]

    with closing(Run(ONE_COPY)) as run:
        healthy = run.at(10, Labels.STRIMZI)
        assert partitions(healthy) == ["01"] * 6
        run.apply("crash", target="broker-1")
        assert partitions(run.at(11, Labels.STRIMZI)) == ["01", "1", "1", "01", "1", "1"]
        offline = run.at(25, Labels.STRIMZI)
        assert partitions(offline) == ["1", "1", "1", "01", "1", "1"]
        lag = healthy.value("kafka_consumergroup_lag", partition="1")
        assert offline.value("kafka_consumergroup_lag_sum") == lag
        assert partitions(plain := run.at(25)) == ["01"] * 6
        assert plain.value("kafka_topic_partition_leader", partition="0") == -1
        run.apply("freeze", target="broker-2")
        assert b"\nkafka_consumergroup_" not in run.at(26, Labels.STRIMZI).body


def test_the_exporter_loses_a_group_with_its_coordinator():
    cluster = {"coordinator": "brokers", "config": {"offsets.topic.num.partitions": 1}}
    with closing(Run(SCENARIO | {"cluster": cluster})) as run:
        assert run.at(10, Labels.STRIMZI).value("kafka_consumergroup_members") == 1
        run.apply("crash", target=run.engine.report()["groups"]["billing"]["coordinator"])
        assert not run.at(11, Labels.STRIMZI).select("kafka_consumergroup_members")
        assert run.at(11).value("kafka_consumergroup_members") == 1
        assert run.at(25, Labels.STRIMZI).value("kafka_consumergroup_members") == 1


def test_the_exporter_adds_minus_one_for_a_partition_with_no_commit(run):
    assert run.at(10, Labels.STRIMZI).value("kafka_consumergroup_current_offset_sum") == 19


def test_a_clean_failover_lowers_no_offset_and_fails_no_fetch():
    scenario = SCENARIO | {"producers": {"app": {"topics": ["orders"], "rate": 20, "partition": 0}}}
    with closing(Run(scenario)) as run:
        run.at(5)
        run.apply("crash", target="broker-1", duration="15s")
        ledger, offsets, lowest = run.engine.recorder.ledger.partitions["orders/0"], [], []
        while ledger.leader == 1:
            run.engine.advance_to(30 * SECOND, max_steps=1)
        for seconds in (0, 25):  # The moment that the new leader takes over, and later.
            scrape = run.at(seconds)
            offsets.append(scrape.value("kafka_topic_partition_current_offset", partition="0"))
            lowest.append(ledger.log.high_watermark)
        assert lowest[0] < offsets[0] == 100 < offsets[1]
        assert total(scrape, TOPIC("failedfetchrequests")) == 0


def test_a_fetch_counts_once_for_each_partition_of_its_session():
    idle = {"cluster": {"brokers": 2}, "topics": {"t": {"assignment": [[1, 2]] * 3}}}
    with closing(Run(idle)) as run:
        before = run.at(5).value(TOPIC("totalfetchrequests"), node="broker-1")
        after = run.at(15).value(TOPIC("totalfetchrequests"), node="broker-1")
        assert after - before == 3 * 20  # One each replica.fetch.wait.max.ms.
        run.apply("crash", target="broker-2")
        assert run.at(40).value(TOPIC("totalfetchrequests")) == after


@pytest.mark.parametrize(
    ("config", "counted"),
    [({"max.message.bytes": 100}, False), ({"cleanup.policy": "compact"}, True)],
)
def test_only_some_refusals_are_failed_produce_requests(config, counted):
    producer = {"topics": ["t"], "limit": 1}
    with closing(Run({"topics": {"t": {"config": config}}, "producers": {"p": producer}})) as run:
        scrape = run.at(5)
    assert scrape.value("kafkasim_records_total", outcome="failed") == 1
    assert total(scrape, TOPIC("totalproducerequests")) == 1
    assert total(scrape, TOPIC("failedproducerequests")) == counted


@pytest.mark.parametrize(
    ("cluster", "counts"), [({"controllers": 3}, [1, 1, 1]), ({"metadata": "zookeeper"}, [0, 1])]
)
def test_a_standby_reports_offline_partitions_only_under_kraft(cluster, counts):
    scenario = {"cluster": {"brokers": 3, **cluster}, "topics": {"t": {"assignment": [[3], [2]]}}}
    with closing(Run(scenario)) as run:
        run.apply("stop", target="broker-3")
        scrape = run.at(30)
    for name, each in (
        ("offlinepartitionscount", 1),
        ("preferredreplicaimbalancecount", 1),
        ("activebrokercount", 2),
        ("globaltopiccount", 1),
        ("globalpartitioncount", 2),
    ):
        assert sorted(scrape.by("node", CONTROLLER(name)).values()) == [each * n for n in counts]
    assert total(scrape, CONTROLLER("activecontrollercount")) == 1


def test_the_quorum_through_a_failover():
    with closing(Run(ONE_COPY)) as run:
        first = run.at(10)
        (leader,) = first.by("node", RAFT("current_state"), current_state="leader")
        assert len(first.select(RAFT("current_state"), current_state="follower")) == 2
        assert set(first.by("node", RAFT("current_leader")).values()) == {int(leader[-1])}
        assert first.value(RAFT("current_vote"), node=leader) == int(leader[-1])
        appended = first.value(RAFT("append_records_rate"), node=leader)
        assert sorted(first.by("node", RAFT("fetch_records_rate")).values()) == pytest.approx(
            [0, appended, appended]
        )
        assert 0 < first.value(RAFT("commit_latency_avg"), node=leader) < 50
        run.apply("crash", target=leader)
        second = run.at(20)
    epochs = second.by("node", RAFT("current_epoch"))
    assert leader not in epochs
    assert min(epochs.values()) > first.value(RAFT("current_epoch"), node=leader)
    assert second.by("node", RAFT("log_end_epoch")) == epochs
    assert second.by("node", RAFT("high_watermark")) == second.by("node", RAFT("log_end_offset"))


def test_a_sensor_forgets_after_two_windows():
    sensor = Sensor()
    for second in range(45):
        sensor.record(2 if second < 30 else 5, second * SECOND)
    assert (sensor.rate(45 * SECOND), sensor.average(45 * SECOND)) == (3, 3)
    assert (sensor.rate(60 * SECOND), sensor.average(60 * SECOND)) == (2.5, 5)
    assert sensor.rate(90 * SECOND) == 0
    assert isnan(sensor.average(90 * SECOND))


def test_transactions_show_what_they_hold_back_and_what_is_copied():
    pay = {"topics": ["t"], "rate": 2, "transaction_records": 4, "aborts": 0.5}
    scenario = {
        "cluster": {"brokers": 1},
        "topics": {"t": {"partitions": 1}, "out": {"partitions": 1}},
        "producers": {"pay": pay | {"config": {"transactional.id": "pay"}}},
        "processors": {
            "copy": {"topics": ["t"], "output": "out", "config": {"transactional.id": "c"}}
        },
        "timeline": [{"at": 4.7, "action": "crash", "target": "pay"}],
    }
    with closing(Run(scenario)) as run:
        scrape = run.at(10)
    assert scrape.by("topic", "kafkasim_partition_unstable_offsets") == {"t": 2, "out": 0}
    assert scrape.by("topic", "kafkasim_partition_open_transaction_seconds") == {"t": 6, "out": 0}
    assert total(scrape, "kafkasim_records_aborted") == 4
    copies = scrape.by("outcome", "kafkasim_processor_records")
    assert copies == {"copied": 4, "missing": 0, "duplicated": 0}
