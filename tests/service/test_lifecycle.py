import json
import os
import pty
import signal
import socket
import subprocess
import sys

import pytest

from tests.serving import PATIENCE, kafkasim, serving

WITH_A_BUG = """
from kafkasim.cli import main
from kafkasim.engine import Engine
Engine._patrol = lambda self: 1 / 0
main()
"""
WITH_LITTLE_MEMORY = """
from kafkasim.spec import limits
from kafkasim.cli import main
limits.MAX_LOG_MEMORY = 1_000_000
main()
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_cleanly_whatever_clients_do(number):
    with (
        serving("leader-crash", env={"KAFKASIM_TOKEN": ""}) as service,
        socket.create_connection(("127.0.0.1", service.port)) as stalled,
    ):
        stalled.sendall(
            b"PUT /api/scenario HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
        )
        with service.http.stream("GET", "/api/stream") as stream:
            assert service.stop(number) == 0
            assert b"scenario_started" in stream.read()
        lines = [json.loads(line) for line in service.log().splitlines()]
    assert {line["level"] for line in lines} == {"info"}
    assert lines[1].items() >= {"at": 0, "node": "app", "event": "app started."}.items()
    assert lines[-1]["event"] == "Stopped."


def test_a_port_in_use_is_said_plainly(service):
    result = kafkasim("serve", "--port", service.port)
    assert result.returncode == 2
    assert result.stderr == f"error: port {service.port} on 127.0.0.1 is in use; choose another\n"


def test_a_bug_stops_the_service_with_its_seed():
    command = [sys.executable, "-c", WITH_A_BUG]
    with serving("leader-crash", "--seed=77", "--speed=1000", command=command) as service:
        assert service.process.wait(PATIENCE) == 3
        last = json.loads(service.log().splitlines()[-1])
    assert "leader-crash with seed 77, at 10.0" in last["event"]
    assert "ZeroDivisionError" in last["exception"]


def test_logs_that_fill_the_memory_stop_the_service_and_are_no_bug():
    command = [sys.executable, "-c", WITH_LITTLE_MEMORY]
    with serving("leader-crash", "--paused", command=command) as service:
        answer = service.http.post("/api/clock/advance", json={"by": "1h"})
        assert service.process.wait(PATIENCE) == 2
        last = json.loads(service.log().splitlines()[-1])
    assert (answer.status_code, last["level"], "exception" in last) == (409, "error", False)
    assert last["event"].startswith("leader-crash: stopped at ")
    for message in (last["event"], answer.json()["detail"]):
        assert "limit of 1 MB of memory, and topic orders" in message


def test_a_terminal_gets_readable_lines_and_no_control_characters():
    ours, theirs = pty.openpty()
    with serving("leader-crash", "--paused", stderr=theirs) as service:
        service.post("/api/faults", action="freeze", target="app", note="a\x1b[2J\nb")
        shown = ""
        while "[2J" not in shown:
            shown += os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert "0.000s app          app started." in shown
    assert r"a\x1b[2J\nb" in shown


def test_a_log_that_nobody_reads_stops_nothing():
    with serving("leader-crash", "--paused", stderr=subprocess.PIPE) as service:
        for _ in range(5):
            service.post("/api/changes", action="heal", note="x" * 100_000)
        assert service.advance("1s")["time"] == 1
        assert service.stop() == 0
