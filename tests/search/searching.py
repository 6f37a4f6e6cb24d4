"""Ways to run a search: in this process, or as a command that a test disturbs."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager, suppress

from tests.serving import COMMAND, PATIENCE, environment

SHOP = {
    "name": "shop",
    "duration": 30,
    "cluster": {"brokers": 3},
    "topics": {"orders": {"replication_factor": 3}},
    "producers": {"app": {"topics": ["orders"], "rate": 2, "config": {"acks": 1}}},
}


def in_turn(function, tasks):
    """A mapper that runs in this process."""
    return enumerate(map(function, tasks))


def backwards(function, tasks):
    """A mapper whose last task finishes first."""
    return reversed(list(in_turn(function, tasks)))


class Search:
    def __init__(self, process):
        self.process = process

    def wait_for_a_run(self):
        assert (line := self.process.stderr.readline()).endswith(" runs\n"), line

    def ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)  # To its workers too, as a terminal does.

    def end(self):
        """Its status, output and messages. The pipes close only once no worker is left."""
        output, errors = self.process.communicate(timeout=PATIENCE)
        messages = [line for line in errors.splitlines() if not line.endswith(" runs")]
        return self.process.returncode, output, messages


@contextmanager
def searching(*arguments):
    """Starts the command in a process group of its own, with SHOP as the scenario `-`."""
    reader, writer = os.pipe()
    with open(writer, "w") as file:
        json.dump(SHOP, file)
    with subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        env=environment(),
        stdin=reader,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        os.close(reader)
        try:
            yield Search(process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
