"""A request with very many elements is served in slices, and answered as if it were whole."""

import pytest

from benchmarks import holds
from kafkasim.gateway.apis.fetch import MOST_AT_ONCE
from kafkasim.gateway.slices import SLICE_ELEMENTS
from tests.gateway.raw import batch, read_batches

pytestmark = pytest.mark.slow
MANY = SLICE_ELEMENTS + 100


def test_each_partition_is_answered_once_in_order_and_under_one_topic(cluster):
    raw = cluster.connect()
    raw.produce(batch(b"a", b"b"))
    numbers = list(range(MANY))[::-1]
    asked = [{"partition_index": number, "timestamp": -1} for number in numbers]
    (topic,) = raw.call("ListOffsets", topics=[{"name": "orders", "partitions": asked}])["topics"]
    assert [each["partition_index"] for each in topic["partitions"]] == numbers
    assert [each["error_code"] for each in topic["partitions"]] == [3] * (MANY - 1) + [0]
    assert topic["partitions"][-1]["offset"] == 2


def test_the_brokers_are_listed_once(cluster):
    names = [*(f"t{number}" for number in range(MANY)), "orders"]
    topics = [{"name": name} for name in names]
    answer = cluster.connect().call("Metadata", topics=topics, allow_auto_topic_creation=False)
    assert [topic["name"] for topic in answer["topics"]] == names
    assert [broker["node_id"] for broker in answer["brokers"]] == [1, 2, 3]
    assert len(answer["topics"][-1]["partitions"]) == 1


def test_a_write_in_the_last_slice_is_made_and_acknowledged(cluster):
    raw = cluster.connect()
    data = [{"index": number, "records": batch(b"v")} for number in range(MANY)][::-1]
    topics = [{"name": "orders", "partition_data": data}]
    (topic,) = raw.call("Produce", acks=-1, timeout=30_000, topic_data=topics)["responses"]
    assert [each["error_code"] for each in topic["partition_responses"]] == [3] * (MANY - 1) + [0]
    assert [record.value for record in raw.records()] == [b"v"]


def test_a_fetch_that_has_found_records_does_not_wait_in_a_later_slice(cluster):
    raw = cluster.connect()
    raw.produce(batch(b"a"))
    asked = [{"partition": n, "partition_max_bytes": 1000} for n in range(MOST_AT_ONCE + 1)]
    topics = [{"topic": "orders", "partitions": asked}]
    answer = raw.call("Fetch", topics=topics, session_epoch=0, max_wait=10**6, min_bytes=1)
    (topic,) = answer["responses"]
    assert (answer["session_id"], len(topic["partitions"])) == (0, len(asked))
    assert [record.value for record in read_batches(topic["partitions"][0]["records"])] == [b"a"]


def test_a_fetch_does_not_wait_in_a_slice_that_only_ends_like_the_last(cluster):
    cluster.start(topics={"quiet": {"assignment": [[1]]}, "orders": {"assignment": [[1]]}})
    raw = cluster.connect()
    raw.produce(batch(b"a"))
    asked = [{"partition": 0, "partition_max_bytes": 1000}]
    names = ["quiet"] * (MOST_AT_ONCE // 2) + ["orders"]
    topics = [{"topic": name, "partitions": asked} for name in names]
    answer = raw.call("Fetch", topics=topics, session_epoch=0, max_wait=10**6, min_bytes=1)
    (partition,) = answer["responses"][-1]["partitions"]
    assert [record.value for record in read_batches(partition["records"])] == [b"a"]


def test_the_benchmark_gets_an_answer_to_each_of_its_requests():
    """Speed is not asserted."""
    figures = list(holds.figures(1, size=60))
    assert [figure.value > 0 for figure in figures] == [True, True]


def test_neighbours_with_no_name_of_their_own_are_not_joined(cluster):
    """One entity fills a slice, as each of its quotas is an element."""
    ops = [{"key": f"k{number}", "remove": True} for number in range(MANY)]
    entities = [[{"entity_type": "user", "entity_name": name}] for name in ("ada", "bob")]
    entries = [{"entity": entity, "ops": ops} for entity in entities]
    answer = cluster.connect().call("AlterClientQuotas", entries=entries)
    assert [entry["entity"] for entry in answer["entries"]] == entities
