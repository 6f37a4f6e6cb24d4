import signal

import psutil
import pytest

import kafkasim
from kafkasim.service import explainers
from tests.conftest import SMALL
from tests.serving import serving, wait_until

ROUTE = "/api/explanations"
ENDLESS = SMALL | {"duration": "1000d"}


def start(service, **body):
    answer = service.http.post(ROUTE, **body)
    assert answer.status_code == 202, answer.text
    assert answer.headers["location"] == f"{ROUTE}/{answer.json()['id']}"
    return answer.headers["location"]


def outcome(service, path):
    wait_until(lambda: service.get(path)["status"] != "running")
    return service.get(path)


def at_work(service):
    """Its processes, once there are workers among them."""
    own = psutil.Process(service.process.pid)
    wait_until(lambda: all(child.children() for child in own.children()))
    return own.children(recursive=True)


def gone(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(running, processes))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('"isolated-leeder"', "did you mean isolated-leader?"),
        ("topics: {a: {partitons: 1}}", "line 1: topics.a.partitons"),
        ("{topics: {}, timeline: [{at: 1s, action: crash, target: x}]}", "there is no node x"),
    ],
)
def test_a_bad_scenario_starts_nothing(service, body, cause):
    before = service.get(ROUTE)
    answer = service.http.post(ROUTE, content=body)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]
    assert service.get(ROUTE) == before


def test_an_unknown_id_is_404(service):
    for method in ("GET", "DELETE"):
        assert service.http.request(method, f"{ROUTE}/999999").status_code == 404


@pytest.mark.slow
def test_with_no_body_it_explains_the_live_run_and_leaves_it_alone(service):
    service.advance("8s")
    digest = service.state()["digest"]
    ended = outcome(service, path := start(service))
    assert (ended["status"], ended["runs"]) == ("done", ended["result"]["runs"])
    assert ended["result"] == kafkasim.explain(service.get("/api/scenario"), jobs=1)
    (finding,) = ended["result"]["findings"]
    assert finding["cures"][0]["set"] == ["consumers.billing.config.auto.offset.reset=earliest"]
    assert service.state()["digest"] == digest
    assert service.http.delete(path).json() == ended
    assert service.get(ROUTE)[-1] | {"result": ended["result"]} == ended


@pytest.mark.slow
def test_a_scenario_that_cannot_boot_fails_with_the_cause(service):
    ended = outcome(service, start(service, json="too-many-replicas"))
    assert (ended["status"], ended["result"]) == ("failed", None)
    assert "INVALID_REPLICATION_FACTOR" in ended["detail"]


@pytest.mark.slow
def test_only_two_run_at_a_time_and_cancelling_leaves_no_process(service):
    paths = [start(service, json=ENDLESS) for _ in range(2)]
    processes = at_work(service)
    refused = service.http.post(ROUTE)
    assert refused.status_code == 429
    assert "the limit is 2" in refused.json()["detail"]
    assert service.advance("1s")["time"] == 1
    for path in paths:
        cancelled = service.http.delete(path).json()
        assert (cancelled["status"], cancelled["result"]["stopped"]) == ("cancelled", "interrupted")
    assert not any(process.is_running() for process in processes)
    assert service.http.delete(start(service, json=ENDLESS)).json()["status"] == "cancelled"


@pytest.mark.slow
def test_a_killed_process_fails_its_explanation(service):
    path = start(service, json=ENDLESS)
    processes = at_work(service)
    psutil.Process(service.process.pid).children()[0].kill()
    assert "its process ended early" in outcome(service, path)["detail"]
    wait_until(lambda: gone(processes))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_service(number):
    with serving("retry-duplicates", "--paused") as service:
        start(service, json=ENDLESS)
        processes = at_work(service)
        if service.stop(number) == 0:
            assert gone(processes)
        else:
            assert number == signal.SIGKILL
            wait_until(lambda: gone(processes))
        assert "Traceback" not in service.log()


def test_the_oldest_that_has_ended_makes_room(monkeypatch):
    class Idle:
        def __init__(self, number, *_):
            self.ended = explainers.threading.Event()
            if number > 1:
                self.ended.set()

    monkeypatch.setattr(explainers, "Explanation", Idle)
    jobs = explainers.Explainers()
    for _ in range(22):
        jobs.start("name", b"", "origin")
    assert list(jobs.kept) == [1, *range(4, 23)]
