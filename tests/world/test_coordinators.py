"""Groups whose coordinator is a broker, as their clients and their operator see them."""

import re
from pathlib import Path
from random import Random

import pytest

import kafkasim
from kafkasim import InputError, Simulation
from kafkasim.lab.storm import Storm
from kafkasim.spec.loader import load_scenario
from kafkasim_protocol.hashing import offsets_partition_for

HOME = "__consumer_offsets/0"
RF = "offsets.topic.replication.factor"
MODES = pytest.mark.parametrize(
    "metadata", ["kraft", pytest.param("zookeeper", marks=pytest.mark.slow)]
)


def scenario(*timeline, duration=60, config=None, worker=None, rate=2, **cluster):
    config = {"offsets.topic.num.partitions": 1, **(config or {})}
    reader = {"topics": ["t"], "group": "g", "config": {"auto.offset.reset": "earliest"}}
    return {
        "duration": duration,
        "cluster": {"coordinator": "brokers", "config": config, **cluster},
        "topics": {"t": {"replication_factor": cluster.get("brokers", 3)}},
        "producers": {"app": {"topics": ["t"], "rate": rate, "stop": duration - 10}},
        "consumers": {"worker": reader | (worker or {})},
        "timeline": list(timeline),
    }


def step(at, action, target=None, duration=None, **fields):
    given = {"target": target, "duration": duration}
    return {"at": at, "action": action, **{k: v for k, v in given.items() if v}, **fields}


def run(*timeline, **details):
    report = kafkasim.run(scenario(*timeline, **details))
    assert report["violations"] == []
    return report


def events(report, kind):
    return [event for event in report["events"] if event["type"] == kind]


def story(report, kind):
    (finding,) = [finding for finding in report["findings"] if finding["kind"] == kind]
    return finding["explanation"]


def test_the_leader_of_the_partition_that_a_group_hashes_to_coordinates_it():
    data = scenario(step(11, "stop", "coordinator:g"), duration=15)
    del data["cluster"]["config"]["offsets.topic.num.partitions"]
    report = kafkasim.run(data)
    home = f"__consumer_offsets/{offsets_partition_for('g')}"
    internal = {name: p for name, p in report["partitions"].items() if name != "t/0"}
    assert len(internal) == 50
    assert [name for name, p in internal.items() if p["log_end_offset"]] == [home]
    assert report["groups"]["g"]["coordinator"] == f"broker-{internal[home]['leader']}"
    # The other 49 are in no story, and commits are nobody's records.
    assert {event["partition"] for event in events(report, "isr_changed")} == {"t/0", home}
    assert report["records"]["sent"] == report["records"]["acked"] == 10


def test_by_default_the_controller_is_the_coordinator():
    report = run(step(10, "crash", "coordinator:g", 2), duration=20, coordinator="controller")
    assert report["faults"][0]["target"] == report["groups"]["g"]["coordinator"] == "controller-1"
    assert list(report["partitions"]) == ["t/0"]
    (warning,) = report["warnings"]
    assert "offsets.topic.num.partitions has no effect" in warning
    assert "cluster.coordinator: brokers" in warning


@MODES
def test_a_group_outlives_its_coordinator_with_no_rebalance(metadata):
    group = run(step(12, "crash", "coordinator:g"), metadata=metadata)["groups"]["g"]
    assert (group["generation"], group["processed"], group["lag"]) == (1, 100, 0)


def test_commits_go_on_without_a_controller():
    report = run(step(8, "crash", "controller"), duration=30, worker={"commit_every": 1})
    assert report["groups"]["g"]["committed"] == {"t/0": 40}


@MODES
def test_too_few_brokers_never_create_the_offsets_topic(metadata):
    report = run(duration=80, brokers=1, metadata=metadata)
    assert (report["groups"]["g"]["processed"], report["groups"]["g"]["coordinator"]) == (0, None)
    assert "__consumer_offsets could not be created: 3 replicas" in story(report, "stalled")
    assert any(
        f"{RF} (3) is above the number of brokers (1)" in line for line in report["warnings"]
    )


@pytest.mark.slow
def test_the_offsets_topic_is_created_once_there_are_enough_brokers():
    report = run(step(10, "add_broker", id=3), duration=30, brokers=2)
    assert (report["groups"]["g"]["lag"], report["warnings"]) == (0, [])


