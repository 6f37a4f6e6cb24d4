"""Harm gets a finding that tells its real story, and what is healthy gets none."""

import re
from functools import cache
from pathlib import Path

import pytest

import kafkasim

HERE = Path(__file__).parent
ADVICE = re.compile(r"prevent|would have|could have|avoid|narrows|trades", re.IGNORECASE)
FROM_THE_START = {"auto.offset.reset": "earliest"}


def run(scenario, *overrides):
    report = kafkasim.run(scenario, overrides=overrides)
    assert report["violations"] == []
    assert [outcome["message"] for outcome in report["expectations"] if not outcome["passed"]] == []
    assert not any(ADVICE.search(finding["explanation"]) for finding in report["findings"])
    failed = sum(finding["count"] for finding in of_kind(report, "failed"))
    assert failed == report["records"]["failed"]
    return report


@cache
def case(name):
    return run(HERE / f"{name}.yaml")


def of_kind(report, kind):
    return [finding for finding in report["findings"] if finding["kind"] == kind]


def story(report, kind):
    (finding,) = of_kind(report, kind)
    return finding["explanation"]


def orders(*timeline, duration=100, app=None, worker=None, topic=None, **cluster):
    return {
        "duration": duration,
        "cluster": {"brokers": 3, "config": {"min.insync.replicas": 2}, **cluster},
        "topics": {"orders": topic or {"assignment": [[1, 2, 3]]}},
        "producers": {"app": {"topics": ["orders"], "rate": 1, **(app or {})}},
        "consumers": {"worker": {"topics": ["orders"], "config": FROM_THE_START, **worker}}
        if worker is not None
        else {},
        "timeline": list(timeline),
    }


def step(at, action, target=None, duration=None, **fields):
    given = {"target": target, "duration": duration}
    return {"at": at, "action": action, **{k: v for k, v in given.items() if v}, **fields}


@pytest.mark.parametrize(
    ("name", "kind", "count", "words"),
    [
        (
            "controller-cut-off",
            "leaderless",
            1,
            ["controller-1 was cut off", "fenced while healthy"],
        ),
        (
            "controller-down-stall",
            "stalled",
            319,
            ["commits waited for the group's coordinator", "controller-1, was down"],
        ),
        (
            "cut-off-zone",
            "unwritable",
            102,
            ["broker-1 and broker-2 were cut off", "min.insync.replicas (2)"],
        ),
        ("cut-off-zone", "failed", 189, ["min.insync.replicas (2)", "delivery.timeout.ms (30000)"]),
        ("frozen-consumer", "stalled", 200, ["only consumer, worker, was frozen"]),
        (
            "full-buffer",
            "failed",
            3603,
            ["disk of broker-1 slowed", "buffer.memory (100000)", "max.block.ms (5)"],
        ),
        ("one-replica-power", "lost", 100, ["lost power"]),
        ("poll-overrun", "redelivered", 6, ["max.poll.interval.ms (10000)"]),
        ("remade-topic-stall", "stalled", 240, ["delete topic orders", "from a deleted topic"]),
        ("reset-to-latest", "skipped", 40, ["operator asked to reset group worker to latest"]),
        ("stuck-partition", "stalled", 190, ["in orders/1 from", "could not reach broker-2"]),
        ("unclean-advice", "lost", 50, ["only full copy was on broker-1, and that was wiped"]),
        (
            "under-min-isr",
            "failed",
            154,
            ["fewer in-sync replicas (1) than min.insync.replicas (2)"],
        ),
    ],
)
def test_a_finding_tells_what_happened(name, kind, count, words):
    (finding,) = of_kind(case(name), kind)
    assert finding["count"] == count
    assert [phrase for phrase in words if phrase not in finding["explanation"]] == []


@pytest.mark.parametrize("name", ["zk-failover", "retry-into-remade-topic", "manual-commit"])
def test_what_did_no_harm_has_no_finding(name):
    assert case(name)["findings"] == []


