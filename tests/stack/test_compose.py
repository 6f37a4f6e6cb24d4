"""What `docker compose config` leaves unchecked: that the stack's parts fit each other."""

import json
import os
import subprocess
from pathlib import Path, PurePosixPath

import pytest
import yaml

from dashboards import JSON_PATH
from tests.programs import require

ROOT = Path(__file__).resolve().parents[2]


def resolve(**variables):
    """The services, given these variables and none from the user's shell or .env file."""
    command = [require("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], **variables}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))["services"]


@pytest.fixture(scope="module")
def services():
    return resolve()


def on_host(service, path):
    """The file in the checkout that the service's container sees at `path`."""
    inside = PurePosixPath(path)
    (mount,) = [v for v in service["volumes"] if inside.is_relative_to(v["target"])]
    return Path(mount["source"], inside.relative_to(mount["target"]))


def flag(service, name):
    return [a.removeprefix(f"{name}=") for a in service["command"] if a.startswith(f"{name}=")]


def prometheus_config(services):
    (path,) = flag(services["prometheus"], "--config.file")
    return yaml.safe_load(on_host(services["prometheus"], path).read_text())


def provisioned(services, kind):
    (path,) = on_host(services["grafana"], f"/etc/grafana/provisioning/{kind}").glob("*.yaml")
    return yaml.safe_load(path.read_text())


def test_each_service_publishes_its_own_port_on_loopback_only(services):
    published = {
        name: [(port.get("host_ip"), port["published"], port["target"]) for port in s["ports"]]
        for name, s in services.items()
    }
    assert published == {
        "kafkasim": [("127.0.0.1", str(port), port) for port in (8080, *range(9092, 9100))],
        "prometheus": [("127.0.0.1", "9090", 9090)],
        "grafana": [("127.0.0.1", "3000", 3000)],
    }


def test_kafka_ports_have_the_numbers_that_brokers_advertise():
    moved = resolve(KAFKASIM_KAFKA_PORT="19092", KAFKASIM_LAST_KAFKA_PORT="19093")["kafkasim"]
    assert flag(moved, "--kafka-port") == ["19092"]
    assert [(port["published"], port["target"]) for port in moved["ports"][1:]] == [
        ("19092", 19092),
        ("19093", 19093),
    ]


def test_mounts_exist_and_are_read_only(services):
    mounts = [mount for service in services.values() for mount in service["volumes"]]
    assert [m for m in mounts if not (Path(m["source"]).is_dir() and m.get("read_only"))] == []


def test_the_build_context_has_the_dockerfile(services):
    build = services["kafkasim"]["build"]
    assert Path(build["context"]) == ROOT
    assert (ROOT / build["dockerfile"]).is_file()


def test_by_default_it_serves_the_demo_in_real_time_with_no_token(services):
    simulator = services["kafkasim"]
    assert simulator["command"][:2] == ["serve", "demo"]
    assert flag(simulator, "--speed") == ["1"]
    assert simulator["environment"].get("KAFKASIM_TOKEN") is None


def test_variables_pick_a_users_file_the_speed_and_the_token(tmp_path):
    simulator = resolve(
        KAFKASIM_SCENARIO="my outage.yaml",
        KAFKASIM_SCENARIO_DIR=str(tmp_path),
        KAFKASIM_SPEED="10",
        KAFKASIM_TOKEN="sesame",
    )["kafkasim"]
    dockerfile = (ROOT / simulator["build"]["dockerfile"]).read_text().splitlines()
    (workdir,) = [line.split()[1] for line in dockerfile if line.startswith("WORKDIR ")]
    scenario = PurePosixPath(workdir, simulator["command"][1])
    assert on_host(simulator, scenario) == tmp_path / "my outage.yaml"
    assert flag(simulator, "--speed") == ["10"]
    assert simulator["environment"] == {"KAFKASIM_TOKEN": "sesame"}


def test_prometheus_scrapes_the_simulator_by_a_name_that_it_accepts(services):
    (job,) = prometheus_config(services)["scrape_configs"]
    (target,) = job["static_configs"][0]["targets"]
    host, port = target.split(":")
    assert job["job_name"] == "kafkasim"  # The alerts select on it.
    assert flag(services[host], "--port") == [port]
    assert set(flag(services[host], "--allow-host")) == {host, "localhost", "127.0.0.1"}


def test_grafana_reads_prometheus_through_the_source_that_panels_name(services):
    (source,) = provisioned(services, "datasources")["datasources"]
    panels = [p for p in json.loads(JSON_PATH.read_text())["panels"] if p["type"] != "row"]
    scrape_interval = prometheus_config(services)["global"]["scrape_interval"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    assert source["jsonData"]["timeInterval"] == scrape_interval
    assert {panel["datasource"]["uid"] for panel in panels} == {source["uid"]}


def test_grafana_opens_on_the_dashboard_with_no_login(services):
    grafana = services["grafana"]
    settings = grafana["environment"]
    (provider,) = provisioned(services, "dashboards")["providers"]
    assert list(on_host(grafana, provider["options"]["path"]).glob("*.json")) == [JSON_PATH]
    assert on_host(grafana, settings["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]) == JSON_PATH
    assert settings["GF_AUTH_ANONYMOUS_ENABLED"] == "true"
    assert settings["GF_AUTH_ANONYMOUS_ORG_ROLE"] == "Viewer"
