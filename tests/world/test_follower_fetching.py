"""Consumers that read from the follower in their rack (KIP-392)."""

import pytest

import kafkasim
from tests.explain.explaining import only, sets

SELECTOR = {"replica.selector.class": "org.apache.kafka.common.replica.RackAwareReplicaSelector"}


def story(*timeline, rack="b", selector=SELECTOR, duration=10, **config):
    return {
        "duration": duration,
        "cluster": {
            "brokers": [{"id": 1, "rack": "a"}, {"id": 2, "rack": "b"}, {"id": 3, "rack": "c"}],
            "config": {"replica.lag.time.max.ms": 2000} | selector,
        },
        "topics": {"t": {"assignment": [[1, 2, 3]]}},
        "producers": {"app": {"topics": ["t"], "rate": 2, "limit": 2 * duration - 4}},
        "consumers": {
            "reader": {
                "topics": ["t"],
                "config": {"auto.offset.reset": "earliest", "client.rack": rack} | config,
            }
        },
        "timeline": list(timeline),
    }


def run(*timeline, **options):
    report = kafkasim.run(story(*timeline, **options))
    assert report["violations"] == []
    return report


def refuse_the_reader(*brokers):
    fault = {"at": 0, "action": "fail_requests", "api": "Fetch", "client": "reader"}
    return [
        fault | {"target": f"broker-{broker}", "error": "KAFKA_STORAGE_ERROR"} for broker in brokers
    ]


@pytest.mark.parametrize(
    ("options", "reads_from_2"),
    [({}, True), ({"rack": "a"}, False), ({"rack": "z"}, False), ({"selector": {}}, False)],
)
def test_only_a_selector_and_a_followers_rack_send_a_consumer_there(options, reads_from_2):
    report = run(*refuse_the_reader(2, 3), **options)
    assert report["consumers"]["reader"]["processed"] == (0 if reads_from_2 else 16)


def test_a_consumer_at_a_follower_does_not_need_the_leader():
    report = run({"at": 5, "action": "isolate", "target": "reader", "from": "broker-1"})
    assert report["consumers"]["reader"]["processed"] == 16


@pytest.mark.parametrize("target", ["broker-1", "broker-2"])
def test_a_crash_of_the_leader_or_of_the_follower_costs_no_record(target):
    report = run({"at": 5, "action": "crash", "target": target}, duration=25)
    (group,) = report["groups"].values()
    assert (group["processed"], group["redelivered"], group["skipped"]) == (46, 0, 0)


def test_a_follower_that_is_cut_off_holds_its_consumers_until_their_metadata_is_old():
    cut_off = {"at": 5, "action": "isolate", "target": "broker-2", "from": ["broker-1"]}
    finding = only(story(cut_off, duration=75), "stalled")
    assert "broker-2, the follower in its rack, which had fallen out" in finding["explanation"]
    assert ["consumers.reader.config.metadata.max.age.ms=30000"] in sets(finding)

    freed = run(cut_off, duration=25, **{"metadata.max.age.ms": 10_000})
    assert freed["consumers"]["reader"]["processed"] == 46