def test_commits_time_out_while_too_few_replicas_are_in_sync_and_still_take_effect():
    config = {RF: 2, "min.insync.replicas": 2}
    data = scenario(step(12, "stop", f"follower:{HOME}", 20), config=config)
    with Simulation(data) as cluster:
        cluster.advance(31)
        during = cluster.report()
        cluster.advance(2)
        after = cluster.report()
    assert "COORDINATOR_NOT_AVAILABLE" in {e["error"] for e in events(during, "commit_failed")}
    assert (
        during["partitions"][HOME]["high_watermark"] < during["partitions"][HOME]["log_end_offset"]
    )
    assert during["groups"]["g"]["committed"]["t/0"] < 25 < after["groups"]["g"]["committed"]["t/0"]
    assert "group g could neither commit nor rebalance" in story(after, "unwritable")


def test_a_group_too_large_for_one_batch_cannot_form():
    report = run(duration=20, config={"message.max.bytes": 200})
    assert report["groups"]["g"]["processed"] == 0
    assert report["partitions"][HOME]["log_end_offset"] == 1  # The empty group, once it has left.
    assert "UNKNOWN_SERVER_ERROR" in events(report, "node_down")[0]["message"]


@pytest.mark.slow
def test_loading_takes_longer_the_more_there_is_to_load_and_compaction_shortens_it():
    def load_time(rate, **config):
        timeline = step(50, "stop", "coordinator:g")
        report = run(timeline, duration=55, rate=rate, worker={"commit_every": 1}, config=config)
        assert report["groups"]["g"]["committed"] == {"t/0": 45 * rate}
        return events(report, "coordinator_loaded")[0]["seconds"]

    compacting = {"offsets.topic.segment.bytes": 1000, "log.cleaner.backoff.ms": 1000}
    many = load_time(6)
    assert load_time(1) < many
    assert load_time(6, **compacting) < many


@MODES
@pytest.mark.slow
def test_a_wiped_disk_takes_the_commits_and_the_group_skips_to_the_end(metadata):
    report = run(
        step(15, "stop", "worker", 30),
        step(17, "wipe_disk", "coordinator:g", 1),
        duration=70,
        config={RF: 1},
        worker={"config": {"auto.offset.reset": "latest"}},
        metadata=metadata,
    )
    (lost,) = events(report, "commits_lost")
    assert (lost["before"], lost["after"]) == ({"t/0": 30}, {"t/0": None})
    told = " ".join(f["explanation"] for f in report["findings"] if f["kind"] == "skipped")
    for words in (
        "lost every log",
        "without the group's commits",
        "only one replica",
        "30, is gone",
    ):
        assert words in told


@pytest.mark.slow
def test_the_offsets_topic_can_be_deleted_and_the_commits_go_with_it():
    report = run(step(20, "delete_topic", topic="__consumer_offsets"))
    assert report["groups"]["g"]["lag"] == 0
    assert "commits went with __consumer_offsets" in story(report, "redelivered")


def test_a_producer_cannot_write_to_the_offsets_topic():
    report = run(step(8, "produce", topic="__consumer_offsets", key="k", value="v"), duration=15)
    assert report["producers"]["console-producer"]["errors"] == {"INVALID_TOPIC_EXCEPTION": 1}


@MODES
def test_a_deleted_topic_takes_its_commits_along(metadata):
    timeline = step(12, "remove_client", ["worker", "app"]), step(14, "delete_topic", topic="t")
    assert run(*timeline, duration=20, metadata=metadata)["groups"]["g"]["committed"] == {}


@MODES
@pytest.mark.parametrize("coordinator", ["controller", "brokers"])
def test_a_deleted_group_stays_deleted_through_a_failover(coordinator, metadata):
    report = run(
        step(8, "delete_group", group="g"),
        step(12, "stop", "worker", 13),
        step(14, "delete_group", group="g"),
        step(15, "delete_group", group="nobody"),
        step(16, "stop", "coordinator:g", 3),
        duration=45,
        coordinator=coordinator,
        metadata=metadata,
    )
    occupied, unknown = (event["error"] for event in events(report, "action_failed"))
    assert "NON_EMPTY_GROUP" in occupied
    assert "GROUP_ID_NOT_FOUND" in unknown
    assert (report["groups"]["g"]["generation"], report["groups"]["g"]["redelivered"]) == (1, 24)
    assert "offsets were deleted with it" in story(report, "redelivered")


