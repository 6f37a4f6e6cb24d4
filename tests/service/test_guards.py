import pytest

from kafkasim.service.access import Access
from tests.serving import kafkasim, serving


@pytest.mark.parametrize("origin", ["https://other.invalid", "http://127.0.0.1:1", "null"])
def test_another_origin_may_not_write(service, origin):
    crash = {"action": "crash", "target": "app"}
    answer = service.http.post("/api/faults", json=crash, headers={"Origin": origin})
    assert (answer.status_code, service.get("/api/faults")) == (403, [])
    assert origin in answer.json()["detail"]
    assert service.http.post("/api/faults", json=crash, headers={"Origin": service.url}).is_success


@pytest.mark.parametrize(
    ("host", "status"),
    [("LocalHost:1", 200), ("[::1]:80", 200), ("other.invalid", 403), ("localhost.invalid", 403)],
)
def test_loopback_expects_its_own_names(service, host, status):
    assert service.http.get("/healthz", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "host",
    [
        "localhost:1@evil.test",
        "[::1",
        "localhost:abc",
        "localhost:",
        "[::1]x",
        "::1",
        "[::1]:70000",
    ],
)
def test_a_host_is_a_name_or_an_address_with_at_most_a_port(service, host):
    answer = service.http.get("/healthz", headers={"Host": host})
    assert (answer.status_code, "numeric port" in answer.json()["detail"]) == (403, True)


def test_off_loopback_hosts_are_checked_only_if_some_are_named():
    assert Access.on("0.0.0.0", "0.0.0.0", [], "") == Access(None, None)
    named = Access.on("0.0.0.0", "0.0.0.0", ["Sim:8080"], None)
    assert named.hosts == {"sim", "localhost", "127.0.0.1", "::1"}


def test_a_token_guards_the_api_alone():
    with serving("--paused", "--allow-host=sim", env={"KAFKASIM_TOKEN": "sesame"}) as service:

        def status(path, authorization=None):
            headers = {"Host": "sim:9"} | (
                {"Authorization": authorization} if authorization else {}
            )
            return service.http.get(path, headers=headers).status_code

        assert [status(path) for path in ("/", "/healthz", "/metrics", "/openapi.json")] == [
            200
        ] * 4
        wrong = (None, "Bearer sesam", "Basic sesame", b"Bearer s\xe9same")
        assert [status("/api/state", given) for given in wrong] == [401] * 4
        assert status("/%61pi/state") == 401
        assert status("/api/state", "bearer sesame") == 200
        refused = kafkasim("status", "--url", service.url)
        assert (refused.returncode, "needs a token" in refused.stderr) == (2, True)
        assert kafkasim("status", "--url", service.url, "--token=sesame").returncode == 0
        assert "sesame" not in service.log()
