import json
import re
from random import Random

import pytest

import kafkasim
from kafkasim.cli.render import show
from kafkasim.cli.search_results import exploration, exploration_status
from kafkasim.findings.catalog import KINDS
from kafkasim.lab.explore import explore
from kafkasim.lab.fault_run import calm_version
from kafkasim.lab.storm import FAULTS, Storm
from kafkasim.spec.loader import load_scenario, parse_duration
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.kernel.time import SECOND
from tests import serving
from tests.search.random_clusters import smallest_violation
from tests.search.searching import in_turn

CONTROL_PLANES = [
    {},
    {"controllers": 3},
    {"controllers": 5},
    {"metadata": "zookeeper"},
    {"coordinator": "brokers"},
]


def cluster(acks, duration=60):
    return {
        "name": "shop",
        "duration": duration,
        "cluster": {"brokers": 3, "config": {"min.insync.replicas": 2}},
        "topics": {"orders": {"partitions": 2, "replication_factor": 3}},
        "producers": {
            "app": {"topics": ["orders"], "rate": 2, "keys": 9, "config": {"acks": acks}}
        },
    }


@pytest.fixture
def weak(tmp_path):
    path = tmp_path / "shop.json"
    path.write_text(json.dumps(cluster(acks=1)))
    return path


def test_a_loss_with_acks_1_is_found_shrunk_and_saved(weak, tmp_path):
    saved = tmp_path / "found.yaml"
    done = serving.kafkasim("explore", weak, "--runs", 40, "--json", "--save", saved, "--jobs", 2)
    result = json.loads(done.stdout)
    assert done.returncode == 1
    assert (result["runs"], result["violations"]) == (40, 0)
    assert result["failures"] == result["harm"]["lost"] > 0
    assert 1 <= len(result["example"]["faults"]) <= 2
    assert "40 of 40 runs" in done.stderr

    again = kafkasim.run(saved)
    assert again["records"]["lost"] == result["example"]["failed"][0]["actual"] > 0
    assert again["findings"] == result["example"]["findings"]
    assert json.loads(json.dumps(explore(load_scenario(weak), 40, Storm(), in_turn))) == result


def test_the_summary_tells_the_smallest_failure(weak):
    done = serving.kafkasim("explore", weak, "--runs", 12, "--faults", "Isolate", "--jobs", 1)
    assert "The smallest failure" in done.stdout
    assert re.search(r"s  isolate \S+ .*, for [\d.]+s", done.stdout)
    assert "acks=1 writes" in " ".join(done.stdout.split())


@pytest.mark.parametrize("runs", [15, pytest.param(60, marks=pytest.mark.slow)])
def test_safe_settings_survive_one_fault_at_a_time(runs):
    result = explore(load_scenario(cluster("all", duration=200)), runs, Storm(overlap=1), in_turn)
    assert (result["failures"], result["violations"], result["example"]) == (0, 0, None)
    assert [result["harm"][kind] for kind in ("lost", "duplicated", "reordered")] == [0, 0, 0]


def test_a_violation_is_counted_and_shrunk(monkeypatch):
    monkeypatch.setattr(Leadership, "maybe_expand_isr", lambda self, follower: None)
    monkeypatch.setattr("kafkasim.lab.fault_run.LONGEST_CALM", 250 * SECOND)
    result = explore(load_scenario(cluster("all")), 2, Storm(("stop",), overlap=3), in_turn)
    assert result["violations"] > 0
    assert len(result["example"]["faults"]) == 1
    assert kafkasim.run(result["example"]["scenario"])["violations"][0]["invariant"] == "recovery"


@pytest.mark.parametrize("overlap", [1, 2])
def test_a_schedule_keeps_to_its_limits(overlap):
    scenario = load_scenario(cluster("all", duration=300))
    storm = Storm(("crash", "freeze"), overlap, max_faults=12, recovery=20 * SECOND)
    most = 0
    for seed in range(40):
        steps = storm.draw(scenario, Random(seed))
        assert {step["action"] for step in steps} <= {"crash", "freeze"}
        starts = [parse_duration(step["at"], SECOND) for step in steps]
        lengths = [parse_duration(step["duration"], SECOND) + 20 * SECOND for step in steps]
        spans = list(zip(starts, lengths, strict=True))
        most = max(most, *(sum(a <= start < a + n for a, n in spans) for start in starts))
    assert most == overlap


def test_no_producer_goes_on_through_the_calm():
    each_second = {"topics": ["orders"], "rate": 1}
    busy = cluster("all", duration=10) | {
        "producers": {"early": each_second | {"stop": 4}, "late": each_second | {"start": 12}},
        "timeline": [{"at": 5, "action": "add_producer", "name": "added", **each_second}],
    }
    report = kafkasim.run(calm_version(load_scenario(busy)) | {"duration": 30})
    sent = {name: producer["sent"] for name, producer in report["producers"].items()}
    assert sent.pop("late") <= 1
    assert sent == {"early": 4, "added": 5}


