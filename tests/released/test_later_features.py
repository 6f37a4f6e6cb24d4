"""What a release has offered stays. Add to the files here, and never change or remove a line."""

import inspect
import json
from pathlib import Path

import pytest

import kafkasim
from kafkasim.scenario import load_scenario
from kafkasim.testing import Record

RECORDING = Path(__file__).parent / "format-1-later.json"


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        (kafkasim.drill, "scenario only marks outage full_rate seed overrides jobs dask"),
        (kafkasim.drill, "on_progress"),
        (kafkasim.import_files, "files"),
        (Record, "partition offset timestamp key value headers"),
    ],
)
def test_a_call_keeps_its_arguments(call, arguments):
    assert set(inspect.signature(call).parameters) >= set(arguments.split())


def test_a_recording_with_transactions_disks_and_quotas_opens_whole_and_plays():
    saved = json.loads(RECORDING.read_text())
    assert load_scenario(RECORDING).to_data() == saved
    report = kafkasim.run(RECORDING)
    assert [e["message"] for e in report["events"] if e["type"] == "action_failed"] == []
    assert len(report["faults"]) == 3
    assert [roll["restarted"] for roll in report["rolling_restarts"]] == [2]
    assert report["processors"]["copy"]["copied"] > 0
    assert report["violations"] == []


def test_a_report_keeps_the_fields_that_no_expectation_can_name():
    timeline = [
        {"at": 1, "action": "slow_disk", "target": "brokers", "latency": "1ms"},
        {"at": 2, "action": "heal", "target": "broker-1", "expect": {"records.lost": 0}},
    ]
    report = kafkasim.run({"duration": 3, "cluster": {}, "timeline": timeline})
    assert report["faults"][0].keys() >= {"details", "healed"}
    (checked,) = report["expectations"]
    assert checked.keys() >= {"at", "path", "expected", "actual", "passed", "message"}


def test_the_fixtures_cluster_keeps_its_attributes(kafkasim_cluster):
    assert vars(kafkasim_cluster).keys() >= {
        "bootstrap_servers",
        "listeners",
        "security_protocol",
        "url",
    }
