import json
import re
from itertools import count
from pathlib import Path

import pytest

import kafkasim
from kafkasim.cli.render import show
from kafkasim.cli.scorecard import scorecard
from kafkasim.lab.drills.page import page
from kafkasim.lab.pool import Stopped
from tests.drills.drilling import SOUND, drilled, one, verdicts
from tests.search.searching import backwards, in_turn

pytestmark = pytest.mark.slow
SAMPLES = Path(__file__).parents[1] / "importing" / "samples"
FLAWS = {
    "two replicas in a zone": (
        ["cluster.brokers.3={id: 4, rack: a}", "topics.orders={assignment: [[1, 4, 2]]}"],
        ("zone-loss", "zone a"),
        "topics.orders.assignment=[[1,2,3]]",
    ),
    "two voters in a zone": (
        ["cluster.controllers.2.rack=b"],
        ("zone-loss", "zone b"),
        "cluster.controllers.2.rack=c",
    ),
    "one replica of the offsets": (
        ["cluster.config.offsets.topic.replication.factor=1"],
        ("broker-loss", "broker-"),
        "cluster.config.offsets.topic.replication.factor=3",
    ),
    "no replica to spare": (
        ["cluster.config.min.insync.replicas=3", "cluster.coordinator=brokers"],
        ("rolling-restart", "every server"),
        "cluster.config.min.insync.replicas=2",
    ),
    "acks=1": (
        ["producers.app.config.acks=1"],
        ("zone-isolation", "still open to clients"),
        "producers.app.config.acks=all",
    ),
}


def test_a_sound_cluster_passes_every_drill():
    result = drilled(SOUND)
    assert list(verdicts(result).values()) == [True] * 8
    # Each has done something, which a drill that struck nothing would not show.
    assert all(drill["chart"]["faults"] for drill in result["drills"])
    by_name = {drill["name"]: drill for drill in result["drills"]}
    assert 7 < by_name["broker-loss"]["unwritable_seconds"] < 13
    assert max(by_name["disk-full"]["chart"]["under_replicated"]) > 0


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_caught_saved_and_cured(flaw):
    overrides, (name, case), mend = FLAWS[flaw]
    drill = one(name, SOUND, *overrides)
    assert drill["passed"] is False and case in drill["worst_case"]

    report = kafkasim.run(drill["scenario"])
    assert report["findings"] and not any(each["passed"] for each in report["expectations"])
    assert report["expectations"] and report["records"]["lost"] == drill["lost"]

    cure = drill["cures"][0]
    assert (cure["set"], cure["passed"]) == ([mend], True)
    assert "The whole drill then passes." in cure["text"]
    cured = kafkasim.run(drill["scenario"], overrides=cure["set"])
    assert all(each["passed"] for each in cured["expectations"])


def test_several_flaws_get_one_cure_and_a_cluster_with_no_topic_is_judged_by_its_defaults():
    config = {"offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 1}
    drill = one("broker-loss", {"cluster": {"config": config}})
    assert set(drill["cures"][0]["set"]) == {
        "cluster.config.offsets.topic.replication.factor=3",
        "cluster.config.default.replication.factor=3",
    }


def test_an_imported_cluster_with_no_clients_is_probed():
    compose = (SAMPLES / "compose.yml").read_text()
    flawed = compose.replace("KAFKA_BROKER_RACK: b", "KAFKA_BROKER_RACK: a")
    for text, passes in ((compose, True), (flawed, False)):
        scenario = kafkasim.import_files({"compose.yml": text})["scenario"]
        marks = [] if passes else ["no_controller_seconds=none"]
        assert one("zone-loss", scenario, marks=marks)["passed"] is passes


def test_a_stricter_mark_fails_a_drill_and_the_order_of_the_runs_changes_nothing():
    options = {"only": ["consumer-deploy"], "marks": ["peak_lag=0"], "outage": "1s"}
    first, second = (drilled(SOUND, mapper=m, **options) for m in (in_turn, backwards))
    assert "peak lag" in first["drills"][0]["reason"] and json.dumps(first) == json.dumps(second)
    assert any("with no fault at all" in note for note in first["notes"])


def test_a_drill_that_is_cut_short_does_not_pass():
    runs = count()

    def two_runs(function, tasks):
        for result in in_turn(function, tasks):
            if next(runs) == 2:
                raise Stopped("interrupted")
            yield result

    result = drilled(SOUND, only=["broker-loss"], mapper=two_runs)
    assert (verdicts(result), result["stopped"]) == ({"broker-loss": None}, "interrupted")


@pytest.mark.parametrize("kind", ["yaml", "text"], ids=["compose", "describe"])
def test_the_operators_page_gets_the_cure_that_it_quotes(kind):
    manual = (Path(__file__).parents[2] / "docs" / "operators.md").read_text(encoding="utf-8")
    given = re.search(rf"```{kind}\n((?:x-common|\$ ).*?)```", manual, re.DOTALL)[1]
    drill = one("rolling-restart", kafkasim.import_files({"given": given})["scenario"])
    (override,) = drill["cures"][0]["set"]
    assert drill["passed"] is False and f"--set {override}" in manual


def test_the_costs_of_a_cure_are_rounded(capsys):
    result = drilled(SOUND, "topics.orders.config.min.insync.replicas=3", only=["rolling-restart"])
    result["drills"][0]["cures"][0]["costs"] = {"longest_pause_seconds": [0.00673541, 22.2324]}
    show(scorecard(result))
    assert "from 0.0 to 22.2\n" in capsys.readouterr().out
    assert "from 0.0 to 22.2." in page(result)


def test_a_restart_under_zookeeper_is_not_over_in_no_time():
    cluster = {"brokers": 2, "metadata": "zookeeper", "config": {"offsets.topic.num.partitions": 1}}
    drill = one("rolling-restart", {"cluster": cluster, "topics": {"t": {}}})
    assert drill["passed"] is False and drill["unwritable_seconds"] >= 10
    assert drill["cures"][0]["passed"]
