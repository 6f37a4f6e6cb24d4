import json
import os
import signal
import subprocess
import sys

import msgpack
import pytest

from kafkasim.cli.story import MAX_LINES, Story
from kafkasim.engine import Engine
from kafkasim.observe.events import FaultStarted, LeaderElected, PartitionOffline
from kafkasim.observe.journal import Journal
from kafkasim.spec.loader import load_scenario
from tests.serving import COMMAND, PATIENCE, kafkasim

SCENARIO = r"""
name: "[bold]x[/]"
duration: 15s
cluster: {brokers: 2}
topics: {orders: {assignment: [[1, 2]]}}
producers: {app: {topics: [orders], rate: 2, config: {send.buffer.bytes: 1000}}}
timeline:
  - {at: 1s, action: crash, target: broker-1, note: "[/red] :smile: \e[2J"}
  - {at: 2s, action: heal, fault: 5}
  - {at: 20s, expect: {records.lost: 0}}
expect: {records.sent: 30}
"""


def test_it_tells_the_story_and_warns_on_standard_error():
    result = kafkasim("run", "-", input=SCENARIO)
    assert result.returncode == 0
    assert result.stdout.startswith("[bold]x[/]: seed 1, 15 s simulated")
    assert r"1.00 s  [/red] :smile: \x1b[2J" in result.stdout
    assert "broker-2 became the leader of orders/0 in epoch 1." in result.stdout
    assert "30 sent, 30 acked" in result.stdout
    ignored, late, failed = result.stderr.splitlines()
    assert "send.buffer.bytes" in ignored
    assert "the step at 20s will not happen" in late
    assert failed == "warning: at 2 s, heal failed: fault: fault 5 does not exist."


def test_a_failed_expectation_is_status_1():
    result = kafkasim("run", "-", "--set", "expect.records.sent=31", input=SCENARIO)
    assert result.returncode == 1
    assert "records.sent: expected 31, got 30" in result.stdout.replace('"', "")


def test_logs_that_near_the_memory_limit_are_status_2():
    program = (
        "from kafkasim import cli; from kafkasim.spec import limits;"
        " limits.MAX_LOG_MEMORY = 10**6; cli.main()"
    )
    command = [sys.executable, "-c", program, "run", "leader-crash", "--json"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (result.returncode, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert message.startswith("error: stopped at ")
    assert "limit of 1 MB of memory, and topic orders" in message


def test_bad_input_is_status_2_and_leaves_a_trace_file_alone(tmp_path):
    (trace := tmp_path / "trace").write_text("precious")
    result = kafkasim("run", "too-many-replicas", "--trace", trace)
    assert (result.returncode, result.stdout, trace.read_text()) == (2, "", "precious")
    (message,) = result.stderr.splitlines()
    assert "3 replicas cannot fit on 2 brokers" in message


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ("Engine._patrol = lambda self: 1 / 0", "with seed 9, at 10.0"),
        (
            "finish = Engine.finish\n"
            "Engine.finish = lambda self: finish(self)"
            " | {'violations': [{'invariant': 'rule', 'at': 1, 'detail': 'broken'}]}",
            "with seed 9 broke a Kafka guarantee",
        ),
    ],
    ids=["exception", "violation"],
)
def test_a_bug_is_status_3(bug, words):
    program = f"from kafkasim.engine import Engine\n{bug}\nimport kafkasim.__main__"
    command = [sys.executable, "-c", program, "run", "-", "--seed=9"]
    result = subprocess.run(command, input=SCENARIO, capture_output=True, text=True)
    assert result.returncode == 3
    assert words in result.stderr.splitlines()[-1]


def test_a_trace_has_every_frame_from_boot(tmp_path):
    (scenario := tmp_path / "s.yaml").write_text(SCENARIO)
    result = kafkasim("run", scenario, "--json", "--trace", tmp_path / "trace")
    with open(tmp_path / "trace", "rb") as file:
        frames = list(msgpack.Unpacker(file))
    tapped = []
    engine = Engine(load_scenario(scenario), lambda *frame: tapped.append(frame))
    engine.finish()
    engine.close()
    assert [(f["time_ns"], f["source"], f["destination"], f["frame"]) for f in frames] == tapped
    assert frames[0]["time_ns"] < 0
    assert len(frames) == json.loads(result.stdout)["bus_messages"]


def test_ctrl_c_gives_no_traceback():
    command = [*COMMAND, "run", "-", "--set=duration=100d"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        process.stdin.write(SCENARIO)
        process.stdin.close()
        next(line for line in process.stderr if "heal failed" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        (message,) = process.stderr.read().splitlines()
    assert message.startswith("interrupted: at ")


def test_a_closed_pipe_gives_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "scenarios"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


def test_the_story_folds_repeats_and_stays_short():
    journal, story = Journal(), Story()
    journal.listeners.append(story)
    for number in range(1000):
        journal.add(0, "controller-1", LeaderElected(f"t/{number}", 2, 1, 1, False))
    for second in range(2, 2000, 2):
        journal.add(second * 10**9, "controller-1", PartitionOffline("t/0", 2))
        if second == 1000:
            journal.add(second * 10**9, "admin", FaultStarted(1, "crash", ("a",), "a was killed"))
    texts = [line.text for line in story.lines]
    assert texts[0] == "New leaders were elected for 1,000 partitions."
    assert "a was killed." in texts
    assert (len(texts), story.left_out) == (MAX_LINES, 1001 - MAX_LINES)
    assert (story.lines[1].first["at"], story.lines[-1].first["at"]) == (2, 1998)