def test_every_kind_of_fault_is_drawn():
    scenario = load_scenario(cluster("all"))
    drawn = {step["action"] for n in range(100) for step in Storm().draw(scenario, Random(n))}
    assert drawn == set(FAULTS)


def in_racks(*racks):
    brokers = [{"id": number, "rack": rack} for number, rack in enumerate(racks, 1)]
    return cluster("all", duration=20) | {"cluster": {"brokers": brokers}}


@pytest.mark.parametrize(
    ("racks", "struck"),
    [("aabc", {"rack:a", "rack:b", "rack:c"}), ("aaa", set()), ([None] * 3, set())],
)
def test_whole_racks_are_struck_where_there_are_several(racks, struck):
    scenario = load_scenario(in_racks(*racks))

    def targets(storm):
        return {step["target"] for n in range(50) for step in storm.draw(scenario, Random(n))}

    assert targets(Storm(racks=True)) - targets(Storm()) == struck


@pytest.mark.slow
def test_a_topic_within_one_rack_is_lost_with_that_rack_alone(tmp_path):
    path = tmp_path / "racks.json"
    path.write_text(json.dumps(in_racks(*"aab") | {"topics": {"orders": {"assignment": [[1, 2]]}}}))
    options = ["--runs=12", "--faults=power_loss", "--max-faults=1", "--json", "--jobs=1"]
    done = serving.kafkasim("explore", path, *options)
    assert done.returncode == 1
    assert [fault["target"] for fault in json.loads(done.stdout)["example"]["faults"]] == ["rack:a"]
    assert serving.kafkasim("explore", path, *options, "--no-racks").returncode == 0


TOO_LARGE = "producers.app.record_size=2MB"


@pytest.mark.parametrize(
    ("overrides", "status", "runs", "message"),
    [
        ([], 0, 1, ""),
        ([TOO_LARGE], 1, 1, "failed: with no fault at all, records.failed: expected 0, got 10"),
        ([TOO_LARGE, "expect.records.lost=0"], 0, 1, "warning: with no fault at all, 10 of 10"),
        (["expect.records.acked=11"], 1, 1, "records.acked: expected 11, got 10"),
        (["producers.app.partition=7"], 1, 1, "records.failed: expected 0, got 1"),
        (["producers.app.rate=0"], 2, 0, "error: the scenario writes no record"),
        (["producers={}", "expect.violations=0"], 0, 1, "nothing was written"),
    ],
)
def test_the_run_with_no_faults_is_judged_first(overrides, status, runs, message, capsys):
    scenario = load_scenario(cluster("all", duration=5), overrides=overrides)
    result = explore(scenario, 1, Storm(("slow_disk",)), in_turn)
    assert (exploration_status(result), result["runs"]) == (status, runs)
    assert result["baseline"]["passed"] == (status != 1)
    errors = capsys.readouterr().err
    assert message in errors and bool(errors) == bool(message)
    if status == 1:
        assert result["example"]["faults"] == []
        again = kafkasim.run(result["example"]["scenario"])
        assert not all(outcome["passed"] for outcome in again["expectations"])


def test_the_table_has_a_row_for_every_kind_of_finding(capsys):
    show(exploration(explore(load_scenario(cluster("all", duration=5)), 1, Storm(), in_turn)))
    assert set(KINDS) <= {line.split()[0] for line in capsys.readouterr().out.splitlines() if line}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--faults", "crahs"], "there is no fault called crahs; did you mean crash?"),
        (["--recovery", "soon"], "--recovery: "),
        (["--save", "no/such/folder/x.yaml"], "cannot be written"),
        (["--set", "cluster.brokers=2"], "INVALID_REPLICATION_FACTOR"),
    ],
)
def test_bad_input_is_refused_before_any_run(weak, arguments, message):
    done = serving.kafkasim("explore", weak, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("seed", [2088, 2588, 2860, 2941])
def test_hard_cases_break_no_guarantee(seed):
    """A commit that outlives its topic, and idle partitions whose brokers all register again."""
    assert smallest_violation((seed, {"metadata": "zookeeper"})) is None


def test_a_heartbeat_that_a_cut_held_up_does_not_mend_a_failed_directory():
    assert smallest_violation((5605, {})) is None


@pytest.mark.parametrize(("seed", "cluster"), [(5785, {}), (5784, {"coordinator": "brokers"})])
def test_an_elr_that_a_move_has_left_breaks_no_guarantee(seed, cluster):
    """The move brings a new leader, or narrows partition 0 in the commit that changes another."""
    assert smallest_violation((seed, cluster)) is None


@pytest.mark.parametrize("control_plane", CONTROL_PLANES, ids=json.dumps)
@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 25), marks=pytest.mark.slow)])
def test_random_clusters_break_no_guarantee(seeds, control_plane):
    assert [found for seed in seeds if (found := smallest_violation((seed, control_plane)))] == []
