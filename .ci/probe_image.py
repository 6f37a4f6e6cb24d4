"""Runs the built image with compose.yaml's command and health check. See check-image."""

import http.client
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

START_SECONDS = 60


def output(*command: str, given: str = "") -> str:
    result = subprocess.run(command, check=True, input=given, stdout=subprocess.PIPE, text=True)
    return result.stdout.strip()


def status(path: str, host: str) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", 8080, timeout=10)
    connection.request("GET", path, headers={"Host": host})
    return connection.getresponse().status


def wait_until_healthy(check: list[str], service: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while (result := subprocess.run(check, capture_output=True, text=True)).returncode:
        if service.poll() is not None:
            sys.exit(f"The service ended with status {service.returncode}.")
        if time.monotonic() > deadline:
            sys.exit(f"The health check never passed:\n{result.stderr}")
        time.sleep(0.5)


def compare_builds(inside: list[str]) -> None:
    """This is the only compiled build that CI makes."""
    script = Path(__file__).with_name("reports.py").read_text()
    plain = [*inside, "env", "KAFKASIM_PLAIN=1"]
    assert output(*inside, "kafkasim", "--version").endswith("(compiled)"), "It is not compiled."
    assert "(plain Python" in output(*plain, "kafkasim", "--version")
    ours, theirs = (
        output(*run, "python", "-", given=script).splitlines() for run in (inside, plain)
    )
    differing = [line.split()[0] for line, other in zip(ours, theirs, strict=True) if line != other]
    assert ours, "No scenario ran."
    assert not differing, f"Compiled and plain runs differ in {differing}."
    print(f"Compiled and plain, {len(ours)} scenarios give the same digests and reports.")


def copy_through(servers: str) -> None:
    """Compiled code enforces types, and only a real client's values can show that they hold."""
    settings: dict[str, Any] = {"bootstrap.servers": servers}
    admin, sent = AdminClient(settings), [b"record %d" % number for number in range(500)]
    admin.create_topics([NewTopic("probe", 1, 3)])["probe"].result(START_SECONDS)
    producer = Producer({**settings, "transactional.id": "probe"})
    producer.init_transactions(START_SECONDS)
    producer.begin_transaction()
    for value in sent:
        producer.produce("probe", value)
    producer.commit_transaction(START_SECONDS)
    consumer = Consumer({**settings, "group.id": "probe", "auto.offset.reset": "earliest"})
    consumer.subscribe(["probe"])
    read = [message.value() for message in consumer.consume(len(sent), START_SECONDS)]
    consumer.close()
    assert read == sent, f"A real client wrote {len(sent)} records, and did not read them back."
    print(f"A real client reads back its transaction of {len(sent)} records.")


def main(buildah: list[str]) -> None:
    output("ip", "link", "set", "lo", "up")
    compose = json.loads(output(".tools/bin/docker-compose", "config", "--format", "json"))
    settings = compose["services"]["kafkasim"]
    image = json.loads(output(*buildah, "inspect", "--type", "image", "kafkasim"))
    inside = [*buildah, "run", output(*buildah, "from", "--pull-never", "kafkasim"), "--"]
    health_check = [*inside, *settings["healthcheck"]["test"][1:]]

    uid = output(*inside, "id", "-u")
    assert uid != "0", "The image runs as root."
    idle = subprocess.run(health_check, capture_output=True)
    assert idle.returncode, "The health check passes with nothing running."

    alerts = ["kafkasim", "alerts", "leader-crash", "--rules", "-", "--json"]
    found = json.loads(output(*inside, *alerts, given="- {alert: Down, expr: up == 0}"))
    assert found["alerts"][0]["fired"], "The image's promtool fires no alert for a dead broker."

    compare_builds(inside)

    command = [*inside, *image["OCIv1"]["config"]["Entrypoint"], *settings["command"]]
    wait_until_healthy(health_check, subprocess.Popen(command))
    assert status("/healthz", "localhost:8080") == 200
    assert status("/metrics", "kafkasim:8080") == 200, "Prometheus would be refused."
    assert 400 <= status("/api/state", "other.invalid") < 500, "Any Host header is accepted."
    print(f"The image serves /healthz and /metrics, and tries alerts, as user {uid}.")
    copy_through("127.0.0.1:9092")


if __name__ == "__main__":
    main(sys.argv[1:])
