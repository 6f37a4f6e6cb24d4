import json
from contextlib import closing

import pytest

import kafkasim
from kafkasim.engine import Engine
from kafkasim.gateway.gateway import boot_on_wall_clock
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND
from tests.search.random_gaps import differences

HOUR, DAY = 3600, 86_400
EARLIEST = {"auto.offset.reset": "earliest"}


def scenario(*timeline, duration=HOUR, app=None, worker=None, **cluster):
    return {
        "duration": duration,
        "cluster": {"brokers": 1, **cluster},
        "topics": {"t": {}},
        "producers": {"app": {"topics": ["t"], "interval": 60, **(app or {})}},
        "consumers": {"worker": {"topics": ["t"], "config": EARLIEST, **(worker or {})}},
        "timeline": list(timeline),
    }


def first(report, kind):
    return next(event["at"] for event in report["events"] if event["type"] == kind)


@pytest.mark.parametrize("seeds", [[1], pytest.param(range(2, 10), marks=pytest.mark.slow)])
def test_skipping_changes_no_outcome(seeds):
    for seed in seeds:
        found, skipped = differences(seed)
        assert (seed, found) == (seed, {})
        assert skipped > 300


def test_records_come_and_are_committed_while_the_time_between_is_skipped():
    report = kafkasim.run(scenario(duration=2 * HOUR + 30))
    assert report["quiet_seconds_skipped"] > 0.97 * (2 * HOUR - 660)
    assert report["groups"]["worker"]["committed"] == {"t/0": 121}
    assert report["groups"]["worker"]["generation"] == 1
    assert report["groups"]["worker"]["longest_pause_seconds"] < 4


def test_a_recording_skips_where_its_run_did_however_that_was_sliced():
    with kafkasim.Simulation(scenario()) as live:
        for seconds in (700, 0.001, 123.456, 300):
            live.advance(seconds)
            live.report()
        live.apply("crash", "worker", duration="10s")
        live.advance(1000)
        report, recording = live.report(), live.recording()
    assert report["quiet_seconds_skipped"] > 600
    assert kafkasim.run(recording)["digest"] == report["digest"]


@pytest.mark.parametrize("when", [300, 700.05])
@pytest.mark.parametrize(
    "refused", [{"action": "crash", "target": "follower:t/0"}, {"action": "heal", "fault": 7}]
)
def test_an_action_that_is_refused_leaves_the_skipping_as_it_was(refused, when):
    with kafkasim.Simulation(scenario(duration=1000)) as live:
        live.advance(when)
        with pytest.raises(kafkasim.InputError):
            live.apply(**refused)
        report, recording = live.run(), live.recording()
    assert report["quiet_seconds_skipped"] > 300
    assert kafkasim.run(recording)["digest"] == report["digest"]


def test_a_long_session_of_a_dead_member_runs_out_on_time():
    worker = {"config": {"session.timeout.ms": 1_500_000, "max.poll.interval.ms": 1_500_000}}
    report = kafkasim.run(
        scenario({"at": 10, "action": "crash", "target": "worker"}, worker=worker)
    )
    assert first(report, "member_removed") == pytest.approx(1510, abs=3)


def test_a_member_overruns_its_poll_interval_on_time():
    slow = {"at": 1000, "action": "update_client", "target": "worker", "interval": 2000}
    worker = {"config": EARLIEST | {"max.poll.interval.ms": 1_200_000}}
    report = kafkasim.run(scenario(slow, duration=2400, worker=worker))
    assert report["quiet_seconds_skipped"] > 700
    assert first(report, "poll_timeout") == pytest.approx(1020 + 1200, abs=1)


def test_offsets_of_the_consumer_protocol_expire_by_a_commit_that_was_left_out():
    config = {"offsets.retention.minutes": 5, "offsets.retention.check.interval.ms": 2000}
    worker = {"config": EARLIEST | {"group.protocol": "consumer"}}
    crash = {"at": 2000, "action": "crash", "target": "worker"}
    data = scenario(crash, duration=2400, app={"limit": 1}, worker=worker, config=config)
    assert first(kafkasim.run(data), "offsets_expired") == pytest.approx(2300, abs=5)


@pytest.mark.parametrize(
    ("cluster", "target"),
    [
        ({"controllers": 3}, "controller-2"),
        ({"controllers": 3}, "controller"),
        ({"metadata": "zookeeper"}, "follower:t/0"),
        ({"metadata": "zookeeper"}, "controller"),
    ],
)
def test_a_server_that_stays_down_does_not_hold_up_skipping(cluster, target):
    crash = {"at": 10, "action": "crash", "target": target}
    data = scenario(crash, duration=1000, brokers=3, **cluster)
    report = kafkasim.run(data | {"topics": {"t": {"replication_factor": 3}}})
    assert report["quiet_seconds_skipped"] > 300
    assert (report["records"]["acked"], report["violations"]) == (17, [])


def test_nothing_is_skipped_under_a_fault_that_heartbeats_can_meet():
    slow = {"at": 1, "action": "slow_network", "target": "worker", "loss": "1%"}
    assert kafkasim.run(scenario(slow, duration=1400))["quiet_seconds_skipped"] == 0


@pytest.mark.parametrize(
    ("boot", "asked", "skips"),
    [
        (lambda spec: Engine(spec, watched=True), {}, False),
        (lambda spec: Engine(spec, watched=True), {"skip_quiet_time": "Yes"}, True),
        (Engine, {"skip_quiet_time": False}, False),
        (boot_on_wall_clock, {"skip_quiet_time": True}, False),
    ],
)
def test_who_skips_and_that_the_recording_does_the_same(boot, asked, skips):
    with closing(boot(load_scenario({"cluster": {"brokers": 1}} | asked))) as engine:
        engine.advance_to(800 * SECOND)
        assert (engine.report()["quiet_seconds_skipped"] > 0) is skips
        assert json.loads(engine.recording())["skip_quiet_time"] is skips


@pytest.mark.slow
def test_kafkas_own_defaults_run_out_over_a_week():
    app = {"limit": 3, "transaction_records": 1, "config": {"transactional.id": "app"}}
    report = kafkasim.run(scenario(duration=7 * DAY + 2 * HOUR, app=app, worker={"stop": 600}))
    assert first(report, "segments_deleted") == pytest.approx(7 * DAY + 120 + 150, abs=150)
    assert first(report, "offsets_expired") == pytest.approx(7 * DAY + 600 + 300, abs=301)
    assert first(report, "transactional_id_expired") == pytest.approx(7 * DAY + HOUR / 2, abs=1801)
    assert report["violations"] == []
