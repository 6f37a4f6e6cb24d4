"""What the report makes of real clients, alone and beside simulated ones."""

import re
import time
from contextlib import closing

import confluent_kafka
import pytest

from kafkasim.engine import Engine
from kafkasim.gateway.clients import MAX_REAL_CLIENTS, Clients
from kafkasim.gateway.writes import RETRIES_END_AFTER
from kafkasim.spec.loader import load_scenario
from kafkasim_protocol.consumer_protocol import Subscription, encode_assignment, encode_subscription
from kafkasim_protocol.errors import Error
from kafkasim_protocol.records.batch import from_bytes
from tests.gateway.raw import NOW, batch, produce_request
from tests.serving import PATIENCE

SUBSCRIPTION = encode_subscription(Subscription(("orders",)))


def totals(cluster):
    return {name: count for name, count in cluster.report()["records"].items() if count}


def fail_once(cluster, **fields):
    fields = {"api": "Produce", "error": "REQUEST_TIMED_OUT", "count": 1} | fields
    cluster.apply("fail_requests", "broker-1", **fields)


def test_an_idempotent_retry_is_stored_and_counted_once(cluster):
    raw, data = cluster.connect(), batch(b"a", b"b", producer=(5000, 0, 0))
    fail_once(cluster, after_write=True)
    assert raw.produce(data)["error_code"] == Error.REQUEST_TIMED_OUT
    assert totals(cluster) == {"sent": 2, "pending": 2}
    assert cluster.connect().produce(data)["base_offset"] == 0
    assert totals(cluster) == {"sent": 2, "acked": 2}


def test_a_request_that_is_read_in_a_thread_is_answered_in_order_and_known_again(cluster):
    raw, large = cluster.connect(), batch(b"x" * 2_000_000, b"y", codec=4)
    fail_once(cluster, after_write=True, count=2)
    for data in (batch(b"a"), large, large, batch(b"z")):
        raw.send("Produce", **produce_request(data))
    answers = [raw.receive()["responses"][0]["partition_responses"][0] for _ in range(4)]
    assert [answer["base_offset"] for answer in answers] == [-1, -1, 3, 5]
    assert {name: totals(cluster)[name] for name in ("sent", "duplicated")} == {
        "sent": 4,
        "duplicated": 2,
    }


def test_sequence_numbers_wrap_round(cluster):
    raw = cluster.connect()
    raw.produce(batch(b"a", producer=(5000, 0, 2**31 - 1)))
    raw.produce(batch(b"b", producer=(5000, 0, 0)))
    assert totals(cluster) == {"sent": 2, "acked": 2}


def test_a_plain_retry_is_a_duplicate_even_with_new_records_behind_it(cluster):
    raw = cluster.connect()
    fail_once(cluster, after_write=True, error="disconnect")
    raw.send("Produce", **produce_request(batch(b"a", b"b")))
    assert raw.next_frame() is None
    cluster.connect().produce(batch(b"a", b"b", b"c"))

    assert totals(cluster) == {"sent": 3, "acked": 3, "duplicated": 2}
    assert [finding["count"] for finding in cluster.report()["findings"]] == [2]


def test_a_retry_that_is_overtaken_is_reordered(cluster):
    raw = cluster.connect()
    fail_once(cluster)
    for value in (b"first", b"second", b"first"):
        raw.produce(batch(value))
    assert totals(cluster) == {"sent": 2, "acked": 2, "reordered": 1}


def test_the_same_bytes_twice_are_two_records(cluster):
    raw = cluster.connect()
    raw.produce(batch(b"a"))
    raw.produce(batch(b"a"))
    assert totals(cluster) == {"sent": 2, "acked": 2}


def test_acks_0_gets_no_answer_and_what_it_leaves_behind_is_stored(cluster):
    with cluster.connect() as raw:
        for _ in range(100):
            raw.send("Produce", **produce_request(batch(b"v"), acks=0))
    cluster.wait_until(lambda report: report["partitions"]["orders/0"]["high_watermark"] == 100)

    lost = cluster.connect(2)
    lost.send("Produce", **produce_request(batch(b"to a follower"), acks=0))
    assert lost.next_frame() is None
    assert totals(cluster) == {"sent": 101, "acked": 101, "lost": 1}