def test_each_producer_is_told_the_limit_that_it_met():
    found = {f["producer"]: f["explanation"] for f in of_kind(case("large-record"), "failed")}
    assert "the producer's max.request.size (1048576)" in found["default-limit"]
    assert "the broker's message.max.bytes (1048588)" in found["raised-limit"]
    assert "the topic's max.message.bytes (1000)" in story(case("explore-blind"), "failed")


def test_a_wiped_disk_has_no_log():
    assert list(case("log-after-wipe")["partitions"]["orders/0"]["logs"]) == ["1", "3"]
    while_down = run(orders(step(5, "wipe_disk", "broker-2"), duration=6))
    assert list(while_down["partitions"]["orders/0"]["logs"]) == ["1", "3"]


def test_a_dark_broker_has_only_what_it_had_flushed():
    logs = run(orders(step(5.5, "power_loss", "broker-2"), duration=6))["partitions"]["orders/0"][
        "logs"
    ]
    assert [(log["log_end_offset"], log["size_bytes"] > 0) for log in logs.values()] == [
        (6, True),
        (0, False),
        (6, True),
    ]


def test_a_commit_from_a_deleted_topic_hides_no_lag():
    assert case("remade-topic-stall")["groups"]["worker"]["lag"] == 240


def test_brokers_that_have_not_heard_of_their_fencing_still_take_writes():
    report = run(HERE / "controller-cut-off.yaml", "duration=49s")
    partition = report["partitions"]["orders/0"]
    assert partition["leaderless_seconds"] > 25
    assert (partition["unwritable_seconds"], report["records"]["acked"]) == (0, 98)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (step(10, "isolate", "app", 40), "app could not reach broker-1"),
        (step(10, "isolate", "app", 40, one_way=True), "app could not reach broker-1"),
        (step(10, "slow_network", "app", 40, loss=1), "app could not reach broker-1"),
        (step(10, "crash", ["broker-2", "broker-3"], 40), "than min.insync.replicas (2)"),
        (step(10, "freeze", ["broker-1", "controller-1"], 40), "controller-1, was frozen"),
        (step(10, "isolate", "broker-3", 40, **{"from": "broker-1"}), "waiting for broker-3"),
        (
            step(10, "fail_requests", "broker-1", 40, api="Produce", error="REQUEST_TIMED_OUT"),
            "failed every write to orders/0 with REQUEST_TIMED_OUT",
        ),
        (step(10, "slow_network", "app", 70, latency="40s"), "attempts of app to write"),
    ],
)
def test_unwritable_time_is_the_time_without_an_acknowledgement(fault, words):
    gap = longest = acked = 0
    with kafkasim.Simulation(orders(fault)) as simulation:
        for _ in range(130):
            simulation.advance(1)
            report = simulation.report()
            gap = 0 if report["records"]["acked"] > acked else gap + 1
            acked, longest = report["records"]["acked"], max(longest, gap)
    unwritable = report["partitions"]["orders/0"]["unwritable_seconds"]
    assert longest >= 25
    assert longest - 2 <= unwritable <= longest + 2
    assert words in story(report, "unwritable")
    assert of_kind(report, "unwritable")[0]["count"] == round(unwritable)


def test_a_quick_restart_of_an_only_replica_is_told_by_its_whole_outage():
    scenario = orders(step(10, "crash", "broker-1", 1), duration=25, topic={"assignment": [[1]]})
    seconds = re.search(r"no working leader for (\S+) s", story(run(scenario), "leaderless"))[1]
    assert 7 <= float(seconds) <= 11  # Until the session of its last process has expired.


def test_the_times_short_of_replicas():
    faults = step(10, "stop", "broker-3", 50), step(30, "stop", "broker-2", 20)
    partition = run(orders(*faults))["partitions"]["orders/0"]
    assert partition["under_replicated_seconds"] == pytest.approx(50, abs=2)
    assert partition["under_min_isr_seconds"] == pytest.approx(20, abs=2)
    assert partition["unwritable_seconds"] == pytest.approx(20, abs=2)


