"""Bugs in the broker as a coordinator's host."""

from itertools import takewhile

import pytest

from kafkasim_actors.broker.coordinators.host import PartitionHost
from tests.check.planting import assert_caught, fault, reader, story

HOME = "__consumer_offsets/0"


def on_brokers(*timeline, interval=0, **config):
    config = {"offsets.topic.num.partitions": 1, **config}
    consumers = reader(commit_every=1, interval=interval)
    return story(*timeline, duration=25, consumers=consumers, coordinator="brokers", config=config)


def test_a_commit_that_is_answered_before_it_is_replicated():
    class Hasty(PartitionHost):
        def when_committed(self, then):
            then()

    # The reader is behind, so it has work to commit while its coordinator is cut off.
    cut_off = fault(10, "isolate", "coordinator:reader", **{"from": "servers"})
    assert_caught(
        {PartitionHost: Hasty}, "acknowledged_commits_survive", on_brokers(cut_off, interval=1)
    )


@pytest.mark.slow
def test_a_coordinator_that_loads_only_up_to_its_high_watermark():
    class Cautious(PartitionHost):
        def batches_to_load(self):
            committed = self.partition.log.high_watermark
            return takewhile(lambda b: b.end_offset <= committed, super().batches_to_load())

    # Followers hear of a new high watermark only with the answer to their next fetch.
    crash = fault(10.1, "crash", "coordinator:reader")
    assert_caught({PartitionHost: Cautious}, "acknowledged_commits_survive", on_brokers(crash))


@pytest.mark.slow
def test_a_coordinator_that_loads_only_the_active_segment():
    class Lazy(PartitionHost):
        def batches_to_load(self):
            return self.partition.log.active.batches

    scenario = on_brokers(
        fault(10, "stop", "reader"),
        fault(15, "stop", "coordinator:reader"),
        **{"offsets.topic.segment.bytes": 300},
    )
    scenario["consumers"]["other"] = scenario["consumers"]["reader"]
    assert_caught({PartitionHost: Lazy}, "acknowledged_commits_survive", scenario)
