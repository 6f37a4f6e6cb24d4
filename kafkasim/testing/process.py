"""Starts the subprocess behind a Cluster, if need be before anyone asks for it."""

import json
import os
import subprocess
import sys
import tempfile
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from kafkasim.compiled import SWITCH


class Subprocess:
    """It imports the simulator, which is most of a start, and then waits for `serve`."""

    def __init__(self) -> None:
        self.surroundings = _surroundings()
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="kafkasim-"))
            self.folder = Path(folder)
            self.log = self.folder / "log"
            process = subprocess.Popen(
                # -P: a module in the user's working directory must not shadow one of ours.
                [sys.executable, "-P", "-m", "kafkasim.testing.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context(self.log.open("wb")),
                env=self.surroundings[1],
                text=True,
            )
            self.process = stack.enter_context(process)
            stack.callback(process.kill)
            self.close = weakref.finalize(self, stack.pop_all().close)

    def serve(self, options: list[str]) -> tuple[list[str], str]:
        """The names of the faults, and the line that says it is ready, or none if it has ended."""
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            os.write(self.process.stdin.fileno(), json.dumps(["serve", *options]).encode() + b"\n")
        return self.process.stdout.readline().split(), self.process.stdout.readline()


_spares: list[Subprocess] = []


def start_spare() -> None:
    """For the next Cluster, which is then ready sooner."""
    if not _spares:
        _spares.append(Subprocess())


def take() -> Subprocess:
    if _spares:
        spare = _spares.pop()
        if spare.surroundings == _surroundings() and spare.process.poll() is None:
            return spare
        spare.close()
    return Subprocess()


def _surroundings() -> tuple[str, dict[str, str]]:
    """The folder and the environment, without the user's settings for `serve` or a test's name."""
    left_out = ("KAFKASIM_", "PYTEST_CURRENT_TEST")
    environment = {k: v for k, v in os.environ.items() if k == SWITCH or not k.startswith(left_out)}
    return os.getcwd(), environment
