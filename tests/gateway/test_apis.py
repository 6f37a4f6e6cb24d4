"""Every advertised version of every API does its job."""

import re
import time
from pathlib import Path

import pytest

from kafkasim.gateway.exchange import APIS
from kafkasim_protocol.consumer_protocol import Subscription, encode_assignment, encode_subscription
from kafkasim_protocol.errors import Error
from tests.gateway.raw import KEYS, NOW, batch, frame, framed, read_batches
from tests.serving import wait_until

SUBSCRIPTION = encode_subscription(Subscription(("orders",)))


def versions(api):
    return APIS[KEYS[api]].versions


def in_step(*apis):
    """Versions of several APIs to use together, until each has had all of its own."""
    ranges = [versions(api) for api in apis]
    return [[r[min(n, len(r) - 1)] for r in ranges] for n in range(max(map(len, ranges)))]


def orders(**partition):
    return [{"name": "orders", "partitions": [{"partition_index": 0, **partition}]}]


def only(answer):
    (topic,) = answer["topics"]
    (partition,) = topic["partitions"]
    return partition


def test_api_versions(cluster):
    raw = cluster.connect()
    for version in versions("ApiVersions"):
        keys = raw.call("ApiVersions", version)["api_keys"]
        assert {"api_key": 1, "min_version": 4, "max_version": 18} in keys
        assert len(keys) == 45

    too_new = frame(18, 4, {})
    raw.socket.sendall(too_new[:6] + b"\0\x63" + too_new[8:])
    assert raw.next_frame()[4:] == bytes([0, 35, 0, 0, 0, 1, 0, 18, 0, 0, 0, 4])


def test_the_manual_lists_the_versions_that_work():
    manual = (Path(__file__).parents[2] / "docs" / "clients.md").read_text()
    listed = re.findall(r"\| (\w+) \| (\d+)-(\d+) ", manual)
    working = {api.name: api.versions for api in APIS.values()}
    assert {name: range(int(low), int(high) + 1) for name, low, high in listed} == working


def test_metadata_describe_cluster_and_find_coordinator(cluster):
    raw = cluster.connect(2)
    addresses = {b: cluster.address(b) for b in (1, 2, 3)}
    for version in versions("Metadata"):
        answer = raw.call("Metadata", version, topics=None if version else [])
        assert {b["node_id"]: f"{b['host']}:{b['port']}" for b in answer["brokers"]} == addresses
        assert (only(answer)["leader_id"], only(answer)["isr_nodes"]) == (1, [1, 2, 3])
    by_id = [{"topic_id": answer["topics"][0]["topic_id"]}, {"topic_id": b"?" * 16}]
    found = raw.call("Metadata", topics=by_id)["topics"]
    assert [(t["name"], t["error_code"]) for t in found] == [("orders", 0), (None, 100)]

    for version in versions("DescribeCluster"):
        described = raw.call("DescribeCluster", version)
        assert [broker["broker_id"] for broker in described["brokers"]] == [1, 2, 3]
        assert described["cluster_id"] == answer["cluster_id"]
    for version in versions("FindCoordinator"):
        found = raw.call("FindCoordinator", version, key="g", coordinator_keys=["g"])
        found = found.get("coordinators", [found])[0]
        assert f"{found['host']}:{found['port']}" == addresses[1]  # "g" hashes to 3 of 50.


def test_produce_and_fetch(cluster):
    raw = cluster.connect()
    for offset, (produce, fetch) in enumerate(in_step("Produce", "Fetch")):
        data = batch((b"k", b"%d" % offset * 99, [("h", None)]), codec=offset % 5)
        assert raw.produce(data, produce)["base_offset"] == offset
        fetched = raw.fetch(offset, fetch)
        assert (fetched["records"][16:], fetched["high_watermark"]) == (data[16:], offset + 1)

    assert raw.fetch(99)["error_code"] == Error.OFFSET_OUT_OF_RANGE
    assert raw.produce(data, topic="nope")["error_code"] == Error.UNKNOWN_TOPIC_OR_PARTITION
    assert cluster.connect(2).produce(data)["error_code"] == Error.NOT_LEADER_OR_FOLLOWER


