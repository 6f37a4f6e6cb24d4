"""Real applications give exact results through crashes, and the tools see transactions."""

import json
import re
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from kafkasim.world.dump_logs import dump_logs
from tests.gateway.conftest import CONFIG
from tests.gateway.java_tools import java, java_command
from tests.serving import PATIENCE, wait_until
from tests.world import by_hand

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
TOPICS = {name: {"assignment": [[1, 2, 3], [2, 3, 1]]} for name in ("in", "out")}
SETTINGS = CONFIG | {
    "min.insync.replicas": 2,
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.num.partitions": 2,
}
on_each_host = pytest.mark.parametrize("host", ["controller", "brokers"])


def start(cluster, host):
    cluster.start(TOPICS, cluster={"brokers": 3, "coordinator": host, "config": SETTINGS})
    servers = {"bootstrap.servers": cluster.bootstrap_servers}
    return servers | {"reconnect.backoff.max.ms": 500, "log_level": 2}


class Ordeal:
    """Feeds an application lines, reads what it commits, and strikes while it has more open."""

    def __init__(self, cluster, host, command, stack):
        from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

        servers = start(cluster, host)
        self._cluster, self._stack = cluster, stack
        self._command = command(cluster.bootstrap_servers)
        self._feeder = Producer(servers | {"enable.idempotence": True})
        self._reader = Consumer(servers | {"group.id": "test", "enable.auto.commit": False})
        stack.callback(self._reader.close)
        self._reader.assign([TopicPartition("out", n, OFFSET_BEGINNING) for n in (0, 1)])
        self.lines, self.output = [], []
        self._name = None  # The application's transactional id.

    def run(self, outputs_per_line):
        self._launch()
        self._feed_until_working()
        self._cluster.apply("crash", "leader:out/0", duration="2s")
        self._feed_until_working()
        self._cluster.apply("crash", f"transaction-coordinator:{self._name}", duration="2s")
        self._feed_until_working()
        self._app.kill()
        self._app.wait()
        self._launch()
        self._feed_until_working()

        assert self._feeder.flush(PATIENCE) == 0
        wait_until(lambda: self._read() >= outputs_per_line * len(self.lines) and self._is_done())
        self._read(patience=1)

    def assert_no_harm_is_reported(self):
        records = self._cluster.report()["records"]
        assert (records["lost"], records["duplicated"]) == (0, 0)

    def _launch(self):
        self._app = self._stack.enter_context(subprocess.Popen(self._command))
        self._stack.callback(self._app.kill)

    def _feed_until_working(self):
        """Until the cluster is whole, more has been committed since, and another is open."""
        self._feed_until(self._is_whole)
        before = self._read()
        self._feed_until(lambda: self._read() > before and self._ongoing())

    def _feed_until(self, condition):
        def feed():
            number = len(self.lines)
            self.lines.append(f"a{number % 3} b{number % 7}")
            self._feeder.produce("in", self.lines[-1], str(number), number % 2)
            self._feeder.poll(0.05)
            return condition()

        wait_until(feed, 2 * PATIENCE)

    def _read(self, patience=0):
        if self._app.poll() == -signal.SIGALRM:  # See copier.py.
            self._launch()
        assert self._app.poll() is None, "the application gave up"
        found = [r for r in self._reader.consume(100_000, patience) if not r.error()]
        self.output += [(r.key().decode(), r.value().decode()) for r in found]
        return len(self.output)

    def _is_whole(self):
        report = self._cluster.report()
        in_sync = all(len(p["isr"]) == 3 for p in report["partitions"].values())
        return in_sync and not any(fault["active"] for fault in report["faults"])

    def _is_done(self):
        committed = self._cluster.report()["groups"]["app"]["committed"]
        return committed["in/0"] + committed["in/1"] == len(self.lines)

    def _ongoing(self):
        for broker in (1, 2, 3):
            with self._cluster.connect(broker) as raw:
                listed = raw.call("ListTransactions", state_filters=["Ongoing"])
            for transaction in listed["transaction_states"]:
                self._name = transaction["transactional_id"]
                return self._name
        return None


