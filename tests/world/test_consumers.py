import pytest

from tests.world.reading import at, events, group, partition, records

COOPERATIVE = {"partition.assignment.strategy": "cooperative-sticky"}
TEN_RECORDS = {"rate": 1, "limit": 10}


def owned(report):
    return {name: consumer["assignment"] for name, consumer in report["consumers"].items()}


@pytest.mark.parametrize(
    ("policy", "processed"), [("earliest", 10), ("latest", 0), ("by_duration:PT10S", 4)]
)
def test_with_no_commit_the_reset_policy_says_where_to_start(start, policy, processed):
    worker = {"start": 12.2, "config": {"auto.offset.reset": policy}}  # Assigned at 15.2 s.
    report = at(start(app=TEN_RECORDS, worker=worker), 22)
    assert group(report, "processed", "committed") == (processed, {"t/0": 10})


def test_with_no_commit_and_no_policy_the_consumer_fails_and_stays_down(start):
    report = at(start(worker={"config": {"auto.offset.reset": "none"}}), 10)
    (reason,) = events(report, "node_down", "reason")
    assert "no valid offset for t/0" in reason
    assert not report["consumers"]["worker"]["up"]


def test_a_commit_that_retention_has_passed_is_reset_and_the_gap_is_skipped(start):
    topic = {"segment.bytes": 5 * 170, "retention.bytes": 5 * 170}
    cluster = start(topic=topic, app={"rate": 1, "limit": 20}, worker={})
    at(cluster, 5.5)
    cluster.apply("stop", "worker", duration="30s")
    report = at(cluster, 45)
    assert events(report, "offset_reset", "previous", "offset")[-1] == (6, 15)
    assert group(report, "processed", "skipped") == (11, 9)


def test_auto_commit_is_first_due_one_interval_after_the_assignment(start):
    cluster = start(app=TEN_RECORDS, worker={"start": 0.5})
    assert group(at(cluster, 8.4), "committed") == {}
    assert group(at(cluster, 8.7), "committed") == {"t/0": 9}


@pytest.mark.parametrize(("fault", "redelivered"), [("stop", 0), ("crash", 10)])
def test_only_a_crash_repeats_what_was_not_committed(start, fault, redelivered):
    cluster = start(app={"limit": 10}, worker={"config": {"session.timeout.ms": 6000}})
    at(cluster, 5)
    cluster.apply(fault, "worker", duration="1s")
    assert group(at(cluster, 25), "redelivered", "lag", "members") == (redelivered, 0, 1)


@pytest.mark.parametrize(("max_poll_records", "evicted"), [(20, True), (5, False)])
def test_heartbeats_cover_slow_work_only_up_to_the_poll_interval(start, max_poll_records, evicted):
    config = {
        "session.timeout.ms": 6000,
        "max.poll.interval.ms": 15_000,
        "max.poll.records": max_poll_records,
    }
    report = at(start(app={"limit": 20}, worker={"interval": "2s", "config": config}), 50)
    assert bool(events(report, "poll_timeout", "node")) == evicted
    assert group(report, "lag") == (20 if evicted else 0)


@pytest.mark.parametrize(("instance", "generation"), [({"group.instance.id": "pod"}, 1), ({}, 3)])
def test_a_static_member_restarts_without_a_rebalance(start, instance, generation):
    cluster = start(on=[(1,), (2,)], worker={"instances": 2, "config": instance})
    at(cluster, 10)
    cluster.apply("stop", "worker-1", duration="10s")
    report = at(cluster, 30)
    assert group(report, "state", "generation") == ("Stable", generation)
    assert owned(report) == {"worker-1": ["t/0"], "worker-2": ["t/1"]}


def test_a_second_process_with_one_instance_id_fences_the_first(start):
    config = {"group.instance.id": "pod"}
    cluster = start(worker={"config": config})
    at(cluster, 5)
    cluster.apply("add_consumer", name="twin", topics="t", group="g", config=config)
    report = at(cluster, 10)
    assert "FENCED_INSTANCE_ID" in events(report, "node_down", "reason")[0]
    assert owned(report) == {"worker": [], "twin": ["t/0"]}


def test_a_session_timeout_outside_the_brokers_bounds_is_fatal(start):
    report = at(start(worker={"config": {"session.timeout.ms": 5999}}), 2)
    assert "INVALID_SESSION_TIMEOUT" in events(report, "node_down", "reason")[0]


def held_up_rebalance(start, config, **worker):
    """A third member joins at 10 s, while the second is frozen until 30 s."""
    app = {"keys": 60, "limit": 400}
    cluster = start(on=[(1,)] * 6, app=app, worker={"instances": 2, "config": config} | worker)
    at(cluster, 10)
    cluster.apply("freeze", "worker-2", duration="20s")
    cluster.apply("add_consumer", name="worker-3", topics="t", group="g", config=config)
    return cluster