def test_a_fetch_session_tells_only_the_news(cluster):
    cluster.start({"orders": {"assignment": [[1], [1]]}})
    raw = cluster.connect()

    def fetch(epoch, session=0, forget=(), **offsets):
        wanted = [
            {"partition": int(name[1]), "fetch_offset": offset, "partition_max_bytes": 1000}
            for name, offset in offsets.items()
        ]
        answer = raw.call(
            "Fetch",
            session_id=session,
            session_epoch=epoch,
            topics=[{"topic": "orders", "partitions": wanted}],
            forgotten_topics_data=[{"topic": "orders", "partitions": forget}],
        )
        told = [p["partition_index"] for t in answer["responses"] for p in t["partitions"]]
        return answer["error_code"], answer["session_id"], told

    _, session, told = fetch(0, p0=0, p1=0)
    assert session and told == [0, 1]
    assert fetch(1, session) == (0, session, [])
    raw.produce(batch(b"a"))
    assert fetch(2, session) == (0, session, [0])
    assert fetch(3, session, p0=1) == (0, session, [])
    assert fetch(3, session) == (71, 0, [])
    assert fetch(4, session + 1) == (70, 0, [])
    raw.produce(batch(b"b"))
    assert fetch(4, session, forget=[0]) == (0, session, [])
    assert fetch(-1, session, p1=0) == (0, 0, [1])
    assert fetch(5, session) == (70, 0, [])


def test_timestamps_are_on_the_wall_clock(cluster):
    raw, now = cluster.connect(), int(time.time() * 1000)
    assert raw.produce(batch(b"v", timestamp=now))["error_code"] == 0
    assert raw.produce(batch(b"v", timestamp=now + 7_200_000))["error_code"] == 32

    cluster.apply("add_producer", name="app", topics=["orders"], rate=1, limit=1)
    (simulated,) = wait_until(lambda: raw.records(1))
    assert now - 60_000 < simulated.timestamp <= time.time() * 1000
    assert simulated.value.startswith(b"app#0...")


def test_retention_goes_by_a_real_clients_timestamps(cluster):
    config = {"retention.ms": 600_000, "segment.ms": 1000}
    chores = {"log.initial.task.delay.ms": 0, "log.retention.check.interval.ms": 100}
    cluster.start({"orders": {"assignment": [[1]], "config": config}}, chores)
    raw, now = cluster.connect(), int(time.time() * 1000)
    raw.produce(batch(b"old", timestamp=now - 700_000))
    raw.produce(batch(b"new", timestamp=now))

    cluster.wait_until(lambda report: report["partitions"]["orders/0"]["log_start_offset"] == 1)
    assert [record.value for record in raw.records(1)] == [b"new"]


def test_compaction_of_a_real_clients_records(cluster):
    config = {"cleanup.policy": "compact", "segment.ms": 1000}
    cluster.start(
        {"orders": {"assignment": [[1]], "config": config}}, {"log.cleaner.backoff.ms": 100}
    )
    raw = cluster.connect()
    assert raw.produce(batch(b"no key"))["error_code"] == Error.INVALID_RECORD
    raw.produce(batch((b"a", b"1"), (b"b", b"2", [("h", b"x")]), (b"a", None), codec=1))
    raw.produce(batch((b"c", b"4"), timestamp=NOW + 5000))

    wait_until(lambda: len(raw.records()) == 3)
    assert [(r.offset, r.key, r.value, list(r.headers)) for r in raw.records()] == [
        (1, b"b", b"2", [("h", b"x")]),
        (2, b"a", None, []),
        (3, b"c", b"4", []),
    ]


def test_offsets_and_deleting_records(cluster):
    raw = cluster.connect()
    raw.produce(batch(*[b"v"] * 10))
    for version in versions("ListOffsets"):
        found = [
            only(raw.call("ListOffsets", version, topics=orders(timestamp=t)))
            for t in (-2, -1, NOW + 4, -3)
        ]
        assert [answer["offset"] for answer in found] == [0, 10, 4, 9 if version >= 7 else -1]
    for version in versions("OffsetForLeaderEpoch"):
        topics = [{"topic": "orders", "partitions": [{"partition": 0, "leader_epoch": 0}]}]
        assert only(raw.call("OffsetForLeaderEpoch", version, topics=topics))["end_offset"] == 10

    for version in versions("DeleteRecords"):
        answer = raw.call(
            "DeleteRecords", version, topics=orders(offset=version + 1), timeout=30_000
        )
        assert only(answer)["low_watermark"] == version + 1
        logs = cluster.report()["partitions"]["orders/0"]["logs"].values()
        assert [log["log_start_offset"] for log in logs] == [version + 1] * 3
    assert only(raw.call("DeleteRecords", topics=orders(offset=11)))["error_code"] == 1
    assert only(raw.call("ListOffsets", topics=orders(timestamp=0)))["timestamp"] == NOW + 3

    cluster.apply("isolate", "broker-2", from_="broker-1")
    late = raw.call("DeleteRecords", topics=orders(offset=-1), timeout=150)
    assert only(late)["error_code"] == Error.REQUEST_TIMED_OUT