@pytest.mark.slow
def test_a_reset_is_told_as_one_though_the_log_does_not_say_who_committed():
    reset = step(20, "reset_offsets", group="g", topic="t", to="latest")
    report = run(step(10, "stop", "worker", 15), reset, duration=40)
    assert "the reset of its offsets" in story(report, "skipped")


def test_a_misspelt_group_is_refused_before_the_run():
    with pytest.raises(InputError, match="there is no group gg"):
        kafkasim.run(scenario(step(1, "crash", "coordinator:gg")))


@pytest.mark.slow
def test_more_partitions_hide_commits_from_a_broker_that_starts_later():
    grow = step(10, "add_partitions", topic="__consumer_offsets", partitions=2)
    timeline = grow, step(20, "stop", "brokers", 3)
    assert offsets_partition_for("g", 2) == 1
    assert "where they have no commits" in load_scenario(scenario(*timeline)).warnings[0]
    assert run(grow)["groups"]["g"]["redelivered"] == 0
    assert run(*timeline)["groups"]["g"]["redelivered"] > 30


@pytest.mark.slow
def test_the_manuals_example_holds(tmp_path):
    text = (Path(__file__).parents[2] / "docs/coordinators.md").read_text(encoding="utf-8")
    example = tmp_path / "example.yaml"
    example.write_text(re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)[0])
    report = kafkasim.run(example)
    assert [outcome["passed"] for outcome in report["expectations"]] == [True]


def test_the_offsets_topic_can_be_laid_out_by_hand():
    data = scenario(duration=12, config={"offsets.topic.num.partitions": 50}, brokers=2)
    data["topics"]["__consumer_offsets"] = {
        "assignment": [[2]],
        "config": {"cleanup.policy": "compact"},
    }
    report = kafkasim.run(data)
    assert (report["groups"]["g"]["coordinator"], report["warnings"]) == ("broker-2", [])


def test_explore_strikes_coordinators_only_where_they_are_brokers():
    def targets(coordinator):
        spec = load_scenario(scenario(coordinator=coordinator))
        return {step["target"] for seed in range(20) for step in Storm().draw(spec, Random(seed))}

    assert targets("brokers") - targets("controller") == {"coordinator:g"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "kind", "cure"),
    [
        ("offsets-one-replica", "stalled", f"cluster.config.{RF}=3"),
        ("lost-commits", "redelivered", "cluster.config.unclean.leader.election.enable=false"),
        (scenario(duration=80, brokers=1), "stalled", f"cluster.config.{RF}=1"),
    ],
    ids=["one replica", "lost commits", "one broker"],
)
def test_explain_cures_the_offsets_topic(data, kind, cure):
    (finding,) = [f for f in kafkasim.explain(data, jobs=1)["findings"] if f["kind"] == kind]
    assert ([cure], 0) in [(found["set"], found["count"]) for found in finding["cures"]]


def test_a_slow_disk_on_the_coordinator_times_commits_out():
    slow = step(5, "slow_disk", "coordinator:g", latency="6s")
    data = scenario(slow, duration=15, config={RF: 1}, brokers=1)
    data["producers"]["app"]["stop"] = 4
    report = kafkasim.run(data)
    assert "COORDINATOR_NOT_AVAILABLE" in {e["error"] for e in events(report, "commit_failed")}


@pytest.mark.slow
def test_offsets_that_have_expired_stay_gone_through_a_failover():
    config = {"offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 1000}
    timeline = step(12, "remove_client", "worker"), step(80, "stop", "follower:t/0")
    report = run(*timeline, step(85, "stop", f"leader:{HOME}"), duration=90, config=config)
    assert [event["group"] for event in events(report, "offsets_expired")] == ["g"]
    assert (report["groups"]["g"]["committed"], events(report, "coordinator_loaded")) == ({}, [])


def test_after_a_long_pause_a_coordinators_timers_race_the_heartbeats_that_wait():
    worker = {"topics": ["t"], "group": "g", "config": {"session.timeout.ms": 6000}}
    scenario = {
        "duration": 20,
        "cluster": {
            "brokers": 1,
            "coordinator": "brokers",
            "config": {"offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 1},
        },
        "topics": {"t": {}},
        "consumers": {"worker": worker},
        "timeline": [{"at": 8, "action": "freeze", "target": "broker-1", "duration": 6.5}],
    }
    reports = (kafkasim.run(scenario, seed=seed) for seed in range(1, 16))
    assert {bool(events(report, "member_removed")) for report in reports} == {True, False}