def test_sends_that_fail_for_want_of_a_quorum_say_so():
    faults = step(5, "crash", ["controller-1", "controller-2"]), step(10, "crash", "broker-1")
    impatient = {"config": {"delivery.timeout.ms": 10000, "request.timeout.ms": 5000}}
    text = story(run(orders(*faults, duration=40, app=impatient, controllers=3)), "failed")
    assert "controller-1 and controller-2 were killed" in text
    assert "the quorum could not elect" in text


def test_a_producer_that_cannot_get_its_id_is_not_passed_over_in_silence():
    report = run(orders(step(0, "crash", "controller"), duration=40))
    assert report["records"]["pending"] == 40
    assert report["partitions"]["orders/0"]["unwritable_seconds"] == pytest.approx(40, abs=0.1)
    assert "app could not get a producer id" in story(report, "unwritable")


def test_a_story_names_the_operators_change():
    lower = step(5, "set_config", topic="orders", config={"max.message.bytes": 50})
    text = story(run(orders(lower, duration=10)), "failed")
    assert "operator asked to set max.message.bytes=50 on orders at 5.0 s" in text


@pytest.mark.parametrize(
    "scenario",
    [
        orders(step(10, "crash", "broker-1", 30), worker={}),
        orders(step(10, "power_loss", "broker-1", 30), worker={}),
        orders(step(10, "crash", "broker-2"), worker={}, metadata="zookeeper"),
        orders(duration=250, app={"limit": 2}, worker={"interval": "100s"}),
        orders(worker={"start": "80s"}),
        orders(worker={"stop": "10s"}),
        orders(step(10, "remove_client", "worker"), worker={}),
    ],
)
def test_what_is_healthy_or_only_slow_has_no_finding(scenario):
    assert run(scenario)["findings"] == []


def test_a_consumer_too_slow_to_get_round_its_partitions_is_lagging_and_not_stalled():
    worker = {"interval": "9s", "config": {"max.poll.records": 20, **FROM_THE_START}}
    report = run(orders(duration=200, topic={"partitions": 3}, app={"keys": 9}, worker=worker))
    assert [finding["kind"] for finding in report["findings"]] == ["lagging"]


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (orders(worker={"config": {"auto.offset.reset": "none"}}), "after worker failed"),
        (
            orders(step(10, "crash", "worker"), worker={"instances": 2}),
            "every consumer of the group",
        ),
        (orders(step(1, "crash", "controller"), worker={}), "nobody owned orders/0"),
        (
            orders(
                step(10, "add_partitions", topic="orders", partitions=2),
                step(11, "produce", topic="orders", partition=1),
                worker={},
            ),
            "had been assigned orders/1",
        ),
    ],
)
def test_a_partition_that_nobody_reads_is_a_stall(scenario, words):
    assert words in story(run(scenario), "stalled")


def test_a_stall_is_kept_when_the_consumer_comes_back_to_other_records_first():
    three = {"topic": {"partitions": 3}, "app": {"keys": 30}, "worker": {"interval": "900ms"}}
    report = run(orders(step(10, "crash", "worker", 80), duration=200, **three))
    assert "in orders/0, orders/1 and orders/2 from" in story(report, "stalled")


def test_peak_lag_and_longest_pause():
    group = run(orders(step(20.5, "stop", "worker", 30), worker={"commit_every": 1}))["groups"][
        "worker"
    ]
    # It is back at 50.5 s, and joins after the initial delay of 3 s. The first record came at 21 s.
    assert (group["lag"], group["peak_lag"]) == (0, 33)
    assert group["longest_pause_seconds"] == pytest.approx(32.5, abs=0.5)


def test_the_report_has_the_warnings_that_run_gives():
    scenario = orders(
        step(1, "crash", "leader:orders/5"),
        step(9, "crash", "app"),
        duration=2,
        app={"config": {"ssl.protocol": "TLS"}},
    )
    ignored, failed, late = run(scenario)["warnings"]
    assert "ssl.protocol" in ignored
    assert failed.startswith("at 1 s, crash failed")
    assert "will not happen" in late
