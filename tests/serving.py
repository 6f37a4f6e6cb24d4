"""Runs the real command in a subprocess: once, or as a service on a free port."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import httpx

COMMAND = [sys.executable, "-m", "kafkasim"]
PATIENCE = 60  # Real seconds before a wait counts as a hang.


def environment(extra=None):
    """This process's, without the settings of whoever runs the tests."""
    own = ("KAFKASIM_", "COLUMNS", "FORCE_COLOR", "TTY_")
    return {k: v for k, v in os.environ.items() if not k.startswith(own)} | (extra or {})


def kafkasim(*arguments, env=None, **options):
    """Run a command to its end, capturing its output as text."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(env),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        **options,
    )


def wait_until(condition, seconds=PATIENCE):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return found


class Served:
    """A running service. `http` is an httpx client with its base URL."""

    def __init__(self, process, url, log_file):
        self.process = process
        self.url = url
        self.port = int(url.rpartition(":")[2])
        self.http = httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)
        self._log_file = log_file

    def get(self, path, **parameters):
        return self.http.get(path, params=parameters).raise_for_status().json()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def advance(self, by):
        return self.post("/api/clock/advance", by=by)

    def state(self):
        return self.get("/api/state")

    def log(self):
        """Its standard error so far."""
        return _read(self._log_file)

    def stop(self, number=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)


def _read(file):
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0).decode()


@contextmanager
def serving(*arguments, env=None, command=COMMAND, stderr=None):
    """`with serving("leader-crash", "--paused") as service:` gives a Served that is ready."""
    with (
        tempfile.TemporaryFile() as log_file,
        subprocess.Popen(
            [*command, "serve", "--port=0", *map(str, arguments)],
            env=environment(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr or log_file,
            text=True,
        ) as process,
    ):
        try:
            ready = process.stdout.readline()
            assert ready.startswith("Serving "), f"it did not start:\n{_read(log_file)}"
            served = Served(process, ready.split()[-1], log_file)
            with served.http:
                yield served
        finally:
            process.kill()
