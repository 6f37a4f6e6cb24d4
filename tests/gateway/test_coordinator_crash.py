"""Real clients read under both group protocols while their coordinator, a broker, crashes."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.gateway.conftest import CONFIG
from tests.gateway.java_tools import java
from tests.serving import PATIENCE, wait_until

pytestmark = pytest.mark.slow

PROTOCOLS = ("classic", "consumer")  # Each is also the name of a group and of its one client.


@pytest.fixture
def cluster(cluster):
    """One partition of offsets, so that both groups have the same coordinator."""
    config = CONFIG | {"offsets.topic.num.partitions": 1}
    cluster.start(cluster={"brokers": 3, "coordinator": "brokers", "config": config})
    return cluster


def committed(cluster, offset):
    groups = cluster.report()["groups"]
    return all(groups.get(name, {}).get("committed") == {"orders/0": offset} for name in PROTOCOLS)


def go_through_a_crash(cluster, poll=lambda: None):
    cluster.apply("produce", topic="orders", value="before")
    wait_until(lambda: poll() or committed(cluster, 1))
    before = cluster.report()["groups"]
    cluster.apply("crash", "coordinator:classic")
    cluster.apply("produce", topic="orders", value="after")
    wait_until(lambda: poll() or committed(cluster, 2))
    for name, group in cluster.report()["groups"].items():
        assert group["coordinator"] not in (None, before[name]["coordinator"])
        assert (group["protocol"], group["state"], group["members"]) == (name, "Stable", 1)
        assert group["generation"] == before[name]["generation"]


def test_confluent_kafka(cluster):
    from confluent_kafka import Consumer

    common = {
        "bootstrap.servers": cluster.bootstrap_servers,
        "auto.offset.reset": "earliest",
        "auto.commit.interval.ms": 100,
    }
    consumers = {
        name: Consumer(common | dict.fromkeys(("group.id", "client.id", "group.protocol"), name))
        for name in PROTOCOLS
    }
    read = {name: [] for name in PROTOCOLS}

    def poll():
        for name, consumer in consumers.items():
            read[name] += [m.value() for m in consumer.consume(10, 0.02) if not m.error()]

    try:
        for consumer in consumers.values():
            consumer.subscribe(["orders"])
        go_through_a_crash(cluster, poll)
    finally:
        for consumer in consumers.values():
            consumer.close()
    assert read == {name: [b"before", b"after"] for name in PROTOCOLS}
    cluster.wait_until(lambda report: all(g["state"] == "Empty" for g in report["groups"].values()))


def test_the_java_client_and_the_groups_tool(cluster):
    servers = cluster.bootstrap_servers
    tool = ["org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", "--bootstrap-server"]
    java(*tool, servers, "--list")  # Which also skips this test early, if there is no Java.
    with ThreadPoolExecutor() as threads:
        client = threads.submit(java, Path(__file__).parent / "java/BothProtocols.java", servers)
        try:
            go_through_a_crash(cluster)
            described = java(*tool, servers, "--describe", "--all-groups", "--state", "--verbose")
            members = java(*tool, servers, "--describe", "--all-groups", "--members", "--verbose")
        finally:
            cluster.apply("produce", topic="orders", value="end")
        read = client.result(PATIENCE)
    assert sorted(read.splitlines()) == [f"{name} before after end" for name in PROTOCOLS]
    assert " range Stable - - 1 " in " ".join(described.split()) + " "
    assert " uniform Stable 2 2 1 " in " ".join(described.split()) + " "
    assert members.count("orders:0") == 3  # Each member's, and the target of the newer one.
