import pytest

import kafkasim
from tests.explain.explaining import only, sets

POD = {"group.instance.id": "pod"}
COPY = {"transactional.id": "copy"}


def member(config=None, **rest):
    config = {"auto.offset.reset": "earliest", **(config or {})}
    return {"topics": ["t"], "group": "g", "config": config, **rest}


def scenario(old, new=None, *timeline):
    return {
        "duration": 40,
        "topics": {"t": {"partitions": 2}, "out": {}},
        "producers": {"app": {"topics": ["t"], "rate": 2, "keys": ["acme", "alice"]}},
        "processors" if "output" in old else "consumers": {"old": old}
        | ({"new": new} if new else {}),
        "timeline": list(timeline),
    }


def died(data):
    return [finding for finding in kafkasim.run(data)["findings"] if finding["kind"] == "died"]


def test_a_fenced_member_is_told_of_although_its_group_reads_on():
    data = scenario(member(POD), member(POD, start=20))
    (finding,) = died(data)
    assert (finding["count"], finding["group"], finding["error"]) == (1, "g", "FENCED_INSTANCE_ID")
    assert finding["explanation"] == (
        f"old of group g died at {finding['at']:.1f} s: a heartbeat was answered with"
        " FENCED_INSTANCE_ID. A second consumer had joined with its group.instance.id; its process"
        " was not started again."
    )


@pytest.mark.parametrize(
    ("data", "words", "cure"),
    [
        (scenario(member(POD), member(POD, start=20)), "FENCED_INSTANCE_ID", "group.instance.id"),
        (
            scenario(member({"auto.offset.reset": "none"}), member()),
            "no valid offset for t/",
            "auto.offset.reset=earliest",
        ),
        (
            scenario(member(), member({"session.timeout.ms": 4000})),
            "outside group.min.session.timeout.ms",
            "group.min.session.timeout.ms=4000",
        ),
        (
            scenario(member(), member({"partition.assignment.strategy": "roundrobin"}, start=9)),
            "no assignor or protocol in common",
            "partition.assignment.strategy=range",
        ),
        (
            scenario(member(COPY, output="out"), member(COPY, output="out", start=20)),
            "another producer takes its transactional.id",
            "transactional.id=copy-",
        ),
    ],
    ids=["instance id", "no offset", "session", "assignor", "processor"],
)
def test_each_death_has_its_reason_and_a_cure(data, words, cure):
    finding = only(data, "died")
    assert words in finding["explanation"]
    assert cure in " ".join(sets(finding)[0]) and finding["cures"][0]["count"] == 0


def test_deaths_for_one_reason_are_counted_together():
    (finding,) = died(scenario(member({"session.timeout.ms": 4000}, instances=3), member()))
    assert finding["count"] == 3 and "3 such deaths" in finding["explanation"]


def test_one_that_is_started_again_says_so_and_names_the_fault():
    copy = member(COPY | {"transaction.timeout.ms": 3000}, output="out", commit_every=4)
    freeze = {"at": 10.2, "action": "freeze", "target": "old", "duration": 20}
    (finding,) = died(scenario(copy, None, freeze))
    assert "old froze at 10.2 s" in finding["explanation"]
    assert f"started again at {finding['at'] + 1:.1f} s" in finding["explanation"]


def test_a_death_stays_a_finding_after_its_consumer_is_retired():
    assert len(died(scenario(member(POD, stop=30), member(POD, start=20)))) == 1


@pytest.mark.parametrize("action", ["crash", "stop", "power_loss"])
def test_a_fault_is_no_fatal_error(action):
    fault = {"at": 10, "action": action, "target": "old"}
    assert died(scenario(member(), member(), fault)) == []


@pytest.mark.parametrize(
    ("stop", "timeline"),
    [({"stop": 20}, []), ({}, [{"at": 20, "action": "stop", "target": "old"}])],
    ids=["retired", "stopped"],
)
def test_one_that_is_fenced_on_its_way_out_is_no_finding(stop, timeline):
    old = member(POD | {"max.poll.records": 1}, interval="4s", commit_every=1, **stop)
    report = kafkasim.run(scenario(old, member(POD, start=20.2), *timeline))
    ends = [event["reason"] for event in report["events"] if event["type"] == "node_down"]
    assert "FENCED_INSTANCE_ID" in ends[0]
    assert "died" not in [finding["kind"] for finding in report["findings"]]


def test_what_a_replaced_member_repeats_is_put_down_to_its_successor():
    old = member(POD | {"heartbeat.interval.ms": 500}, interval="3s", commit_every=1)
    findings = kafkasim.run(scenario(old, member(POD, start=20)))["findings"]
    first = next(finding for finding in findings if finding["kind"] == "redelivered")
    story = "ld was put out of the group at 20.0 s, as new joined with its group.instance.id"
    assert story in first["explanation"]
