"""The requests of the consumer protocol (KIP-848), and the versions that came with it."""

import pytest

from kafkasim_protocol.consumer_protocol import Subscription, encode_assignment, encode_subscription
from kafkasim_protocol.errors import Error
from tests.gateway.raw import batch, fetch_request
from tests.serving import wait_until

TOPICS = {"orders": {"assignment": [[1, 2, 3], [1, 2, 3]]}}
SUBSCRIPTION = encode_subscription(Subscription(("orders",)))
GROUP_RESOURCE = {"resource_type": 32, "resource_name": "g"}


def beat(raw, member, epoch, owned=None, version=None, **fields):
    topics = None if owned is None else [{"topic_id": raw.topic_id(), "partitions": owned}]
    request = {"group_id": "g", "member_id": member, "member_epoch": epoch}
    return raw.call(
        "ConsumerGroupHeartbeat", version, **request | {"topic_partitions": topics} | fields
    )


def join(raw, member, **fields):
    usual = {"rebalance_timeout": 30_000, "subscribed_topic_names": ["orders"]}
    return beat(raw, member, 0, **usual | {"topic_partitions": []} | fields)


def given(answer):
    topics = answer["assignment"]["topic_partitions"]
    return answer["member_epoch"], [number for topic in topics for number in topic["partitions"]]


def commit(raw, member, epoch, version=None, group="g"):
    topics = [{"name": "orders", "partitions": [{"partition_index": 0, "committed_offset": 0}]}]
    fields = {"member_id": member, "generation_id_or_member_epoch": epoch, "topics": topics}
    answer = raw.call("OffsetCommit", version, group_id=group, **fields)
    return answer["topics"][0]["partitions"][0]["error_code"]


def test_a_partition_is_handed_over_step_by_step(cluster):
    cluster.start(TOPICS)
    one, two = cluster.connect(client_id="one"), cluster.connect(client_id="two")
    assert given(join(one, "a")) == (1, [0, 1])
    assert beat(one, "a", 1, [0, 1])["assignment"] is None
    joined = join(two, "", version=0)
    b = joined["member_id"]
    assert given(joined) == (2, [])
    assert given(beat(one, "a", 1)) == (1, [0])
    assert commit(one, "a", 1) == 0
    assert beat(two, b, 2)["assignment"] is None

    for version in (0, 1):
        (described,) = one.call("ConsumerGroupDescribe", version, group_ids=["g"])["groups"]
        assert (described["group_state"], described["assignor_name"]) == ("Reconciling", "uniform")
        assert [m["member_epoch"] for m in described["members"]] == [1, 2]
    (target,) = described["members"][1]["target_assignment"]["topic_partitions"]
    assert (target["topic_name"], target["partitions"]) == ("orders", [1])

    assert beat(one, "a", 1, [0])["member_epoch"] == 2
    assert given(beat(two, b, 2)) == (2, [1])
    assert cluster.report()["consumers"]["two"]["assignment"] == ["orders/1"]
    assert beat(one, "a", 1, [0])["member_epoch"] == 2  # As if the answer had been lost.
    assert beat(one, "a", 1, [0, 1])["error_code"] == Error.FENCED_MEMBER_EPOCH
    assert beat(one, "a", 3)["error_code"] == Error.FENCED_MEMBER_EPOCH
    assert commit(one, "a", 1) == Error.STALE_MEMBER_EPOCH
    assert commit(one, "a", 2, version=8) == Error.UNSUPPORTED_VERSION
    assert commit(one, "c", 2) == Error.UNKNOWN_MEMBER_ID
    asked = [{"group_id": "g", "member_id": "a", "member_epoch": 1, "topics": None}]
    assert one.call("OffsetFetch", groups=asked)["groups"][0]["error_code"] == 113
    assert one.call("DescribeGroups", groups=["g"])["groups"][0]["error_code"] == 69

    def listed(kind):
        answers = (cluster.connect(n).call("ListGroups", types_filter=[kind]) for n in (1, 2, 3))
        return [group["group_id"] for answer in answers for group in answer["groups"]]

    assert (listed("Consumer"), listed("classic")) == (["g"], [])


def test_a_member_that_never_lets_go_is_removed_after_its_rebalance_timeout(cluster):
    cluster.start(TOPICS)
    raw = cluster.connect()
    join(raw, "a", rebalance_timeout=50)
    join(raw, "b")
    wait_until(lambda: beat(raw, "a", 1)["error_code"] == Error.UNKNOWN_MEMBER_ID)
    assert given(beat(raw, "b", 2)) == (3, [0, 1])


