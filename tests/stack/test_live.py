"""The real service beside a real Prometheus, with the shipped configuration and rules."""

import math
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from dashboards.queries import dashboard_queries
from tests.programs import require
from tests.serving import PATIENCE, serving, wait_until

SHIPPED = Path(__file__).parents[2] / "deploy" / "prometheus"
UNDER_REPLICATED = "sum(kafka_topic_partition_under_replicated_partition)"
LEADER = 'kafka_topic_partition_leader{topic="orders",partition="0"}'


@contextmanager
def prometheus(program, folder, target):
    """Gives a function from a query to its values. Only the scrape target is changed."""
    shutil.copy(SHIPPED / "alerts.yaml", folder)
    config = (SHIPPED / "prometheus.yaml").read_text()
    assert config.count("kafkasim:8080") == 1
    (folder / "prometheus.yaml").write_text(config.replace("kafkasim:8080", target))
    command = [program, "--config.file=prometheus.yaml", "--web.listen-address=127.0.0.1:0"]
    log = folder / "log"
    with log.open("w") as output, subprocess.Popen(command, cwd=folder, stderr=output) as process:
        try:
            wait_until(lambda: "Server is ready" in log.read_text() or process.poll() is not None)
            listening = re.search(r'"Listening on" address=(127\.0\.0\.1:\d+)', log.read_text())
            assert listening and process.poll() is None, log.read_text()
            url = f"http://{listening[1]}"
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as http:

                def query(expr):
                    reply = http.get("/api/v1/query", params={"query": expr}).raise_for_status()
                    values = (float(s["value"][1]) for s in reply.json()["data"]["result"])
                    return [value for value in values if math.isfinite(value)]

                yield query
        finally:
            process.kill()


@pytest.mark.slow
def test_a_crashed_leader_shows_in_prometheus_its_alerts_and_every_dashboard_query(tmp_path):
    program = require("prometheus")
    with (
        serving("--speed=3") as service,
        prometheus(program, tmp_path, f"127.0.0.1:{service.port}") as query,
    ):

        def firing(alert):
            return query(f'ALERTS{{alertname="{alert}",alertstate="firing"}}')

        wait_until(lambda: query(UNDER_REPLICATED) == [0])
        assert not query("ALERTS{alertname!='KafkasimTooSlow'}")
        (leader,) = query(LEADER)

        service.post("/api/faults", action="crash", target="leader:orders/0")
        wait_until(lambda: query(f"{UNDER_REPLICATED} > 0"))
        assert query(LEADER)[0] not in (leader, -1)
        wait_until(lambda: firing("KafkaUnderReplicatedPartitions") and firing("KafkaBrokerDown"))

        empty = set(dashboard_queries())

        def all_have_had_data():
            empty.difference_update([entry for entry in empty if query(entry.expr)])
            return not empty

        try:
            wait_until(all_have_had_data)
        finally:
            assert sorted(empty) == []  # Names them, if the wait ran out.

        service.http.delete("/api/faults").raise_for_status()
        wait_until(lambda: query(UNDER_REPLICATED) == [0])
        wait_until(lambda: not firing("KafkaUnderReplicatedPartitions"))
        assert query("kafkasim_violations_total") == [0]
