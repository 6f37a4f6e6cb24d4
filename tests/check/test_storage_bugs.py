"""Each test breaks one of a log's rules, and the checker has to notice."""

import pytest

from kafkasim_actors.storage.cleaner import Cleaner
from kafkasim_actors.storage.log import Log
from kafkasim_actors.storage.producer_state import ProducerState
from kafkasim_actors.storage.retention import Retention
from tests.check.planting import assert_caught, fault, report_with, story

OFTEN = {
    "log.initial.task.delay.ms": 0,
    "log.retention.check.interval.ms": 1000,
    "log.cleaner.backoff.ms": 1000,
}
COMPACT = {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": 0}


def small_segments(topic, *timeline, brokers=1, duration=8, cluster=(), **app):
    """Two records fill a segment."""
    scenario = story(*timeline, duration=duration, brokers=brokers, config=OFTEN | dict(cluster))
    config = {"segment.bytes": 400} | topic
    scenario["topics"] = {"t": {"assignment": [list(range(1, brokers + 1))], "config": config}}
    scenario["producers"]["app"] |= {"keys": 4} | app
    return scenario


def test_time_retention_with_its_comparison_reversed():
    class Reversed(Retention):
        def too_old(self, *segment):
            return not super().too_old(*segment)

    assert_caught({Retention: Reversed}, "deletions_are_allowed", small_segments({}))


def test_time_retention_that_goes_by_the_oldest_record():
    class ByTheOldest(Retention):
        def too_old(self, segment, end_offset, bytes_after):
            return self.timestamp - segment.batches[0].max_timestamp > self.log.config.retention_ms

    scenario = small_segments({"retention.ms": 2000, "segment.bytes": 1000})
    assert_caught({Retention: ByTheOldest}, "deletions_are_allowed", scenario)


def test_size_retention_that_takes_one_segment_too_many():
    class Greedy(Retention):
        def over_size(self, segment, end_offset, bytes_after):
            return super().over_size(segment, end_offset, bytes_after + segment.size)

    scenario = small_segments({"retention.bytes": 1000})
    assert_caught({Retention: Greedy}, "deletions_are_allowed", scenario)


def test_a_start_offset_that_rises_unasked():
    class Hides(Retention):
        def delete_old_segments(self):
            self.log.raise_start_offset(1)
            return super().delete_old_segments()

    assert_caught({Retention: Hides}, "deletions_are_allowed", small_segments({}))


def test_a_cleaner_that_drops_the_latest_value():
    class DropsAll(Cleaner):
        def superseded(self, key, offset):
            return super().superseded(key, offset - 1)

    assert_caught({Cleaner: DropsAll}, "compaction_keeps_the_latest", small_segments(COMPACT))


def test_a_cleaner_that_drops_a_tombstone_at_once():
    class Hasty(Cleaner):
        def keeps_tombstone(self, place):
            return False

    scenario = small_segments(COMPACT | {"delete.retention.ms": 1000}, tombstones=0.5, keys=50)
    assert_caught({Cleaner: Hasty}, "compaction_keeps_the_latest", scenario)


def test_a_cleaner_that_never_drops_a_tombstone():
    class Hoards(Cleaner):
        def keeps_tombstone(self, place):
            return True

    scenario = small_segments(COMPACT | {"delete.retention.ms": 1000}, tombstones=0.5, keys=50)
    assert_caught({Cleaner: Hoards}, "compaction_keeps_the_latest", scenario)


def test_a_cleaner_that_ignores_the_compaction_lag():
    class Eager(Cleaner):
        def cleanable_segments(self, clean_until):
            return len(self.log.segments) - 1

    scenario = small_segments(COMPACT | {"min.compaction.lag.ms": 3000})
    assert_caught({Cleaner: Eager}, "compaction_keeps_the_latest", scenario)


class NeverRemembers(ProducerState):
    def update(self, batch):
        pass


class IgnoresSequenceNumbers(ProducerState):
    def check_sequence(self, batch):
        return 0


class NeverRecognisesARetry(ProducerState):
    def find_duplicate(self, batch):
        return None


@pytest.mark.parametrize("bug", [NeverRemembers, IgnoresSequenceNumbers, NeverRecognisesARetry])
@pytest.mark.parametrize("at", [0, 2], ids=["first batch", "later batch"])
def test_a_retry_that_is_stored_again(bug, at):
    lost_reply = {"api": "Produce", "error": "disconnect", "count": 1, "after_write": True}
    scenario = story(fault(at, "fail_requests", "broker-1", **lost_reply), duration=4)
    assert_caught({ProducerState: bug}, "idempotence", scenario)


def test_a_broker_may_delete_by_a_setting_until_it_hears_of_a_change():
    scenario = small_segments(
        {"retention.ms": 1000},
        fault(2, "isolate", "broker-1", **{"from": "controllers"}),
        {"at": 2.5, "action": "set_config", "topic": "t", "config": {"retention.ms": -1}},
        brokers=2,
    )
    report = report_with({}, scenario)
    late = {e["node"] for e in report["events"] if e["type"] == "segments_deleted" and e["at"] > 6}
    assert "broker-1" in late
    assert report["violations"] == []


def test_keyed_records_under_the_delete_policy_are_not_compacted():
    report = report_with({}, small_segments({"min.cleanable.dirty.ratio": 0}))
    assert report["records"]["acked"] > 20
    assert "log_compacted" not in {event["type"] for event in report["events"]}


class KeepsEverything(Retention):
    def too_old(self, *segment):
        return False


class NeverCleans(Cleaner):
    def maybe_compact(self):
        return None


class NeverFlushes(Log):
    def flush(self, now):
        pass


class NeverRolls(Log):
    def roll(self, base_offset):
        return self.active


@pytest.mark.parametrize(
    ("real", "broken", "topic"),
    [
        (Retention, KeepsEverything, {"retention.ms": 2000}),
        (Cleaner, NeverCleans, COMPACT),
        (Log, NeverRolls, {}),
        (Log, NeverRolls, {"segment.bytes": 100_000, "segment.ms": 1000}),
        (Log, NeverFlushes, {"flush.messages": 1}),
    ],
    ids=["retention", "compaction", "roll by size", "roll by age", "flush"],
)
def test_cleanup_that_never_happens(real, broken, topic):
    assert_caught({real: broken}, "cleanup_happens", small_segments(topic))


def test_a_cleaner_that_keeps_replaced_values():
    class KeepsAll(Cleaner):
        def superseded(self, key, offset):
            return False

    assert_caught({Cleaner: KeepsAll}, "compaction_keeps_the_latest", small_segments(COMPACT))


def test_a_log_that_forgets_its_earlier_epochs():
    class Forgets(Log):
        def append(self, batch, now):
            if batch.leader_epoch != self.epochs.latest:
                self.epochs.clear()
            super().append(batch, now)

    handovers = [
        step
        for at, replicas in enumerate([[2, 3, 1], [3, 1, 2], [1, 2, 3]], 1)
        for step in (
            {"at": at, "action": "reassign", "partition": "t/0", "replicas": replicas},
            {"at": at + 0.1, "action": "elect_leaders"},
        )
    ]
    assert_caught({Log: Forgets}, "epochs_match_the_log", story(*handovers, duration=4))