def test_heartbeats_that_are_refused_make_no_group(cluster):
    raw = cluster.connect()
    for fields, error in (
        ({"member_id": ""}, Error.INVALID_REQUEST),
        ({"group_id": " "}, Error.INVALID_REQUEST),
        ({"rebalance_timeout": -1}, Error.INVALID_REQUEST),
        ({"topic_partitions": None}, Error.INVALID_REQUEST),
        ({"subscribed_topic_names": None}, Error.INVALID_REQUEST),
        ({"member_epoch": -2}, Error.INVALID_REQUEST),
        ({"member_epoch": 1}, Error.GROUP_ID_NOT_FOUND),
        ({"server_assignor": "sticky"}, Error.UNSUPPORTED_ASSIGNOR),
        ({"subscribed_topic_regex": "(?=x)"}, Error.INVALID_REGULAR_EXPRESSION),  # Not in RE2.
    ):
        assert join(raw, "a", **fields)["error_code"] == error, fields
    assert cluster.report()["groups"] == {}
    assert (commit(raw, "a", 1, 8), commit(raw, "a", 1, 9)) == (22, 69)


def test_a_regular_expression_is_resolved_after_the_heartbeat_that_brings_it(cluster):
    cluster.start(TOPICS | {"old-orders": {}})
    raw = cluster.connect()
    pattern = {"subscribed_topic_names": None, "subscribed_topic_regex": "ord[[:alpha:]]+"}
    assert given(join(raw, "a", **pattern)) == (1, [])
    assert given(beat(raw, "a", 1)) == (2, [0, 1])


@pytest.mark.parametrize(("value", "error", "interval"), [("9000", 0, 9000), ("50", 40, 200)])
def test_a_groups_settings(cluster, value, error, interval):
    raw, name = cluster.connect(), "consumer.heartbeat.interval.ms"
    change = GROUP_RESOURCE | {"configs": [{"name": name, "config_operation": 0, "value": value}]}
    (answer,) = raw.call("IncrementalAlterConfigs", resources=[change])["responses"]
    assert answer["error_code"] == error
    assert join(raw, "a")["heartbeat_interval"] == interval

    def described():
        asked = GROUP_RESOURCE | {"configuration_keys": [name]}
        (config,) = raw.call("DescribeConfigs", resources=[asked])["results"][0]["configs"]
        return config["value"], config["config_source"]

    wait_until(lambda: described() == (str(interval), 5 if error else 8))


def test_a_fetch_by_topic_id_hears_of_unknown_ids_and_of_the_leader(cluster):
    raw = cluster.connect()
    raw.produce(batch(b"a"))
    request = fetch_request(topic_id=b"?" * 16)
    (topic,) = raw.call("Fetch", 13, **request)["responses"]
    assert (topic["topic_id"], topic["partitions"][0]["error_code"]) == (b"?" * 16, 100)

    cluster.start({"solo": {"assignment": [[1]]}})
    other = cluster.connect(2)
    other.send("Fetch", 16, **fetch_request(topic_id=other.topic_id("solo")))
    answer = other.receive_tagged()
    assert answer.responses[0].partitions[0].current_leader.leader_id == 1
    assert [f"{node.host}:{node.port}" for node in answer.node_endpoints] == [cluster.address(1)]


def test_the_group_version_feature_is_on(cluster):
    raw = cluster.connect()
    raw.send("ApiVersions")
    features = raw.receive_tagged().finalized_features
    assert ("group.version", 1) in [(each.name, each.max_version_level) for each in features]


def test_a_false_claim_to_a_partition_is_no_violation(cluster):
    raw = cluster.connect()
    join(raw, "a")
    beat(raw, "a", 1, [0])
    join(raw, "b")
    assert beat(raw, "b", 2, [0, 7])["error_code"] == 0
    assert cluster.report()["violations"] == []


@pytest.mark.parametrize(
    ("subscription", "assignment", "error"),
    [
        (SUBSCRIPTION, encode_assignment(["orders/0", "orders/0", "orders/9", "gone/0"]), 0),
        (SUBSCRIPTION, encode_assignment([])[:-4] + b"\0\0\0\1x", Error.GROUP_ID_NOT_FOUND),
        (SUBSCRIPTION, b"junk", Error.GROUP_ID_NOT_FOUND),
        (b"junk", b"", Error.GROUP_ID_NOT_FOUND),
    ],
)
def test_a_classic_group_is_upgraded_only_if_its_bytes_can_be_carried_over(
    cluster, subscription, assignment, error
):
    raw = cluster.connect()
    old = raw.join("g", subscription)["member_id"]
    assignments = [{"member_id": old, "assignment": assignment}]
    raw.call("SyncGroup", group_id="g", member_id=old, generation_id=1, assignments=assignments)
    assert join(raw, "new")["error_code"] == error
    assert cluster.report()["groups"]["g"]["protocol"] == ("classic" if error else "consumer")
