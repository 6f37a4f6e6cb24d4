"""A real producer and real consumers go through failures, and the report agrees with them."""

from collections import Counter

import pytest

from tests.gateway.raw import read_batches
from tests.serving import PATIENCE, wait_until

pytestmark = pytest.mark.slow

TOPICS = {"orders": {"assignment": [[1, 2, 3], [2, 3, 1]], "config": {"min.insync.replicas": 2}}}


class App:
    """Sends numbers, and notes which were acknowledged."""

    def __init__(self, cluster, config):
        from confluent_kafka import Producer

        self.producer = Producer({"bootstrap.servers": cluster.bootstrap_servers} | config)
        self.sent = 0
        self.acked = set()

    def send(self, count):
        for number in range(self.sent, self.sent + count):
            self.producer.produce(
                "orders", b"%d" % number, partition=number % 2, on_delivery=self._done
            )
        self.sent += count
        self.producer.poll(0)

    def flush(self):
        assert self.producer.flush(PATIENCE) == 0

    def _done(self, error, message):
        if not error:
            self.acked.add(int(message.value()))


def stored(cluster):
    """Every number in the leaders' logs, once all of them are committed."""
    report = cluster.wait_until(
        lambda r: all(p["high_watermark"] == p["log_end_offset"] for p in r["partitions"].values())
    )
    found = Counter()
    for number, partition in enumerate(report["partitions"].values()):
        wanted = [{"partition": number, "fetch_offset": 0, "partition_max_bytes": 1 << 23}]
        answer = cluster.connect(partition["leader"]).call(
            "Fetch", topics=[{"topic": "orders", "partitions": wanted}]
        )
        records = read_batches(answer["responses"][0]["partitions"][0]["records"])
        assert len(records) == partition["log_end_offset"]
        found.update(int(record.value) for record in records)
    return found


def test_an_idempotent_producer_and_a_group_of_two_go_through_a_leader_crash(cluster):
    from confluent_kafka import Consumer

    cluster.start(TOPICS)
    app, read = App(cluster, {"client.id": "app", "enable.idempotence": True}), set()
    config = {"group.id": "g", "auto.offset.reset": "earliest", "heartbeat.interval.ms": 100}
    consumers = [
        Consumer(config | {"bootstrap.servers": cluster.bootstrap_servers, "client.id": name})
        for name in ("reader-1", "reader-2")
    ]

    def work(count=5):
        app.send(count)
        for consumer in consumers:
            read.update(int(m.value()) for m in consumer.consume(10_000, 0) if not m.error())
        return cluster.report()["partitions"]["orders/0"]

    for consumer in consumers:
        consumer.subscribe(["orders"])
    wait_until(lambda: work() and read and all(len(c.assignment()) == 1 for c in consumers))
    app.flush()
    before = work(0)["high_watermark"]
    # The followers get these writes, and the producer never hears so: it has to send them again.
    cluster.apply("isolate", "broker-1", from_="app", one_way=True)
    wait_until(lambda: work()["high_watermark"] > before)
    cluster.apply("crash", "leader:orders/0")
    cluster.apply("heal", fault=1)
    wait_until(lambda: work()["high_watermark"] > before + 200)
    app.flush()
    wait_until(lambda: work(0) and len(read) == app.sent)
    for consumer in consumers:
        consumer.close()

    report = cluster.report()
    assert report["partitions"]["orders/0"]["leader"] == 2
    assert read == app.acked == set(range(app.sent))
    assert stored(cluster) == Counter(range(app.sent))
    nothing = dict.fromkeys(["failed", "pending", "lost", "duplicated", "reordered", "aborted"], 0)
    assert report["records"] == {"sent": app.sent, "acked": app.sent} | nothing


def test_acks_1_against_an_isolated_leader_loses_what_the_report_says(cluster):
    cluster.start(TOPICS)
    app = App(cluster, {"acks": 1})
    app.send(100)
    app.flush()

    cluster.apply("isolate", "broker-1", from_="servers")
    while cluster.report()["partitions"]["orders/0"]["leader"] == 1:
        app.send(10)
        app.flush()
    cluster.apply("heal")
    cluster.wait_until(lambda report: report["partitions"]["orders/0"]["isr"] == [1, 2, 3])
    app.send(100)
    app.flush()

    lost = app.acked - stored(cluster).keys()
    report = cluster.report()
    assert len(app.acked) == app.sent == report["records"]["acked"]
    assert report["records"]["lost"] == len(lost) > 0
    assert [finding["count"] for finding in report["findings"] if "lost" in finding["kind"]] == [
        len(lost)
    ]