@pytest.mark.parametrize(("config", "kept", "generation"), [({}, 0, 2), (COOPERATIVE, 3, 3)])
def test_only_a_cooperative_member_reads_on_through_a_rebalance(start, config, kept, generation):
    cluster = held_up_rebalance(start, config)
    before, after = (at(cluster, second)["consumers"]["worker-1"] for second in (15, 29))
    assert len(after["assignment"]) == kept
    assert (after["processed"] > before["processed"]) == bool(kept)
    report = at(cluster, 50)
    assert [len(partitions) for partitions in owned(report).values()] == [2, 2, 2]
    assert group(report, "generation", "lag", "skipped") == (generation, 0, 0)


def test_a_commit_during_a_rebalance_fails_at_once_and_holds_nothing_up(start):
    cluster = held_up_rebalance(start, COOPERATIVE, commit_every=5)
    before, after = at(cluster, 20), at(cluster, 29)
    assert group(after, "processed") > group(before, "processed") + 20
    assert set(events(after, "commit_failed", "error")) == {"REBALANCE_IN_PROGRESS"}


def test_a_group_finds_another_coordinator_without_a_rebalance(start):
    for broker in (1, 2, 3):
        cluster = start(app={"rate": 2, "limit": 40}, worker={})
        at(cluster, 5)
        cluster.apply("crash", f"broker-{broker}")
        assert group(at(cluster, 30), "generation", "committed") == (1, {"t/0": 40})


def test_an_empty_groups_offsets_expire(start):
    config = {"offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 1000}
    cluster = start(1, config, on=[(1,)], app=TEN_RECORDS, worker={})
    at(cluster, 70)
    cluster.apply("stop", "worker", duration="65s")
    assert group(at(cluster, 129), "committed") == {"t/0": 10}
    assert group(at(cluster, 132), "committed") == {}
    assert group(at(cluster, 145), "redelivered") == 10


@pytest.mark.parametrize("policy", ["earliest", "none"])
def test_a_consumer_notices_that_what_it_read_is_gone(start, policy):
    topic = {"unclean.leader.election.enable": True}
    worker = {"start": 1, "config": {"auto.offset.reset": policy}}
    cluster = start(on=[(1, 2)], topic=topic, app=TEN_RECORDS, worker=worker)
    cluster.apply("reset_offsets", group="g", topic="t", to=0)
    at(cluster, 3.5)
    cluster.apply("stop", "broker-2", duration="15s")
    at(cluster, 12)
    cluster.apply("crash", "broker-1")
    report = at(cluster, 35)
    assert records(report, "lost") == 6
    truncations = events(report, "truncation_detected", "previous", "offset")
    assert truncations == ([] if policy == "none" else [(10, 4)])
    assert report["consumers"]["worker"]["up"] == (policy != "none")


def test_a_deposed_leader_cannot_make_a_consumer_distrust_its_commit(start):
    cluster = start(on=[(2, 1, 3)], app={"start": 15, "limit": 10})
    cluster.apply("isolate", "broker-2", from_="servers")
    cluster.apply("isolate", "broker-2", from_="app")
    config = {"auto.offset.reset": "earliest"}
    cluster.apply(
        "add_consumer", name="first", topics="t", group="g", config=config, start=15, stop=59
    )
    cluster.apply("isolate", "broker-2", from_="first")
    assert group(at(cluster, 60), "committed") == {"t/0": 10}
    cluster.apply("add_consumer", name="next", topics="t", group="g", config=config)
    # Its first metadata comes from the old leader, which has never heard of the commit's epoch.
    cluster.apply(
        "fail_requests",
        ["broker-1", "broker-3"],
        api="Metadata",
        error="disconnect",
        duration="30s",
    )
    report = at(cluster, 120)
    assert events(report, "offset_reset", "node") == ["first"]
    assert (owned(report)["next"], group(report, "redelivered")) == (["t/0"], 0)


def test_a_late_reader_of_a_compacted_topic_gets_each_keys_newest_record(start):
    topic = {"cleanup.policy": "compact", "segment.ms": 9500}
    cluster = start(topic=topic, app={"keys": 5, "limit": 100}, worker={"start": 20})
    report = at(cluster, 30)
    rolled_at = events(report, "log_compacted", "end_offset")[0]
    assert group(report, "processed", "skipped", "lag") == (5 + 100 - rolled_at, 0, 0)
    assert (partition(report, "log_start_offset"), records(report, "lost")) == (0, 0)
