import pytest

from kafkasim.metrics.labels import Labels
from tests.metrics.scrapes import Scrape
from tests.serving import kafkasim, serving


@pytest.fixture(scope="module")
def strimzi():
    with serving("leader-crash", "--paused", env={"KAFKASIM_LABELS": "Strimzi"}) as service:
        yield service


def series(body, **target):
    samples = Scrape(body).samples
    return [(s.name, sorted((s.labels | target).items()), s.value) for s in samples]


def test_the_targets_together_give_what_metrics_does(strimzi):
    found = series(strimzi.http.get("/metrics/cluster").content)
    for target in strimzi.get("/metrics/targets"):
        assert target["targets"] == [f"127.0.0.1:{strimzi.port}"]
        labels = target["labels"]
        assert labels.pop("instance") == labels["node"]
        body = strimzi.http.get(labels.pop("__metrics_path__")).content
        assert not any(labels.keys() & sample.labels.keys() for sample in Scrape(body).samples)
        found += series(body, **labels)
    assert sorted(found) == sorted(series(strimzi.http.get("/metrics").content))


@pytest.mark.parametrize(("fault", "state"), [("crash", "down"), ("freeze", "frozen")])
def test_a_node_that_cannot_answer_stays_a_target_and_fails_its_scrape(strimzi, fault, state):
    before = strimzi.get("/metrics/targets")
    strimzi.post("/api/faults", action=fault, target="broker-2")
    refused = strimzi.http.get("/metrics/nodes/broker-2")
    assert (refused.status_code, refused.json()) == (503, {"detail": f"broker-2 is {state}"})
    assert strimzi.http.get("/metrics/nodes/broker-1").status_code == 200
    assert strimzi.get("/metrics/targets") == before
    strimzi.http.delete("/api/faults")
    assert strimzi.http.get("/metrics/nodes/broker-2").status_code == 200


def test_only_servers_have_targets(strimzi):
    assert strimzi.http.get("/metrics/nodes/broker-9").status_code == 404
    nodes = {target["labels"]["node"] for target in strimzi.get("/metrics/targets")}
    assert nodes == {"broker-1", "broker-2", "broker-3", "controller-1"}


def test_strimzis_labels(run):
    scrape = run.at(10, Labels.STRIMZI)
    assert all(s.labels["namespace"] == s.labels["strimzi_io_cluster"] for s in scrape.samples)
    pod = "kubernetes_pod_name"
    leaders = scrape.by(pod, "kafka_server_replicamanager_leadercount", container="kafka")
    assert leaders == {"kafkasim-kafka-1": 1, "kafkasim-kafka-2": 1, "kafkasim-kafka-3": 0}
    active = "kafka_controller_kafkacontroller_activecontrollercount"
    assert scrape.by(pod, active, strimzi_io_name="kafkasim-kafka") == {"kafkasim-controller-1": 1}
    assert scrape.by(pod, "kafka_brokers") == {"kafkasim-kafka-exporter": 3}


def test_an_unknown_style_of_labels_is_refused():
    result = kafkasim("serve", "--labels", "strimsi")
    assert result.returncode == 2
    assert result.stderr == "error: --labels: must be plain or strimzi, not 'strimsi'\n"
