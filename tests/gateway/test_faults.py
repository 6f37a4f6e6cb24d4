"""What faults do to ports and connections."""

import socket

import pytest

from kafkasim_protocol.errors import Error
from tests.gateway.raw import Raw, batch
from tests.serving import kafkasim, serving, wait_until


def let_pass(cluster, duration="100ms"):
    cluster.http("POST", "/api/clock/advance", {"by": duration})


def refuses(address):
    try:
        Raw(address).close()
    except ConnectionRefusedError:
        return True
    return False


def test_a_crashed_broker_refuses_and_returns_with_its_data(cluster):
    cluster.start({"orders": {"assignment": [[1]]}})
    raw, silent = cluster.connect(), cluster.connect()
    raw.produce(batch(b"kept"))

    cluster.apply("crash", "broker-1")
    assert refuses(cluster.address(1))
    assert raw.next_frame() is silent.next_frame() is None

    cluster.apply("heal")
    wait_until(lambda: not refuses(cluster.address(1)))
    assert [record.value for record in wait_until(cluster.connect().records)] == [b"kept"]


@pytest.mark.parametrize(
    ("action", "target"),
    [("freeze", "broker-1"), ("isolate", "broker-1"), ("isolate", "raw"), ("freeze", "raw")],
)
def test_requests_hang_until_the_fault_is_healed(cluster, action, target):
    old = cluster.connect()
    old.call("ApiVersions")
    cluster.apply(action, target)
    new = cluster.connect()
    for raw in (old, new):
        raw.send("ApiVersions")

    assert cluster.connect(2, "other").call("ApiVersions")["error_code"] == 0
    let_pass(cluster)
    assert not old.has_answer() and not new.has_answer()
    cluster.apply("heal")
    assert old.receive()["error_code"] == new.receive()["error_code"] == 0


def test_a_host_without_power_says_nothing(cluster):
    old = cluster.connect()
    old.call("ApiVersions")
    cluster.apply("power_loss", "broker-1")
    new = cluster.connect()
    new.send("ApiVersions")
    let_pass(cluster)
    assert not old.has_answer() and not new.has_answer()


def test_a_slow_network_delays_only_the_client_that_it_names(cluster):
    slow, quick = cluster.connect(1, "slow"), cluster.connect(1, "quick")
    slow.call("ApiVersions")
    cluster.apply("slow_network", "slow", latency="100ms")
    slow.produce(batch(b"v"))
    quick.produce(batch(b"v"))

    producers = cluster.report()["producers"]
    assert producers["slow"]["latency_ms"]["max"] > 200
    assert producers["quick"]["latency_ms"]["max"] < producers["slow"]["latency_ms"]["max"]


def test_fail_requests_picks_out_a_client(cluster):
    raw, other = cluster.connect(), cluster.connect(1, "other")
    raw.call("ApiVersions")
    cluster.apply("fail_requests", "broker-1", client="raw", error="NOT_ENOUGH_REPLICAS", count=1)
    errors = [client.produce(batch(b"v"))["error_code"] for client in (other, raw, raw)]
    assert errors == [0, Error.NOT_ENOUGH_REPLICAS, 0]

    cluster.apply("fail_requests", "broker-1", api="ApiVersions", error="disconnect")
    raw.send("ApiVersions")
    assert raw.next_frame() is None


def test_a_client_can_be_named_before_it_connects(cluster):
    cluster.apply(
        "fail_requests",
        "broker-1",
        client="late",
        error="NOT_ENOUGH_REPLICAS",
        count=1,
        api="Produce",
    )
    late = cluster.connect(1, "late")
    assert late.produce(batch(b"v"))["error_code"] == Error.NOT_ENOUGH_REPLICAS

    cluster.apply("crash", "client:later")
    later = cluster.connect(1, "later")
    later.send("ApiVersions")
    assert later.next_frame() is None
    cluster.apply("heal", "later")
    assert cluster.connect(1, "later").produce(batch(b"v"))["error_code"] == 0


def test_crashing_a_client_drops_its_connections_until_healed(cluster):
    raw = cluster.connect()
    raw.call("ApiVersions")
    cluster.apply("crash", "raw")
    again = cluster.connect()
    again.send("ApiVersions")
    assert raw.next_frame() is again.next_frame() is None
    cluster.apply("heal")
    assert cluster.connect().produce(batch(b"v"))["error_code"] == 0


def test_a_client_id_cannot_pose_as_another_node(cluster):
    cluster.start(producers={"app": {"topics": ["orders"], "rate": 1, "instances": 2}})
    for client_id in ("broker-1", "Clients", "admin", "app", "app-1", "rack:a\n<b>~1", ""):
        cluster.connect(1, client_id).produce(batch(b"v"))
    producers = cluster.report()["producers"]
    assert [name for name, producer in producers.items() if producer["external"]] == [
        "external-broker-1",
        "external-Clients",
        "external-admin",
        "external-app",
        "external-app-1",
        "rack_a__b__1",
        "anonymous",
    ]


def test_ports_follow_the_brokers(cluster):
    before, raw = cluster.bootstrap_servers.split(","), cluster.connect()
    cluster.apply("add_broker", id=4)
    added = cluster.address(4)
    wait_until(lambda: not refuses(added))
    assert len(cluster.connect(4).call("Metadata")["brokers"]) == 4
    cluster.apply("remove_broker", id=4)
    cluster.wait_until(lambda report: report["bootstrap_servers"].split(",") == before)
    assert refuses(added)

    old_id = raw.call("Metadata")["cluster_id"]
    cluster.http("PUT", "/api/scenario", {"cluster": {"brokers": [{"id": 7, "rack": "a"}]}})
    assert raw.next_frame() is None
    assert (cluster.address(7), refuses(before[1])) == (before[0], True)
    answer = cluster.connect(7).call("Metadata")
    assert (answer["brokers"][0]["rack"], answer["cluster_id"] == old_id) == ("a", False)


def test_ports_count_up_and_the_advertised_host_is_what_clients_hear(tmp_path):
    (scenario := tmp_path / "two.yaml").write_text("cluster: {brokers: 2}")
    first = _free_pair()
    with serving(scenario, "--kafka-port", first, "--advertised-host", "kafka.test") as service:
        assert service.state()["bootstrap_servers"] == f"kafka.test:{first},kafka.test:{first + 1}"
        with Raw(f"127.0.0.1:{first + 1}") as raw:
            assert raw.call("Metadata")["brokers"][0]["host"] == "kafka.test"

            second = kafkasim("serve", scenario, "--port=0", "--kafka-port", first)
            assert (
                second.returncode,
                f"port {first} on 127.0.0.1: it is in use" in second.stderr,
            ) == (2, True)
            assert service.stop() == 0
        assert '"level": "error"' not in service.log()


def _free_pair():
    """Below the range that the kernel hands out, so that nothing takes them meanwhile."""
    for first in range(20_000, 30_000, 2):
        try:
            with (
                socket.create_server(("127.0.0.1", first)),
                socket.create_server(("127.0.0.1", first + 1)),
            ):
                return first
        except OSError:
            continue
    raise AssertionError("no free ports")