def test_a_real_consumer_in_the_report_and_the_metrics(cluster):
    raw = cluster.connect(1, "reader")
    for n in range(4):
        cluster.connect(1, "writer").produce(batch(b"v", timestamp=NOW + n))
    me = {"group_id": "g", "member_id": raw.join("g", SUBSCRIPTION)["member_id"]}
    mine = [me | {"assignment": encode_assignment(["orders/0"])}]
    raw.call("SyncGroup", **me, generation_id=1, assignments=mine)
    assert len(raw.records(1)) == 3
    topics = [{"name": "orders", "partitions": [{"partition_index": 0, "committed_offset": 3}]}]
    raw.call("OffsetCommit", **me, generation_id_or_member_epoch=1, topics=topics)

    report = cluster.report()
    assert report["consumers"] == {
        "reader": {
            "up": True,
            "external": True,
            "profile": None,
            "group": "g",
            "processed": 3,
            "throttled_seconds": 0,
            "assignment": ["orders/0"],
        }
    }
    assert [report["groups"]["g"][name] for name in ("processed", "skipped", "lag")] == [2, 1, 1]
    metrics = cluster.client.get("/metrics").text
    assert 'kafkasim_node_up{node="reader",role="external"} 1' in metrics
    assert any(
        '"writer"' in line and line.endswith((" 4", " 4.0")) for line in metrics.splitlines()
    )
    raw.close()
    cluster.wait_until(lambda report: not report["consumers"]["reader"]["up"])


def test_what_a_real_group_is_sent_again_is_redelivered(cluster):
    def member(name, group, generation):
        raw = cluster.connect(1, name)
        me = {"group_id": group, "member_id": raw.join(group, SUBSCRIPTION)["member_id"]}
        mine = [me | {"assignment": encode_assignment(["orders/0"])}]
        raw.call("SyncGroup", **me, generation_id=generation, assignments=mine)
        return raw, me

    writer = cluster.connect(1, "writer")
    writer.produce(batch(b"a", b"b", b"c"))
    first, me = member("first", "g", 1)
    first.records(0)
    first.call("LeaveGroup", 0, **me)
    writer.produce(batch(b"d"))
    member("second", "g", 3)[0].records(1)
    member("other", "h", 1)[0].records(0)

    report = cluster.report()
    assert [report["groups"][group]["redelivered"] for group in "gh"] == [2, 0]
    (finding,) = (each for each in report["findings"] if each["kind"] == "redelivered")
    assert finding["explanation"].startswith("Group g fetched 2 records again")


def test_a_real_consumer_that_fetches_all_and_commits_too_little_is_lagging(cluster):
    cluster.start(
        config={"group.max.session.timeout.ms": 300_000},
        producers={"app": {"topics": ["orders"], "rate": 2}},
    )
    raw = cluster.connect(1, "reader")
    joined = raw.join("g", SUBSCRIPTION, session_timeout=300_000)
    me = {"group_id": "g", "member_id": joined["member_id"]}
    mine = [me | {"assignment": encode_assignment(["orders/0"])}]
    raw.call("SyncGroup", **me, generation_id=1, assignments=mine)
    for offset in range(0, 60, 10):
        raw.records(offset)
        done = [{"partition_index": 0, "committed_offset": offset, "committed_leader_epoch": -1}]
        topics = [{"name": "orders", "partitions": done}]
        raw.call("OffsetCommit", 8, **me, generation_id_or_member_epoch=1, topics=topics)
        cluster.http("PATCH", "/api/clock", {"paused": True})
        cluster.http("POST", "/api/clock/advance", {"by": "10s"})
        cluster.http("PATCH", "/api/clock", {"paused": False})

    (finding,) = (each for each in cluster.report()["findings"] if each["kind"] == "lagging")
    assert "read 1 record a second there, while 2 came in" in finding["explanation"]