def test_producer_ids_and_what_is_refused(cluster):
    raw = cluster.connect()
    wait_until(lambda: not raw.call("InitProducerId")["error_code"])
    ids = [raw.call("InitProducerId", v)["producer_id"] for v in versions("InitProducerId")]
    assert ids == [1, 2, 3, 4, 5, 6]

    for version in versions("SaslHandshake"):
        assert raw.call("SaslHandshake", version, mechanism="PLAIN")["error_code"] == 34
    raw.socket.sendall(framed(b"\0\x4c\0\1\0\0\0\1\0\0"))  # ShareGroupHeartbeat.
    assert raw.next_frame() is None
    wait_until(lambda: "API key 76 are not supported" in cluster.log())


def test_a_groups_life(cluster):
    raw = cluster.connect()
    apis = "JoinGroup SyncGroup Heartbeat OffsetCommit OffsetFetch DescribeGroups LeaveGroup"
    assignment = encode_assignment(["orders/0"])
    for join, sync, beat, commit, fetch, describe, leave in in_step(*apis.split()):
        joined = raw.join(group := f"g{join}", SUBSCRIPTION, join)
        me = {"group_id": group, "member_id": joined["member_id"], "generation_id": 1}
        assert (joined["leader"], joined["members"][0]["metadata"]) == (
            me["member_id"],
            SUBSCRIPTION,
        )
        synced = raw.call("SyncGroup", sync, **me, assignments=[me | {"assignment": assignment}])
        assert synced["assignment"] == assignment
        assert raw.call("Heartbeat", beat, **me)["error_code"] == 0

        topics = orders(committed_offset=join, committed_metadata="note")
        answer = raw.call(
            "OffsetCommit", commit, **me, generation_id_or_member_epoch=1, topics=topics
        )
        assert only(answer)["error_code"] == 0
        asked = {"group_id": group, "topics": [{"name": "orders", "partition_indexes": [0, 1]}]}
        answer = raw.call("OffsetFetch", fetch, **asked, groups=[asked])
        found = answer.get("groups", [answer])[0]["topics"][0]["partitions"]
        assert [(p["committed_offset"], p["metadata"]) for p in found] == [(join, "note"), (-1, "")]

        (described,) = raw.call("DescribeGroups", describe, groups=[group])["groups"]
        assert (described["group_state"], described["protocol_data"]) == ("Stable", "range")
        assert described["members"][0]["member_assignment"] == assignment
        assert raw.call("DeleteGroups", groups_names=[group])["results"][0]["error_code"] == 68
        assert only(raw.call("OffsetDelete", group_id=group, topics=orders()))["error_code"] == 86
        assert raw.call("LeaveGroup", leave, **me, members=[me])["error_code"] == 0
        assert raw.call("Heartbeat", beat, **me)["error_code"] == Error.UNKNOWN_MEMBER_ID

    brokers = [cluster.connect(broker) for broker in (1, 2, 3)]
    for version in versions("ListGroups"):
        listed = [g["group_id"] for b in brokers for g in b.call("ListGroups", version)["groups"]]
        assert sorted(listed) == [f"g{n}" for n in range(10)]
    assert raw.call("ListGroups", states_filter=["Stable"])["groups"] == []
    for version in versions("DeleteGroups"):
        results = raw.call("DeleteGroups", version, groups_names=[f"g{version}", "x"])["results"]
        assert [result["error_code"] for result in results] == [0, Error.GROUP_ID_NOT_FOUND]
    assert raw.call("DescribeGroups", 5, groups=["g0"])["groups"][0]["group_state"] == "Dead"
    assert only(raw.call("OffsetDelete", group_id="g9", topics=orders()))["error_code"] == 0
    assert cluster.report()["groups"]["g9"]["committed"] == {}
    large = orders(committed_offset=1, committed_metadata="x" * 4097)
    assert only(raw.call("OffsetCommit", group_id="g9", topics=large))["error_code"] == 12


def test_topics(cluster):
    raw = cluster.connect()
    for create, grow, delete in in_step("CreateTopics", "CreatePartitions", "DeleteTopics"):
        topic = {"name": "t", "num_partitions": 2, "replication_factor": 3}
        (made,) = raw.call("CreateTopics", create, topics=[topic])["topics"]
        assert (made["error_code"], made.get("num_partitions", 2)) == (0, 2)
        assert create < 5 or "retention.ms" in [config["name"] for config in made["configs"]]
        raw.call("CreatePartitions", grow, topics=[{"name": "t", "count": 3, "assignments": None}])
        assert list(cluster.report()["partitions"]) == ["orders/0", "t/0", "t/1", "t/2"]
        raw.call("DeleteTopics", delete, topic_names=["t"], topics=[made | {"name": None}])
        assert list(cluster.report()["partitions"]) == ["orders/0"]


