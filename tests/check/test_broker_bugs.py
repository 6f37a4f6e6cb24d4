"""Each test breaks one of a broker's rules, and the checker has to notice."""

import pytest

import kafkasim
from kafkasim_actors.broker.apis.fetch import check_position, visible_end
from kafkasim_actors.broker.apis.produce import ProduceHandler
from kafkasim_actors.broker.replication.leadership import Leadership
from tests.check.planting import assert_caught, fault, reader, report_with, story

CUT_OFF = {"from": "servers"}


class RaisesTheWatermarkEarly(Leadership):
    def maybe_increment_high_watermark(self, now):
        moved = self.log.high_watermark < self.log.end_offset
        self.log.high_watermark = self.log.end_offset
        return moved


def test_raise_the_watermark_early():
    bug = {Leadership: RaisesTheWatermarkEarly}
    assert_caught(bug, "high_watermark_is_replicated", story(duration=5))


def test_a_violation_is_an_event_too():
    events = report_with({Leadership: RaisesTheWatermarkEarly}, story(duration=2))["events"]
    broken = [event["invariant"] for event in events if event["type"] == "guarantee_broken"]
    assert broken == ["high_watermark_is_replicated"]


def test_skip_truncation():
    def ignore_the_epoch(log, offset, last_fetched_epoch):
        return check_position(log, offset, -1)

    scenario = story(
        fault(5, "isolate", "broker-1", 20, **CUT_OFF), fault(8, "crash", "broker-1", 30), acks=1
    )
    assert_caught({check_position: ignore_the_epoch}, "replicas_agree", scenario)


def test_read_past_the_watermark():
    scenario = story(fault(2, "crash", "broker-3"), acks=1, consumers=reader(), duration=20)
    bug = {visible_end: lambda log: log.end_offset}
    assert_caught(bug, "no_read_past_high_watermark", scenario)


def test_a_follower_that_takes_its_log_for_committed():
    def trusting(log):
        log.high_watermark = log.end_offset
        return log.end_offset

    scenario = story(
        fault(2, "crash", "broker-3"),
        acks=1,
        consumers=reader(config={"client.rack": "b"}),
        duration=12,
        brokers=[{"id": 1, "rack": "a"}, {"id": 2, "rack": "b"}, {"id": 3, "rack": "c"}],
        config={"replica.selector.class": "RackAwareReplicaSelector"},
    )
    assert_caught({visible_end: trusting}, "no_read_past_high_watermark", scenario)


def test_never_expand_the_isr():
    class NeverExpands(Leadership):
        def maybe_expand_isr(self, follower):
            return None

    scenario = story(fault(1, "stop", "broker-3", 15), duration=260)
    assert_caught({Leadership: NeverExpands}, "recovery", scenario)


def test_truncate_to_the_watermark_on_taking_over():
    class Truncates(Leadership):
        def __init__(self, state, log, *rest):
            log.truncate_to(log.high_watermark)
            super().__init__(state, log, *rest)

    scenario = story(fault(5.01, "crash", "broker-1"))
    assert_caught({Leadership: Truncates}, "committed_records_survive", scenario)


def test_acknowledge_before_replicating():
    class NeverWaits(ProduceHandler):
        def wait_for_replicas(self, produce, partition, end_offset):
            pass

    scenario = story(fault(5, "isolate", "broker-1", **CUT_OFF), duration=20)
    assert_caught({ProduceHandler: NeverWaits}, "committed_records_survive", scenario)


@pytest.mark.slow
def test_waiting_for_a_slower_member_to_rejoin_is_no_failure_to_recover():
    """An eager member retries its commit for a deleted topic for all of max.poll.interval.ms."""
    member = {"group": "g", "config": {"metadata.max.age.ms": 5000}}
    brisk = member["config"] | {"max.poll.interval.ms": 10_000, "session.timeout.ms": 7000}
    report = kafkasim.run(
        {
            "duration": 300,
            "cluster": {"brokers": 1, "config": {"auto.create.topics.enable": False}},
            "topics": {"gone": {}, "kept": {"partitions": 2}},
            "producers": {"app": {"topics": ["kept"], "interval": "10s", "keys": 4}},
            "consumers": {
                "brisk": member | {"topics": ["kept"], "config": brisk},
                "slow": member | {"topics": ["gone", "kept"]},
            },
            "timeline": [
                {"at": 15, "action": "delete_topic", "topic": "gone"},
                {"at": 25, "action": "stop", "target": "brisk", "duration": 1},
            ],
        }
    )
    assert "stalled" in [finding["kind"] for finding in report["findings"]]
    assert report["violations"] == []
