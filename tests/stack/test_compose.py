"""What `docker compose config` leaves unchecked: that the stack's parts fit each other."""

import subprocess
from pathlib import Path, PurePosixPath
from string import Template

import pytest
import yaml

from dashboards import JSON_PATH
from tests.programs import require
from tests.stack.compose import ROOT, flag, on_host, resolve, start_prometheus


@pytest.fixture(scope="module")
def services():
    return resolve()


def prometheus_config(services, folder):
    """What the service's entry point gives to Prometheus, once promtool has accepted it."""
    service = services["prometheus"]
    with start_prometheus(service, folder, program=require("true")) as process:
        assert process.wait() == 0
    (name,) = flag(service, "--config.file")
    checked = subprocess.check_output([require("promtool"), "check", "config", folder / name])
    assert b"rules found" in checked
    return yaml.safe_load((folder / name).read_text())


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


def test_variables_pick_a_users_file_the_speed_the_token_and_the_labels(tmp_path):
    simulator = resolve(
        KAFKASIM_SCENARIO="my outage.yaml",
        KAFKASIM_SCENARIO_DIR=str(tmp_path),
        KAFKASIM_SPEED="10",
        KAFKASIM_TOKEN="sesame",
        KAFKASIM_LABELS="strimzi",
    )["kafkasim"]
    dockerfile = (ROOT / simulator["build"]["dockerfile"]).read_text().splitlines()
    (workdir,) = [line.split()[1] for line in dockerfile if line.startswith("WORKDIR ")]
    scenario = PurePosixPath(workdir, simulator["command"][1])
    assert on_host(simulator, scenario) == tmp_path / "my outage.yaml"
    assert flag(simulator, "--speed") == ["10"]
    assert simulator["environment"] == {"KAFKASIM_TOKEN": "sesame", "KAFKASIM_LABELS": "strimzi"}


def test_prometheus_scrapes_the_simulator_by_a_name_that_it_accepts(services, tmp_path):
    (job,) = prometheus_config(services, tmp_path)["scrape_configs"]
    (target,) = job["static_configs"][0]["targets"]
    host, port = target.split(":")
    assert job["job_name"] == "kafkasim"  # The alerts select on it.
    assert flag(services[host], "--port") == [port]
    assert set(flag(services[host], "--allow-host")) == {host, "localhost", "127.0.0.1"}


def test_the_per_node_configuration_differs_only_in_its_targets(tmp_path):
    per_node = prometheus_config(resolve(PROMETHEUS_CONFIG="per-node.yaml"), tmp_path)
    usual = yaml.safe_load((ROOT / "deploy" / "prometheus" / "prometheus.yaml").read_text())
    simulator, nodes = per_node.pop("scrape_configs")
    (whole,) = usual.pop("scrape_configs")
    assert per_node == usual
    assert simulator == whole | {"metrics_path": "/metrics/cluster"}
    (target,) = whole["static_configs"][0]["targets"]
    assert nodes["http_sd_configs"][0]["url"] == f"http://{target}/metrics/targets"


def test_prometheus_is_grafanas_default_source_and_its_lists_are_not_cached(services):
    (source,) = provisioned(services, "datasources")["datasources"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    assert (source["type"], source["isDefault"]) == ("prometheus", True)
    assert source["jsonData"]["cacheLevel"] == "None"


@pytest.mark.parametrize(
    ("file", "setting", "interval"),
    [("", "", "1s"), ("", "10s", "10s"), ("per-node.yaml", "5s", "5s")],
)
def test_one_setting_gives_prometheus_and_grafana_the_scrape_interval(
    tmp_path, file, setting, interval
):
    services = resolve(PROMETHEUS_CONFIG=file, KAFKASIM_SCRAPE_INTERVAL=setting)
    config = prometheus_config(services, tmp_path)
    assert config["global"]["scrape_interval"] == interval
    assert not any("scrape_interval" in job for job in config["scrape_configs"])
    # Grafana expands its environment in provisioning files.
    (source,) = provisioned(services, "datasources")["datasources"]
    expanded = Template(source["jsonData"]["timeInterval"])
    assert expanded.substitute(services["grafana"]["environment"]) == interval


def test_the_dashboard_links_to_the_port_that_the_web_view_is_published_on(services):
    assert f'"http://localhost:{services["kafkasim"]["ports"][0]["published"]}"' in (
        JSON_PATH.read_text()
    )


def test_grafana_opens_on_the_dashboard_with_no_login(services):
    grafana = services["grafana"]
    settings = grafana["environment"]
    (provider,) = provisioned(services, "dashboards")["providers"]
    assert list(on_host(grafana, provider["options"]["path"]).glob("*.json")) == [JSON_PATH]
    assert on_host(grafana, settings["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]) == JSON_PATH
    assert settings["GF_AUTH_ANONYMOUS_ENABLED"] == "true"
    assert settings["GF_AUTH_ANONYMOUS_ORG_ROLE"] == "Viewer"