def test_a_real_consumer_reads_from_the_follower_in_its_rack(cluster):
    scenario = {
        "cluster": {
            "brokers": [{"id": 1, "rack": "a"}, {"id": 2, "rack": "b"}],
            "config": {"replica.selector.class": "RackAwareReplicaSelector"},
        },
        "topics": {"orders": {"assignment": [[1, 2]]}},
    }
    cluster.http("PUT", "/api/scenario", scenario)
    cluster.connect().produce(batch(b"a", timestamp=int(time.time() * 1000)))
    settings = {"bootstrap.servers": cluster.address(1), "group.id": "g", "client.rack": "b"}
    with closing(confluent_kafka.Consumer(settings)) as consumer:
        consumer.assign([confluent_kafka.TopicPartition("orders", 0, 0)])
        assert consumer.poll(PATIENCE).value() == b"a"
    metrics = cluster.client.get("/metrics").text
    served = re.findall(r'_bytesout_total{.*node="([\w-]+)".*} [1-9]', metrics)
    assert set(served) == {"broker-2"}


def test_a_simulated_leader_outlives_a_malformed_subscription(cluster):
    config = {"heartbeat.interval.ms": 50}
    cluster.start(consumers={"sim": {"topics": ["orders"], "group": "g", "config": config}})
    cluster.wait_until(lambda report: report["consumers"]["sim"]["assignment"])
    raw = cluster.connect()
    joined = raw.join("g", b"\0\0\x7f\xff\xff\xffnonsense")
    synced = raw.call("SyncGroup", group_id="g", member_id=joined["member_id"], generation_id=2)
    assert synced["assignment"] == encode_assignment([])

    raw.produce(batch(b"a", b"b", codec=4))
    report = cluster.wait_until(lambda report: report["consumers"]["sim"]["processed"] == 2)
    assert report["consumers"]["sim"]["external"] is False


@pytest.mark.parametrize("assignment", [b"\0\0junk", encode_assignment(["orders/-1", "a b/9"])])
def test_a_simulated_member_outlives_a_nonsensical_assignment(cluster, assignment):
    raw = cluster.connect()
    me = {"group_id": "g", "member_id": raw.join("g", SUBSCRIPTION)["member_id"]}
    cluster.apply("add_consumer", name="sim", topics=["orders"], group="g")
    cluster.wait_until(lambda report: report["groups"]["g"]["members"] == 2)
    members = raw.join("g", SUBSCRIPTION, member_id=me["member_id"])["members"]
    assignments = [member | {"assignment": assignment} for member in members]
    raw.call("SyncGroup", **me, generation_id=2, assignments=assignments)

    cluster.http("PATCH", "/api/clock", {"paused": True})
    cluster.http("POST", "/api/clock/advance", {"by": "15s"})
    cluster.http("PATCH", "/api/clock", {"paused": False})
    assert cluster.report()["consumers"]["sim"]["up"]


@pytest.fixture
def engine():
    engine = Engine(load_scenario({"topics": {"orders": {}}}))
    yield engine
    engine.close()


def test_records_that_are_never_retried_fail_in_the_end(engine):
    writes = Clients(engine.world).get("app").writes
    attempt = writes.attempt("orders/0", from_bytes(batch(b"a", b"b")), 1, 0)
    writes.settle(attempt, Error.NOT_LEADER_OR_FOLLOWER)
    assert engine.report()["producers"]["app"]["pending"] == 2

    engine.advance_to(RETRIES_END_AFTER)
    writes.give_up_on_old_ones()
    producer = engine.report()["producers"]["app"]
    assert (producer["pending"], producer["errors"]) == (0, {"NOT_LEADER_OR_FOLLOWER": 2})


def test_client_ids_past_the_limit_share_a_node(engine):
    clients = Clients(engine.world)
    names = [clients.get(f"app-{n}").name for n in range(MAX_REAL_CLIENTS + 2)]
    assert names[-3:] == ["app-999", "external-others", "external-others"]
    assert clients.get("app-0").name == "app-0"


def test_the_records_route_shows_a_real_clients_records(cluster):
    cluster.connect().produce(batch((b"k", b"v", [("trace", b"\xff")]), codec=3))
    (record,) = cluster.http("GET", "/api/topics/orders/partitions/0/records")["records"]
    assert (record["key"], record["value"], record["timestamp"]) == ("k", "v", NOW)
    assert record["headers"] == [{"key": "trace", "value": "/w==", "value_encoding": "base64"}]
