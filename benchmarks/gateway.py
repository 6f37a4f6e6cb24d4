"""A real producer against kafkasim and against librdkafka's mock cluster, turn and turn about."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from statistics import median
from typing import Any

from confluent_kafka import Producer

from benchmarks.figures import Failed, Figure, medians, rounded
from kafkasim.testing import Cluster

TOPIC, PARTITIONS, VALUE = "bench", 4, b"x" * 100  # The mock makes topics of four partitions.
SCENARIO = {
    "cluster": {"brokers": 3, "config": {"min.insync.replicas": 2}},
    "topics": {TOPIC: {"partitions": PARTITIONS, "replication_factor": 3}},
}
# The default of 125 MB/s holds a producer back, and the mock has no network to do that.
FAST_NETWORK = {"network": {"bandwidth": "1250MB/s"}}
MIXED = [b"x" * size for size in range(50, 151)]
RECORDS, ROUND_TRIPS = 1_000_000, 200

# Like kafkasim, the mock gets a process of its own.
MOCK = """
import sys, confluent_kafka
host = confluent_kafka.Producer({"test.mock.num.brokers": 3, "log_level": 0})
print(",".join(f"{b.host}:{b.port}" for b in host.list_topics().brokers.values()), flush=True)
sys.stdin.read()
"""


@contextmanager
def mock_cluster() -> Iterator[str]:
    command, pipe = [sys.executable, "-c", MOCK], subprocess.PIPE
    with subprocess.Popen(command, text=True, stdin=pipe, stdout=pipe) as process:
        assert process.stdout
        yield process.stdout.readline().strip()


def throughput(servers: str, values: list[bytes], records: int) -> float:
    """Records a second, from the first `produce` to the last acknowledgement."""
    failures: list[object] = []
    producer = Producer(
        {
            "bootstrap.servers": servers,
            "acks": "all",
            "delivery.report.only.error": True,
            "on_delivery": lambda error, message: failures.append(error),
        }
    )
    for partition in range(PARTITIONS):  # Connect first.
        producer.produce(TOPIC, VALUE, partition=partition)
    producer.flush()
    started = time.perf_counter()
    for value in islice(cycle(values), records):
        while True:
            try:
                producer.produce(TOPIC, value)
                break
            except BufferError:
                producer.poll(0.001)
    while len(producer):
        producer.poll(0.001)
    if failures:
        raise Failed(f"a record was not delivered: {failures[0]}")
    return records / (time.perf_counter() - started)


def latency_ms(servers: str) -> float:
    producer = Producer({"bootstrap.servers": servers, "acks": "all", "linger.ms": 0})
    waits: list[float | None] = []
    for _ in range(ROUND_TRIPS):
        producer.produce(
            TOPIC, VALUE, partition=0, on_delivery=lambda _, m: waits.append(m.latency())
        )
        producer.flush()
    return 1000 * median(wait for wait in waits if wait is not None)


def measure(servers: str, records: int) -> tuple[float, ...]:
    rates = (throughput(servers, values, records) for values in ([VALUE], MIXED))
    return *rates, latency_ms(servers)


def against_mock(records: int) -> tuple[float, ...]:
    started = time.perf_counter()
    with mock_cluster() as servers:
        return time.perf_counter() - started, *measure(servers, records)


def against_kafkasim(records: int, scenario: dict[str, Any]) -> tuple[float, ...]:
    started = time.perf_counter()
    with Cluster(scenario) as cluster:
        ready = time.perf_counter() - started
        cluster.report()  # Its start is over once the HTTP API has loaded too.
        figures = ready, *measure(cluster.bootstrap_servers, records)
        logs = [log for p in cluster.report()["partitions"].values() for log in p["logs"].values()]
        copies = sum(log["log_end_offset"] for log in logs)
        if copies != 3 * (2 * (records + PARTITIONS) + ROUND_TRIPS):
            raise Failed(f"the brokers hold {copies:,} copies, which is not three of each")
        return figures


def figures(runs: int, records: int = RECORDS) -> Iterator[Figure]:
    scenarios = SCENARIO, SCENARIO | FAST_NETWORK
    rounds = [
        (against_mock(records), *(against_kafkasim(records, each) for each in scenarios))
        for _ in range(runs)
    ]
    mock, ours, fast = map(medians, zip(*rounds, strict=True))
    rows = {
        "until ready": " s",
        "records of 100 B a second": "",
        "records of 50 to 150 B a second": "",
        "one record alone": " ms",
    }
    for (work, unit), value, peer in zip(rows.items(), ours, mock, strict=True):
        yield _beside_mock(work, unit, value, peer)
    yield _beside_mock("records of 50 to 150 B a second, at 1,250 MB/s", "", fast[2], mock[2])


def _beside_mock(work: str, unit: str, value: float, peer: float) -> Figure:
    beside = f"{rounded(value / peer)}x librdkafka's mock, which has {rounded(peer)}{unit}"
    return Figure(f"gateway: {work}", value, unit, beside)