@pytest.mark.parametrize(
    ("topic", "error"),
    [
        ({"name": "orders"}, Error.TOPIC_ALREADY_EXISTS),
        ({"name": "a b"}, Error.INVALID_TOPIC_EXCEPTION),
        ({"replication_factor": 4}, Error.INVALID_REPLICATION_FACTOR),
        ({"num_partitions": 2**31 - 1}, Error.POLICY_VIOLATION),
        ({"configs": [{"name": "retention.ms", "value": None}]}, Error.INVALID_CONFIG),
        ({"assignments": [{"partition_index": 1, "broker_ids": [1]}]}, 39),
    ],
)
def test_a_topic_that_is_refused(cluster, topic, error):
    topic = {"name": "t", "num_partitions": -1, "replication_factor": -1} | topic
    assert (
        cluster.connect().call("CreateTopics", topics=[topic])["topics"][0]["error_code"] == error
    )


def test_configs(cluster):
    cluster.start(config={"ssl.key.password": "hunter2", "log.retention.ms": 5000})
    raw = cluster.connect()
    topic = {"resource_type": 2, "resource_name": "orders", "configuration_keys": None}

    def described(resource, version=None):
        (result,) = raw.call("DescribeConfigs", version, resources=[resource])["results"]
        return {c["name"]: (c["value"], c["config_source"]) for c in result["configs"]}

    for version, operation, policy in [(0, 2, "delete,compact"), (1, 3, "delete")]:
        change = {"name": "cleanup.policy", "config_operation": operation, "value": "compact"}
        raw.call("IncrementalAlterConfigs", version, resources=[topic | {"configs": [change]}])
        wait_until(lambda policy=policy: described(topic)["cleanup.policy"] == (policy, 1))
    for version in versions("DescribeConfigs"):
        configs = described(topic, version)
        assert (configs["retention.ms"], configs["retention.bytes"]) == (("5000", 4), ("-1", 5))
    broker = described(topic | {"resource_type": 4, "resource_name": "1"})
    assert broker["ssl.key.password"] == (None, 4)


@pytest.mark.parametrize(
    ("kind", "name", "setting"),
    [
        (2, "orders", "cleanup.policy"),
        (4, "1", "log.cleanup.policy"),
        (4, "", "log.cleanup.policy"),
    ],
)
def test_a_list_is_changed_from_its_default_and_not_from_what_it_inherits(
    cluster, kind, name, setting
):
    cluster.start(config={"log.cleanup.policy": "compact"})
    raw = cluster.connect()
    resource = {"resource_type": kind, "resource_name": name, "configuration_keys": [setting]}

    def values():
        (result,) = raw.call("DescribeConfigs", resources=[resource])["results"]
        return [config["value"] for config in result["configs"]]

    def alter(operation, value):
        before = values()
        change = {"name": setting, "config_operation": operation, "value": value}
        answer = raw.call("IncrementalAlterConfigs", resources=[resource | {"configs": [change]}])
        assert answer["responses"][0]["error_code"] == 0
        wait_until(lambda: values() != before)
        return values()

    append, subtract = 2, 3
    assert alter(append, "delete") == ["delete"]
    assert alter(append, "compact") == ["delete,compact"]
    assert alter(subtract, "delete") == ["compact"]
    assert alter(append, "delete") == ["compact,delete"]


def test_reassignment_elections_and_log_dirs(cluster):
    raw = cluster.connect()
    size = len(data := batch(b"v"))
    raw.produce(data)
    for version in versions("DescribeLogDirs"):
        (log_dir,) = raw.call("DescribeLogDirs", version, topics=None)["results"]
        assert (log_dir["log_dir"], only(log_dir)["partition_size"]) == ("/tmp/kafka-logs", size)

    for version in versions("ElectLeaders"):
        replicas = [[2, 1, 3], [3, 2, 1], [1, 2, 3]][version]
        raw.call("AlterPartitionReassignments", topics=orders(replicas=replicas))
        (result,) = wait_until(
            lambda v=version: raw.call("ElectLeaders", v, topic_partitions=None)[
                "replica_election_results"
            ]
        )
        assert result["partition_result"][0]["error_code"] == 0
        assert cluster.report()["partitions"]["orders/0"]["leader"] == replicas[0]

    cluster.apply("add_broker", id=4)
    cluster.wait_until(lambda report: not report["brokers"]["4"]["fenced"])
    cluster.apply("isolate", "broker-4", from_="brokers")
    raw.call("AlterPartitionReassignments", topics=orders(replicas=[1, 2, 4]))
    wait_until(lambda: raw.call("ListPartitionReassignments")["topics"])
    moving = only(raw.call("ListPartitionReassignments"))
    assert (moving["adding_replicas"], moving["removing_replicas"]) == ([4], [3])
    raw.call("AlterPartitionReassignments", topics=orders(replicas=None))
    assert cluster.report()["partitions"]["orders/0"]["replicas"] == [1, 2, 3]
    assert [record.value for record in read_batches(raw.fetch()["records"])] == [b"v"]
