import json

import pytest

import kafkasim
from kafkasim.lab.harm import Harm
from kafkasim.lab.reruns import play
from tests.drills.drilling import SOUND, one
from tests.explain.explaining import only, sets

EARLIEST = {"auto.offset.reset": "earliest", "max.poll.records": 10}
EVENLY = {"partitioner.class": "RoundRobinPartitioner"}


def scenario(*timeline, interval="500ms", topic=None, app=None, worker=None, **rest):
    """Four records a second, for one consumer."""
    return {
        "duration": 90,
        "topics": {"t": topic or {}},
        "producers": {"app": {"topics": ["t"], "rate": 4, "config": EVENLY, **(app or {})}},
        "consumers": {
            "g": {"topics": ["t"], "interval": interval, "config": EARLIEST, **(worker or {})}
        },
        "timeline": list(timeline),
        **rest,
    }


def pace(at, interval):
    return {"at": at, "action": "update_client", "target": "g", "interval": interval}


def lagging(data):
    return [finding for finding in kafkasim.run(data)["findings"] if finding["kind"] == "lagging"]


def test_a_hot_partition_is_told_with_both_rates_and_its_share():
    (finding,) = kafkasim.run("hot-partition")["findings"]
    assert (finding["group"], finding["partition"], finding["at"]) == ("worker", "orders/0", 10)
    assert finding["explanation"] == (
        "Group worker fell ever further behind in orders/0 from 10.0 s to 60.0 s, when it had"
        f" {finding['count']} records waiting. The group read 2.5 records a second there, while 5"
        " came in; worker-1 took 400 ms over each record; 62% of the group's records went to 1 of"
        " its 4 partitions, and only one member reads a partition."
    )


def test_the_count_is_what_has_not_been_processed():
    report = kafkasim.run("slow-consumer")
    (finding,) = report["findings"]
    assert finding["count"] == report["records"]["acked"] - report["groups"]["A"]["processed"]
    assert finding["partition"] is None and "only one member" not in finding["explanation"]


@pytest.mark.parametrize(
    "data",
    [
        scenario(interval="265ms", duration=150),
        scenario(interval="350ms", app={"arrival": "poisson"}, duration=150),
        scenario(topic={"partitions": 4, "preload": "2MB"}, interval="300ms"),
        scenario(app={"transaction_records": 4, "config": {"transactional.id": "app"}}),
        scenario({"at": 30, "action": "crash", "target": "broker-1"}, duration=150),
        scenario(
            {"at": 1, "action": "slow_network", "target": "g", "latency": "200ms"},
            interval=0,
            topic={"partitions": 4},
            worker={"commit_every": 1, "config": {"auto.offset.reset": "earliest"}},
        ),
    ],
    ids=["slightly", "at random", "partitions in turn", "transactions", "failover", "commits"],
)
def test_a_group_that_is_too_slow_is_found(data):
    assert len(lagging(data)) == 1


def test_the_change_that_slowed_it_is_named():
    (finding,) = lagging(scenario(pace(30, "1s"), interval="10ms"))
    assert "The operator asked to" in finding["explanation"]
    assert 30 <= finding["at"] <= 40


def test_a_deep_backlog_stays_a_finding_once_it_has_been_worked_off():
    (finding,) = lagging(scenario(pace(80, "1ms"), duration=150))
    assert "to 80.0 s" in finding["explanation"]


def test_a_shallow_one_does_not():
    data = scenario(pace(60, "100ms"), interval="330ms")
    assert lagging(data | {"duration": 60}) and not lagging(data | {"duration": 70})


@pytest.mark.parametrize(
    "data",
    [
        scenario(interval="249ms"),
        scenario(interval="200ms", app={"arrival": "poisson"}),
        scenario(pace(35, "10ms")),
        scenario(interval="200ms", topic={"partitions": 4, "preload": "2MB"}),
        scenario(interval="200ms", worker={"start": 60}),
        scenario(interval="200ms", worker={"stop": 20}),
        scenario({"at": 25, "action": "stop", "target": "g"}, interval="200ms"),
        scenario({"at": 25, "action": "stop", "target": "g", "duration": 45}, interval="240ms"),
        scenario(
            interval="240ms",
            topic={"partitions": 4},
            app={"transaction_records": 4, "config": EVENLY | {"transactional.id": "app"}},
        ),
        scenario(interval=0, worker={"config": EARLIEST | {"enable.auto.commit": False}}),
    ],
    ids=[
        "only just keeps up",
        "random arrivals",
        "brief",
        "preloaded",
        "starts late",
        "retired",
        "stopped",
        "catching up",
        "markers",
        "never commits",
    ],
)
def test_other_backlogs_are_not_called_growing(data):
    assert lagging(data) == []


def test_more_consumers_are_added_under_a_new_name_where_the_timeline_names_the_old_one():
    data = scenario({"at": 5, "action": "freeze", "target": "g", "duration": 1})
    finding = only(data, "lagging")
    assert finding["causes"] == []
    assert "consumers.g-spare" in sets(finding)[0][0] and finding["cures"][0]["count"] == 0


def test_a_group_that_reads_nothing_is_not_cured():
    runs = (scenario(), scenario(worker={"stop": 20}))
    base, run = (play(json.dumps(each)) for each in runs)
    (finding,) = base.report["findings"]
    objection = Harm(finding, base).objection(run)
    assert objection == "only hides it: the records are processed no sooner"


@pytest.mark.slow
def test_a_drill_tells_of_it():
    slow = "consumers.worker.interval=4s", "consumers.worker.config.max.poll.records=1"
    drill = one("broker-loss", SOUND, *slow)
    assert "lagging" in [finding["kind"] for finding in drill["findings"]]
