"""The pytest plugin, and the Cluster behind it."""

import subprocess
import sys
from pathlib import Path

import pytest

from kafkasim import InputError
from kafkasim.testing import Cluster, process
from tests.gateway.raw import Raw, batch
from tests.gateway.test_faults import refuses
from tests.serving import PATIENCE, wait_until

SCENARIO = {
    "cluster": {"brokers": 2, "config": {"replica.lag.time.max.ms": 12_345}},
    "topics": {"orders": {"assignment": [[1, 2]]}},
}


@pytest.mark.kafkasim(SCENARIO, fast_timers=True, seed=5)
def test_fast_timers_fail_over_in_about_a_second_and_yield_to_the_scenario(kafkasim_cluster):
    cluster = kafkasim_cluster
    fault = cluster.apply("crash", "leader:orders/0")
    report = cluster.wait_until(lambda report: report["partitions"]["orders/0"]["leader"] == 2)
    assert report["seed"] == 5
    assert 0.6 < report["partitions"]["orders/0"]["unavailable_seconds"] < 1.1

    with Raw(cluster.bootstrap_servers.split(",")[1]) as raw:
        wait_until(lambda: not raw.produce(batch(b"v"))["error_code"])
        keys = ["replica.lag.time.max.ms"]
        asked = {"resource_type": 4, "resource_name": "2", "configuration_keys": keys}
        (result,) = raw.call("DescribeConfigs", resources=[asked])["results"]
        assert [config["value"] for config in result["configs"]] == ["12345"]

    assert cluster.apply("heal", fault=fault["id"])["status"] == "done"
    with pytest.raises(InputError, match="did you mean crash"):
        cluster.apply("crsh", "broker-1")
    with pytest.raises(TimeoutError, match="broker-1"):
        cluster.wait_until(lambda report: False, timeout=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("control_plane", "seconds"), [({"metadata": "zookeeper"}, 6.1), ({"controllers": 3}, 1.1)]
)
def test_fast_timers_suit_each_control_plane(control_plane, seconds):
    with Cluster(
        {"cluster": control_plane, "topics": SCENARIO["topics"]}, fast_timers=True
    ) as cluster:
        with Raw(cluster.bootstrap_servers.split(",")[0]) as raw:
            assert raw.produce(batch(b"v"))["error_code"] == raw.join("g")["error_code"] == 0
        cluster.apply("crash", "leader:orders/0")
        report = cluster.wait_until(lambda report: report["partitions"]["orders/0"]["leader"] == 2)
    assert report["partitions"]["orders/0"]["unavailable_seconds"] < seconds
    assert report["violations"] == []


def test_a_bad_scenario_is_one_message():
    with pytest.raises(InputError, match=r"topics\.orders\.partitons.*did you mean partitions"):
        Cluster({"topics": {"orders": {"partitons": 1}}})


def test_the_cluster_ends_when_its_owner_is_killed():
    owner = (
        "import os; from kafkasim.testing import Cluster\n"
        "cluster = Cluster(); print(cluster.bootstrap_servers, flush=True); os._exit(1)"
    )
    servers = subprocess.run(
        [sys.executable, "-c", owner], stdout=subprocess.PIPE, text=True
    ).stdout
    wait_until(lambda: refuses(servers.split(",")[0]))


def test_a_spare_serves_the_next_cluster_unless_the_folder_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "_spares", [])
    process.start_spare()
    (spare,) = process._spares
    with Cluster(SCENARIO) as cluster:
        assert cluster._process is spare.process
        assert list(cluster.report()["partitions"]) == ["orders/0"]
    assert spare.process.poll() is not None

    process.start_spare()
    (spare,) = process._spares
    monkeypatch.chdir(tmp_path)
    Path("here.yaml").write_text("topics: {near: {}}")
    with Cluster("here.yaml") as cluster:
        assert list(cluster.report()["partitions"]) == ["near/0"]
        assert spare.process.poll() is not None


def test_kafkas_ports_need_none_of_the_http_routes():
    code = (
        "import sys, kafkasim.cli, kafkasim.gateway.gateway, kafkasim.service.server\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"fastapi", "starlette", "prometheus_client", "rich"} & set(loaded)


def test_the_plugin_loads_nothing_heavy():
    code = (
        "import sys, pytest; before = set(sys.modules); import kafkasim.pytest_plugin\n"
        "print(*sorted(set(sys.modules) - before))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = [name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names]
    assert ours == ["kafkasim", "kafkasim.compiled", "kafkasim.errors", "kafkasim.pytest_plugin"]


@pytest.mark.slow
def test_the_example_passes_under_xdist():
    example = Path(__file__).parents[2] / "examples" / "payments"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-n",
        "2",
        "-p",
        "no:cacheprovider",
        "--strict-markers",
    ]
    result = subprocess.run(
        command, cwd=example, capture_output=True, text=True, timeout=2 * PATIENCE
    )
    assert "2 passed" in result.stdout, result.stdout


@pytest.mark.slow
def test_the_fixture_produces_reads_back_and_waits_for_a_group():
    copy = {
        "topics": ["in"],
        "output": "out",
        "commit_every": 1,
        "config": {"transactional.id": "t"},
    }
    scenario = {
        "topics": {"in": {"partitions": 2}, "out": {"config": {"max.message.bytes": 50_000}}},
        "processors": {"copy": copy},
        "consumers": {"audit": {"topics": ["out"], "commit_every": 1}},
    }
    with Cluster(scenario, fast_timers=True) as cluster:
        with pytest.raises(TimeoutError):
            cluster.wait_for_group("copy", timeout=0)
        cluster.produce("in", "é" * 20_000, ("k", "v"), ("gone", None), partition=1)
        assert [(r.partition, r.offset, r.key, r.value) for r in cluster.read("in")] == [
            (1, 0, None, "é".encode() * 20_000),
            (1, 1, b"k", b"v"),
            (1, 2, b"gone", None),
        ]
        cluster.wait_for_group("copy", "in")
        cluster.wait_until(lambda report: len(cluster.read("out")) == 3)
        assert cluster.wait_for_group("audit")["groups"]["audit"]["processed"] == 3
        with pytest.raises(InputError, match="MESSAGE_TOO_LARGE"):
            cluster.produce("out", "x" * 60_000)
        with pytest.raises(InputError, match="did you mean out"):
            cluster.read("ou")


@pytest.mark.slow
def test_a_refusal_names_only_the_errors_of_that_call(cluster):
    config = {"cleanup.policy": "compact", "max.message.bytes": 1000}
    cluster.start(topics={"t": {"config": config}})
    with pytest.raises(InputError, match=r"with MESSAGE_TOO_LARGE$"):
        cluster.produce("t", ("key", "x" * 2000))
    with pytest.raises(InputError, match=r"with INVALID_RECORD$"):
        cluster.produce("t", "no key")
