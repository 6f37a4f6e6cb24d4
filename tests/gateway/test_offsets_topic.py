"""What real clients see of coordinators on brokers."""

import json

import pytest

from kafkasim_protocol.errors import Error
from tests.gateway.conftest import CONFIG
from tests.gateway.raw import batch
from tests.gateway.test_java import tool
from tests.serving import wait_until

TOPIC = "__consumer_offsets"


def on_brokers(cluster, **config):
    config = CONFIG | {"offsets.topic.num.partitions": 1} | config
    topics = {"orders": {"assignment": [[1]]}}
    scenario = {"cluster": {"coordinator": "brokers", "config": config}, "topics": topics}
    cluster.http("PUT", "/api/scenario", scenario)
    cluster.bootstrap_servers = cluster.report()["bootstrap_servers"]


def commit(raw, offset):
    topics = [
        {"name": "orders", "partitions": [{"partition_index": 0, "committed_offset": offset}]}
    ]
    fields = {"group_id": "g", "generation_id_or_member_epoch": -1, "member_id": ""}
    return raw.call("OffsetCommit", 8, **fields, topics=topics)["topics"][0]["partitions"][0]


def test_the_errors_that_clients_meet(cluster):
    on_brokers(cluster, **{"min.insync.replicas": 3, "offsets.commit.timeout.ms": 100})
    raw = cluster.connect()

    def find():
        return raw.call("FindCoordinator", 3, key="g", key_type=0)

    assert find()["error_code"] == Error.COORDINATOR_NOT_AVAILABLE
    wait_until(lambda: find()["error_code"] == 0)
    (topic,) = raw.call("Metadata", 9, topics=[{"name": TOPIC}])["topics"]
    assert topic["is_internal"]
    leader, follower, _ = topic["partitions"][0]["replica_nodes"]
    assert raw.produce(batch((b"k", b"v")), topic=TOPIC)["error_code"] == 17  # INVALID_TOPIC

    coordinator, other = cluster.connect(leader), cluster.connect(follower)
    wait_until(lambda: commit(coordinator, 1)["error_code"] == 0)
    assert commit(other, 2)["error_code"] == Error.NOT_COORDINATOR

    cluster.http("POST", "/api/faults", {"action": "crash", "target": f"broker-{follower}"})
    assert commit(coordinator, 3)["error_code"] == Error.COORDINATOR_NOT_AVAILABLE
    read, stable = (
        coordinator.call("OffsetFetch", 7, group_id="g", topics=None, require_stable=wait)
        for wait in (False, True)
    )
    assert read["topics"][0]["partitions"][0]["committed_offset"] == 1
    assert stable["error_code"] == Error.NOT_COORDINATOR


@pytest.mark.slow
def test_kafkas_own_formatters_read_the_records(cluster):
    on_brokers(cluster)
    cluster.connect().produce(batch(b"a", b"b", b"c"))
    reading = ["--topic=orders", "--group=readers", "--from-beginning", "--max-messages=2"]
    tool(cluster, "consumer.ConsoleConsumer", *reading)
    assert " readers orders 0 2 3 1 " in " ".join(
        tool(cluster, "consumer.group.ConsumerGroupCommand", "--describe", "--all-groups").split()
    )
    tool(cluster, "consumer.group.ConsumerGroupCommand", "--delete", "--group=readers")
    end = cluster.report()["partitions"][f"{TOPIC}/0"]["high_watermark"]

    def formatted(name):
        formatter = f"--formatter=org.apache.kafka.tools.consumer.{name}"
        reading = [f"--topic={TOPIC}", "--partition=0", "--offset=0", f"--max-messages={end}"]
        text = tool(cluster, "consumer.ConsoleConsumer", formatter, *reading)
        return json.loads(f"[{text.replace('}{', '},{')}]")

    *_, committed, removed = formatted("OffsetsMessageFormatter")
    assert committed["key"]["data"] == {"group": "readers", "topic": "orders", "partition": 0}
    assert (committed["value"]["data"]["offset"], removed["value"]) == (2, None)

    stable, empty, removed = formatted("GroupMetadataMessageFormatter")
    assert stable["key"]["data"] == {"group": "readers"}
    group = stable["value"]["data"]
    (member,) = group["members"]
    assert (group["protocol"], group["leader"]) == ("range", member["memberId"])
    assert (member["clientId"], member["sessionTimeout"]) == ("console-consumer", 45_000)
    assert (empty["value"]["data"]["generation"], removed["value"]) == (2, None)
