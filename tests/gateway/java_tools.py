"""Runs Kafka's own tools, and programs that use its Java client."""

import os
import subprocess

import pytest

from tests.programs import TOOLS, require

JARS = TOOLS.parent / "kafka"


def java_command(main, *arguments):
    """`main` is a class, or a source file."""
    program = require("java")
    if not any(JARS.glob("kafka-tools-*.jar")):
        reason = "Kafka's jars are not in .tools/kafka (.ci/install fetches them)"
        if os.environ.get("CI") == "true":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    quick_start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    return [program, *quick_start, "-cp", JARS / "*", main, *map(str, arguments)]


def java(main, *arguments, input=None, succeeds=True):
    """Returns what it printed."""
    command = java_command(main, *arguments)
    result = subprocess.run(command, input=input or "", capture_output=True, text=True, timeout=120)
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout if succeeds else result.stdout + result.stderr
