import re
from collections import Counter

import pytest

import kafkasim
from kafkasim.spec.loader import load_scenario
from tests.search.random_clusters import random_trial

TIME = r"\d+\.\d s"


def explanation(scenario, kind, overrides=()):
    report = kafkasim.run(scenario, overrides=overrides)
    finding = next(finding for finding in report["findings"] if finding["kind"] == kind)
    return finding["explanation"], report


def test_a_loss_is_told_from_the_events_that_happened():
    text, report = explanation("isolated-leader", "lost", ["producers.app.rate=10"])
    lost = report["records"]["lost"]
    (cut,) = [event for event in report["events"] if event["type"] == "log_truncated"]
    assert re.fullmatch(
        rf"{lost} acknowledged records of orders/0 were lost\. broker-1 was cut off from"
        r" controller-1, broker-2 and broker-3 at 20\.0 s;"
        r" broker-1 went on accepting acks=1 writes;"
        rf" broker-2 became leader at {TIME} with a log that ended at offset 200;"
        r" broker-1 discarded"
        rf" offsets 200-{199 + lost} at {cut['at']:.1f} s\.",
        text,
    )


@pytest.mark.parametrize(
    ("scenario", "kind", "phrases"),
    [
        (
            "unclean-election",
            "lost",
            ["broker-1 was killed at 40.0 s", "unclean.leader.election.enable=true allowed"],
        ),
        (
            "power-cut",
            "lost",
            ["30 acknowledged", "broker-2 lost power at 4.0 s", "last known leader"],
        ),
        ("wiped-disk", "lost", ["lost every log", "only full copy"]),
        (
            "zookeeper-last-replica",
            "lost",
            ["broker-1 lost power at 27.0 s", "still counted as in sync"],
        ),
        ("acks-zero", "lost", ["MESSAGE_TOO_LARGE", "acks=0"]),
        (
            "retry-duplicates",
            "duplicated",
            ["REQUEST_TIMED_OUT at 10.0 s", "not idempotent"],
        ),
        ("reordering", "reordered", ["later ones were in flight"]),
        (
            "redelivery",
            "redelivered",
            ["first crashed at 20.0 s", "second resumed events/0 from offset 20"],
        ),
        (
            "rebalance-loop",
            "redelivered",
            ["max.poll.interval.ms (10000)", "commit could not be made"],
        ),
        ("rebalance-loop", "stalled", ["1,000 records waiting", "max.poll.interval.ms (10000)"]),
        ("offset-reset", "skipped", ["had no commit", "auto.offset.reset=latest"]),
        (
            "overtaken-by-retention",
            "skipped",
            ["deleted before the group had read them", "retention"],
        ),
        (
            "failed-log-dir",
            "leaderless",
            ["log directory of broker-1 failed", "only replica"],
        ),
    ],
)
def test_a_finding_names_what_led_to_it(scenario, kind, phrases):
    text, _ = explanation(scenario, kind)
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def test_a_weak_setting_that_did_no_harm_is_no_finding():
    calm = ["timeline=[]", "expect={}", "producers.app.rate=5", "duration=30"]
    assert kafkasim.run("isolated-leader", overrides=calm)["findings"] == []


def test_an_offline_partition_has_lost_nothing_yet():
    with kafkasim.Simulation("power-cut") as simulation:
        simulation.advance(20)
        report = simulation.report()
    assert report["partitions"]["unplugged/0"]["leader"] is None
    assert report["records"]["lost"] == 0


def test_records_on_their_way_with_acks_0_are_not_lost():
    scenario = {
        "network": {"latency": "50ms"},
        "topics": {"t": {}},
        "producers": {"app": {"topics": ["t"], "rate": 100, "config": {"acks": 0}}},
    }
    with kafkasim.Simulation(scenario) as simulation:
        simulation.advance(2)
        report = simulation.report()
    assert report["records"]["acked"] > report["partitions"]["t/0"]["log_end_offset"] > 0
    assert report["records"]["lost"] == 0


@pytest.mark.parametrize("seed", range(12))
def test_findings_add_up_to_the_report_and_watching_changes_nothing(seed):
    scenario = load_scenario(random_trial(seed).scenario() | {"duration": 130}).to_data()
    report = kafkasim.run(scenario)
    counts = Counter()
    for finding in report["findings"]:
        counts[finding["kind"]] += finding["count"]
    for kind in ("lost", "duplicated", "reordered"):
        assert counts[kind] == report["records"][kind]
    for kind in ("redelivered", "skipped"):
        assert counts[kind] == sum(group[kind] for group in report["groups"].values())

    with kafkasim.Simulation(scenario) as watched:
        for _ in range(17):
            watched.advance(7.3)
            watched.report()
        assert watched.run() | {"wall_seconds": 0} == report | {"wall_seconds": 0}


def test_a_fault_that_is_healed_on_one_of_its_nodes_is_still_named_for_the_others():
    scenario = {
        "duration": 130,
        "topics": {"t": {"assignment": [[1, 2]]}},
        "timeline": [
            {"at": 1, "action": "freeze", "target": ["broker-2", "broker-3"]},
            {"at": 2, "action": "heal", "target": "broker-3"},
            {"at": 100, "action": "crash", "target": "broker-1"},
        ],
    }
    text, _ = explanation(scenario, "leaderless")
    assert "broker-2 and broker-3 froze at 1.0 s" in text
