import pytest

from tests.world.reading import at, brokers, events, partition, records

NOT_IDEMPOTENT = {"enable.idempotence": False}


def latency(report, figure="p50"):
    return report["producers"]["app"]["latency_ms"][figure]


@pytest.mark.parametrize(("acks", "lost"), [(1, 30), ("all", 0)])
def test_an_isolated_leader_acknowledges_only_with_acks_1(start, acks, lost):
    cluster = start(app={"limit": 50, "config": {"acks": acks}})
    at(cluster, 1.95)
    cluster.apply("isolate", "broker-1", from_="servers", duration="15s")
    report = at(cluster, 45)
    assert records(report, "acked", "lost", "duplicated") == (50, lost, 0)
    assert events(report, "log_truncated", "node", "offset")[0] == ("broker-1", 20)
    assert partition(report, "leader", "isr") == (2, [1, 2, 3])


def test_a_follower_cut_off_from_its_leader_stalls_acks_all_until_the_isr_shrinks(start):
    cluster = start(config={"replica.lag.time.max.ms": 4000}, app={"limit": 100})
    at(cluster, 1.95)
    cluster.apply("isolate", "broker-3", from_="broker-1")
    assert records(at(cluster, 5.8), "acked") == 20
    report = at(cluster, 11)
    assert (partition(report, "isr"), brokers(report, "fenced")) == ([1, 2], [])
    assert records(report, "acked") == 100
    cluster.apply("heal")
    assert partition(at(cluster, 20), "isr", "leader_epoch") == ([1, 2, 3], 0)


def test_under_the_minimum_isr_even_acks_1_writes_stay_invisible(start):
    cluster = start(
        on=[(1, 2)],
        topic={"min.insync.replicas": 2},
        app={"start": 1, "limit": 5, "config": {"acks": 1}},
    )
    cluster.apply("stop", "broker-2", duration="10s")
    report = at(cluster, 9)
    assert (records(report, "acked"), partition(report, "high_watermark")) == (5, 0)
    assert partition(at(cluster, 20), "high_watermark") == 5


def test_a_one_way_cut_writes_records_whose_acks_never_arrive(start):
    config = {"request.timeout.ms": 1000, "delivery.timeout.ms": 2000}
    cluster = start(app={"limit": 11, "config": config})
    at(cluster, 0.95)
    cluster.apply("isolate", "brokers", from_="app", one_way=True)
    report = at(cluster, 5)
    assert records(report, "acked", "failed") == (10, 1)
    assert partition(report, "high_watermark") == 11
    (told,) = (e["message"] for e in report["events"] if e["type"] == "fault_started")
    assert told.endswith("were cut off from app (outbound only).")


def test_healing_one_end_of_a_cut_leaves_the_rest_cut(start):
    cluster = start()
    cluster.apply("isolate", ["broker-2", "broker-3"])
    cluster.apply("heal", "broker-2")
    assert brokers(at(cluster, 12), "fenced") == [3]


def test_added_latencies_sum_and_each_heals_alone(start):
    cluster = start(app={"rate": 2, "config": {"acks": 1, "linger.ms": 0}})
    at(cluster, 1.2)
    cluster.apply("slow_network", "app", latency="20ms")
    cluster.apply("slow_network", "app", latency="50ms", duration="2s")
    report = at(cluster, 20)
    assert latency(report, "max") == pytest.approx(141, abs=1)
    assert latency(report) == pytest.approx(41, rel=0.05)


def test_packet_loss_costs_time_but_no_records(start):
    cluster = start(app={"limit": 100})
    cluster.apply("slow_network", "app", loss=0.2)
    report = at(cluster, 30)
    assert records(report, "acked", "lost", "duplicated", "reordered") == (100, 0, 0, 0)
    assert latency(report, "p99") > 200


@pytest.mark.parametrize(
    ("config", "after_write", "copies"),
    [({}, True, 0), (NOT_IDEMPOTENT, True, 2), (NOT_IDEMPOTENT, False, 0)],
)
def test_a_retry_duplicates_only_after_a_write_and_without_idempotence(
    start, config, after_write, copies
):
    cluster = start(app={"limit": 1, "config": config})
    fields = {"api": "Produce", "error": "disconnect", "count": 2, "after_write": after_write}
    cluster.apply("fail_requests", "broker-1", **fields)
    report = at(cluster, 5)
    assert (records(report, "acked", "duplicated"), report["faults"][0]["hits"]) == ((1, copies), 2)
    assert partition(report, "high_watermark") == 1 + copies


@pytest.mark.parametrize(("config", "reordered"), [({}, 0), (NOT_IDEMPOTENT, 1)])
def test_a_retry_is_overtaken_only_without_idempotence(start, config, reordered):
    cluster = start(app={"limit": 30, "config": config})
    at(cluster, 0.95)
    cluster.apply("slow_network", "app", latency="70ms")  # So that two requests are in flight.
    cluster.apply("fail_requests", "broker-1", api="Produce", error="NOT_ENOUGH_REPLICAS", count=1)
    assert records(at(cluster, 10), "acked", "reordered") == (30, reordered)


def test_failing_requests_match_by_client_and_topic(start):
    topics = {name: {"assignment": [[1]]} for name in ("t", "u")}
    producers = {
        name: {"topics": [topic], "rate": 1, "limit": 3}
        for name, topic in (("hit", "t"), ("other-client", "t"), ("other-topic", "u"))
    }
    cluster = start(topics=topics, producers=producers)
    for client in ("hit", "other-topic"):
        fields = {"api": "produce", "topic": "t", "client": client}
        cluster.apply("fail_requests", "brokers", error="INVALID_RECORD", **fields)
    errors = {name: producer["errors"] for name, producer in at(cluster, 5)["producers"].items()}
    assert errors == {"hit": {"INVALID_RECORD": 3}, "other-client": {}, "other-topic": {}}


def test_a_broker_with_quick_heartbeats_is_back_soon_after_a_cut(start):
    """Real Kafka was back 0.2 to 0.6 s after this cut."""
    cluster = start(config={"broker.session.timeout.ms": 4000, "broker.heartbeat.interval.ms": 500})
    cluster.advance(15)
    cluster.apply("isolate", "broker-1", from_="controllers", duration=8)
    assert at(cluster, 22.9)["brokers"]["1"]["fenced"]
    assert not at(cluster, 24)["brokers"]["1"]["fenced"]


@pytest.mark.parametrize(("latency", "fenced"), [("900ms", False), ("1100ms", True)])
def test_a_heartbeat_has_one_interval_to_be_answered(start, latency, fenced):
    cluster = start()
    cluster.apply("slow_network", "broker-1", from_="controllers", latency=latency)
    assert at(cluster, 30)["brokers"]["1"]["fenced"] == fenced


def test_a_network_too_slow_for_heartbeats_is_no_broken_guarantee(start):
    cluster = start(config={"broker.heartbeat.interval.ms": 100}, network={"latency": "80ms"})
    assert at(cluster, 240)["brokers"]["1"]["fenced"]
