"""Unmodified clients: each writes, and reads in a group."""

import asyncio
import subprocess

import pytest

from tests.gateway.raw import NOW
from tests.programs import require
from tests.serving import PATIENCE, wait_until

pytestmark = pytest.mark.slow

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
KEY, VALUE, HEADERS = b"\0\xff", bytes(range(256)) * 4, [("h", b"\x80"), ("h", b"")]


def stored_codecs(cluster, count):
    raw = cluster.connect()
    return [CODECS[raw.fetch(offset)["records"][22] & 7] for offset in range(count)]


def assert_accounted_for(cluster, count):
    report = cluster.wait_until(lambda report: report["groups"]["g"]["lag"] == 0)
    assert report["producers"]["app"]["sent"] == report["producers"]["app"]["acked"] == count
    assert (report["groups"]["g"]["processed"], report["groups"]["g"]["skipped"]) == (count, 0)


def test_confluent_kafka(cluster):
    from confluent_kafka import Consumer, Producer

    common = {"bootstrap.servers": cluster.bootstrap_servers, "client.id": "app"}
    for codec in CODECS:
        producer = Producer(common | {"compression.type": codec})
        producer.produce("orders", VALUE, KEY, headers=HEADERS, timestamp=NOW)
        assert producer.flush(PATIENCE) == 0
    consumer = Consumer(common | {"group.id": "g", "auto.offset.reset": "earliest"})
    consumer.subscribe(["orders"])
    read = [
        (m.key(), m.value(), m.headers(), m.timestamp()[1]) for m in consumer.consume(5, PATIENCE)
    ]
    consumer.close()

    assert read == [(KEY, VALUE, HEADERS, NOW)] * 5
    assert_accounted_for(cluster, 5)
    assert stored_codecs(cluster, 5) == CODECS


def test_confluent_kafka_hears_at_once_of_what_is_refused(cluster):
    from confluent_kafka import Producer

    servers = {"bootstrap.servers": cluster.bootstrap_servers}
    errors = []
    sasl = {"sasl.mechanism": "PLAIN", "sasl.username": "u", "sasl.password": "p"}
    producer = Producer(
        servers | sasl | {"security.protocol": "SASL_PLAINTEXT", "error_cb": errors.append}
    )
    wait_until(lambda: producer.poll(0) and "not valid in current SASL state" in str(errors))


def test_aiokafka(cluster):
    from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

    common = {"bootstrap_servers": cluster.bootstrap_servers, "client_id": "app"}

    async def round_trip():
        for codec in [None, *CODECS[1:]]:
            async with AIOKafkaProducer(
                **common, compression_type=codec, enable_idempotence=True
            ) as p:
                await p.send_and_wait("orders", VALUE, KEY, timestamp_ms=NOW, headers=HEADERS)
        async with AIOKafkaConsumer(
            "orders", **common, group_id="g", auto_offset_reset="earliest"
        ) as c:
            return [await c.getone() for _ in CODECS]

    read = asyncio.run(asyncio.wait_for(round_trip(), PATIENCE))
    assert [(m.key, m.value, list(m.headers), m.timestamp) for m in read] == [
        (KEY, VALUE, HEADERS, NOW)
    ] * 5
    assert_accounted_for(cluster, 5)
    assert stored_codecs(cluster, 5) == CODECS


def test_kafka_python(cluster):
    from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer

    common = {"bootstrap_servers": cluster.bootstrap_servers.split(","), "client_id": "app"}
    producer = KafkaProducer(**common, compression_type="gzip")
    producer.send("orders", VALUE, KEY, HEADERS, timestamp_ms=NOW).get(PATIENCE)
    producer.close()
    consumer = KafkaConsumer(
        "orders", **common, group_id="g", auto_offset_reset="earliest", consumer_timeout_ms=60_000
    )
    m = next(consumer)
    consumer.close()
    admin = KafkaAdminClient(**common)
    topics = admin.list_topics()
    admin.close()

    assert (m.key, m.value, m.headers, m.timestamp, topics) == (
        KEY,
        VALUE,
        HEADERS,
        NOW,
        ["orders"],
    )
    assert_accounted_for(cluster, 1)


def test_kcat_and_simulated_clients_read_each_other(cluster):
    def kcat(*arguments, input=""):
        command = [require("kcat"), "-b", cluster.bootstrap_servers, *arguments]
        return subprocess.check_output(command, input=input, text=True, timeout=PATIENCE)

    earliest = {"auto.offset.reset": "earliest"}
    cluster.start(
        producers={"sim": {"topics": ["orders"], "rate": 100, "limit": 2, "record_size": 7}},
        consumers={"reader": {"topics": ["orders"], "config": earliest}},
    )
    cluster.wait_until(lambda report: report["records"]["acked"] == 2)
    kcat("-P", "-t", "orders", "-K:", "-z", "snappy", input=f"k:{'v' * 99}\n")

    read = kcat("-G", "g", "-X", "auto.offset.reset=earliest", "-c", "3", "-f", "%k=%s\n", "orders")
    assert read.split() == ["=sim#0..", "=sim#1..", f"k={'v' * 99}"]
    assert stored_codecs(cluster, 3)[2] == "snappy"
    cluster.wait_until(lambda report: report["consumers"]["reader"]["processed"] == 3)
    assert "partition 0, leader 1, replicas: 1,2,3, isrs: 1,2,3" in kcat("-L")


@pytest.mark.parametrize("assignor", ["range", "cooperative-sticky"])
def test_a_real_and_a_simulated_consumer_share_a_group(cluster, assignor):
    from confluent_kafka import Consumer

    config = {"partition.assignment.strategy": assignor, "heartbeat.interval.ms": 100}
    cluster.start(
        {"orders": {"partitions": 4}},
        consumers={"sim": {"topics": ["orders"], "group": "g", "config": config}},
    )
    real = Consumer(config | {"bootstrap.servers": cluster.bootstrap_servers, "group.id": "g"})
    real.subscribe(["orders"])

    def shares(report):
        real.poll(0)
        return sorted(consumer["assignment"] for consumer in report["consumers"].values())

    report = cluster.wait_until(lambda report: list(map(len, shares(report))) == [2, 2], PATIENCE)
    assert sorted(p for share in shares(report) for p in share) == [f"orders/{n}" for n in range(4)]
    real.close()
