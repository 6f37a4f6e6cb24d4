"""A real producer against kafkasim and against librdkafka's mock cluster, turn and turn about."""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from statistics import median

from confluent_kafka import Producer

from benchmarks.__main__ import run_count
from kafkasim.testing import Cluster

TOPIC, PARTITIONS, VALUE = "bench", 4, b"x" * 100  # The mock makes topics of four partitions.
SCENARIO = {
    "cluster": {"brokers": 3, "config": {"min.insync.replicas": 2}},
    "topics": {TOPIC: {"partitions": PARTITIONS, "replication_factor": 3}},
}
MIXED = [b"x" * size for size in range(50, 151)]
ROUND_TRIPS = 200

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
        raise RuntimeError(f"a record was not delivered: {failures[0]}")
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


def against_kafkasim(records: int) -> tuple[float, ...]:
    started = time.perf_counter()
    with Cluster(SCENARIO) as cluster:
        figures = time.perf_counter() - started, *measure(cluster.bootstrap_servers, records)
        logs = [log for p in cluster.report()["partitions"].values() for log in p["logs"].values()]
        copies = sum(log["log_end_offset"] for log in logs)
        if copies != 3 * (2 * (records + PARTITIONS) + ROUND_TRIPS):
            raise RuntimeError(f"the brokers hold {copies:,} copies, which is not three of each")
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gateway", description=__doc__)
    parser.add_argument("--runs", type=run_count, default=5, help="of each (default: 5)")
    parser.add_argument("--records", type=run_count, default=1_000_000, help="of each kind")
    arguments = parser.parse_args()
    runs = [
        (against_mock(arguments.records), against_kafkasim(arguments.records))
        for _ in range(arguments.runs)
    ]

    mock, ours = (list(map(median, zip(*side, strict=True))) for side in zip(*runs, strict=True))
    print("| Cluster | Ready in | Records a second, 100 B | 50 to 150 B | One record alone |")
    print("|---|---:|---:|---:|---:|")
    for name, (ready, even, mixed, latency) in (("librdkafka's mock", mock), ("kafkasim", ours)):
        print(f"| {name} | {ready:.2f} s | {even:,.0f} | {mixed:,.0f} | {latency:.1f} ms |")
    print(f"| kafkasim's share | | {ours[1] / mock[1]:.0%} | {ours[2] / mock[2]:.0%} | |")


if __name__ == "__main__":
    main()
