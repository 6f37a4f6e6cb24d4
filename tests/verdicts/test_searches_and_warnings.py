"""`compare` and `explore` see the harm, and what cannot work is said before the run."""

import json
from pathlib import Path

from kafkasim.cli.render import show
from kafkasim.cli.search_results import comparison
from kafkasim.lab.compare import compare
from kafkasim.spec.loader import load_scenario
from tests import serving
from tests.search.searching import in_turn

HERE = Path(__file__).parent


def compared(name, *settings):
    path = HERE / f"{name}.yaml"
    variants = [({"with": each}, load_scenario(path, overrides=[each])) for each in settings]
    return compare(variants, 1, in_turn)


def worst(result, outcome):
    return [variant["summary"][outcome]["max"] for variant in result["variants"]]


def test_compare_ranks_the_settings_of_a_deployment(capsys):
    settings = "session.timeout.ms=45000", "session.timeout.ms=10000", "group.instance.id=w"
    result = compared("deploy", *(f"consumers.worker.config.{each}" for each in settings))
    long, short, static = worst(result, "peak_lag")
    assert long >= 380 and max(short, static) < 80
    long, short, static = worst(result, "longest_pause_seconds")
    assert long >= 84 and static < short < 15
    show(comparison(result))
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["Peak", "lag", *map(str, worst(result, "peak_lag"))] in rows
    assert ["Longest", "pause,", "s", f"{long:.1f}", f"{short:.1f}", f"{static:.1f}"] in rows


def test_compare_shows_unwritable_time_and_failed_sends(capsys):
    result = compared("under-min-isr", *(f"cluster.config.min.insync.replicas={n}" for n in (2, 1)))
    strict, lax = worst(result, "unwritable_seconds")
    assert strict >= 85 and lax < 1
    show(comparison(result))
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["Failed", "154", "0"] in rows
    assert ["Unwritable,", "s", f"{strict:.1f}", f"{lax:.1f}"] in rows


def test_explore_fails_if_sends_fail_with_no_fault():
    done = serving.kafkasim(
        "explore", HERE / "explore-blind.yaml", "--runs=2", "--jobs=1", "--json"
    )
    result = json.loads(done.stdout)
    assert (done.returncode, result["baseline"]["passed"]) == (1, False)
    assert [result["baseline"]["records"][name] for name in ("failed", "sent")] == [60, 66]
    assert result["harm"]["failed"] == 2
    (warning,) = result["warnings"]
    assert "max.message.bytes (1,000)" in warning and f"warning: {warning}" in done.stderr
    assert "failed: with no fault at all" in done.stderr


def test_explore_refuses_a_scenario_that_writes_nothing():
    done = serving.kafkasim("explore", HERE / "explore-no-workload.yaml", "--runs=10", "--jobs=1")
    assert done.returncode == 2
    assert "error: the scenario writes no record, so none can be lost" in done.stderr


def test_a_consumer_that_never_commits_is_warned_of():
    done = serving.kafkasim("run", HERE / "manual-commit.yaml", "--json")
    report = json.loads(done.stdout)
    (warning,) = report["warnings"]
    assert warning.startswith("consumers.worker: worker never commits")
    assert "enable.auto.commit=false and no commit_every" in warning
    assert (done.returncode, done.stderr) == (0, f"warning: {warning}\n")
    group = report["groups"]["worker"]
    assert (group["processed"], group["committed"]) == (120, {})


def test_topics_with_a_comma_are_refused_with_a_hint():
    done = serving.kafkasim("run", HERE / "topics-with-a-comma.refused.yaml")
    assert (done.returncode, done.stdout) == (2, "")
    assert "line 8: consumers.worker.topics: INVALID_TOPIC_EXCEPTION" in done.stderr
    assert "a list goes in brackets" in done.stderr and "[orders, audit]" in done.stderr