@on_each_host
def test_a_streams_word_count_is_exact(cluster, host, tmp_path):
    with ExitStack() as stack:
        app = partial(java_command, HERE / "java/WordCount.java")
        ordeal = Ordeal(cluster, host, lambda servers: app(servers, tmp_path), stack)
        ordeal.run(outputs_per_line=2)

    steps = defaultdict(list)
    for word, count in ordeal.output:
        steps[word].append(int(count))
    totals = Counter(word for line in ordeal.lines for word in line.split())
    assert steps == {word: list(range(1, total + 1)) for word, total in totals.items()}
    ordeal.assert_no_harm_is_reported()


@on_each_host
def test_a_confluent_kafka_copier_is_exact(cluster, host):
    with ExitStack() as stack:
        ordeal = Ordeal(cluster, host, lambda s: [sys.executable, HERE / "copier.py", s], stack)
        ordeal.run(outputs_per_line=1)

    by_partition = sorted(ordeal.output, key=lambda record: int(record[0]) % 2)
    expected = [(str(number), line) for number, line in enumerate(ordeal.lines)]
    assert by_partition == expected[::2] + expected[1::2]
    ordeal.assert_no_harm_is_reported()


@on_each_host
def test_the_transactions_tool_shows_an_open_transaction_and_aborts_it(cluster, host):
    from confluent_kafka import Producer

    producer = Producer(start(cluster, host) | {"transactional.id": "pay"})
    producer.init_transactions(PATIENCE)
    producer.begin_transaction()
    producer.produce("out", b"open", partition=0)
    assert producer.flush(PATIENCE) == 0

    def tool(*arguments):
        main, servers = "org.apache.kafka.tools.TransactionsCommand", cluster.bootstrap_servers
        output = java(main, "--bootstrap-server", servers, *arguments)
        header, *rows = [line.split() for line in output.splitlines()] or [[]]
        return [dict(zip(header, row, strict=True)) for row in rows]

    def stored():
        page = cluster.http("GET", "/api/topics/out/partitions/0/records")
        outcomes = [record.get("transaction") or record["marker"] for record in page["records"]]
        return page["last_stable_offset"], outcomes

    (listed,) = tool("list")
    assert (listed["TransactionalId"], listed["TransactionState"]) == ("pay", "Ongoing")
    (described,) = tool("describe", "--transactional-id=pay")
    assert (described["ProducerId"], described["TopicPartitions"]) == (
        listed["ProducerId"],
        "out-0",
    )
    where = "--topic=out", "--partition=0"
    (active,) = tool("describe-producers", *where)
    assert (active["CurrentTransactionStartOffset"], stored()) == ("0", (0, ["open"]))
    tool("abort", *where, "--start-offset=0")
    assert stored() == (2, ["aborted", "abort"])


@pytest.mark.parametrize("metadata", ["kraft", "zookeeper"])
def test_kafkas_decoders_read_the_transaction_log_and_the_markers(metadata, tmp_path):
    config = {"transaction.state.log.num.partitions": 1}
    spec = {"brokers": 3, "coordinator": "brokers", "metadata": metadata, "config": config}
    cluster = by_hand.Cluster({"cluster": spec, "topics": {"t": {"assignment": [[1]]}}})
    pay = by_hand.Producer(cluster, kip_890=metadata == "kraft")
    assert (pay.send("a"), pay.end(commit=True), pay.send("b"), pay.end(commit=False)) == (0,) * 4
    cluster.wait(1)
    dump_logs(cluster.engine.world, tmp_path)
    cluster.engine.close()

    def dump(partition, option):
        (segment,) = (tmp_path / "broker-1" / partition).glob("*.log")
        return java("kafka.tools.DumpLogSegments", option, "--files", segment)

    assert re.findall(r"endTxnMarker: (\w+)", dump("t-0", "--print-data-log")) == [
        "COMMIT",
        "ABORT",
    ]
    log = dump("__transaction_state-0", "--transaction-log-decoder")
    values = [json.loads(value)["data"] for value in re.findall(r" payload: (.*)", log)]
    assert [value["transactionStatus"] for value in values] == [0, 1, 2, 4, 1, 3, 5]
    assert values[2]["transactionPartitions"] == [{"topic": "t", "partitionIds": [0]}]
    assert values[2].get("clientTransactionVersion", 0) == (2 if pay.kip_890 else 0)
