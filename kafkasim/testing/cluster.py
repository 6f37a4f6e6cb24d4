"""Starts the subprocess, and drives it over HTTP."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from kafkasim.cli.client import call
from kafkasim.cli.output import Status
from kafkasim.errors import InputError

Report = dict[str, Any]

DEFAULT_SCENARIO = {
    "name": "cluster",
    "cluster": {
        "brokers": 3,
        "config": {"default.replication.factor": 3, "min.insync.replicas": 2},
    },
}
_POLL_SECONDS = 0.02


class Cluster:
    """Runs a scenario in real time, with a free loopback port for each broker.

    `scenario`, `seed` and `overrides` are as for Simulation. `fast_timers` shortens the broker
    timers that the scenario does not set. Bad input raises InputError and changes nothing.

    With `users` (names and passwords) the ports ask for SASL, and with `tls_cert` for TLS.
    `listeners` names security protocols that get ports of their own beside those.
    """

    def __init__(
        self,
        scenario: str | Path | Mapping[str, Any] = DEFAULT_SCENARIO,
        *,
        fast_timers: bool = False,
        seed: int | None = None,
        overrides: Sequence[str] = (),
        users: Mapping[str, str] | None = None,
        tls_cert: str | Path | None = None,
        tls_key: str | Path | None = None,
        tls_client_ca: str | Path | None = None,
        listeners: Sequence[str] = (),
    ) -> None:
        if isinstance(listeners, str):
            raise InputError("listeners: must be a list of security protocols")
        if isinstance(overrides, str):
            raise InputError("overrides: must be a list of PATH=VALUE strings")
        stack = ExitStack()
        self._close = weakref.finalize(self, stack.close)
        try:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kafkasim-")))
            if isinstance(scenario, Mapping):
                text, scenario = json.dumps(scenario, default=_plain), folder / "scenario.json"
                scenario.write_text(text)
            self._log = folder / "log"
            files = {"tls-cert": tls_cert, "tls-key": tls_key, "tls-client-ca": tls_client_ca}
            if users is not None:  # Anyone can read a command line. The folder is ours alone.
                files["users-file"] = folder / "users"
                (folder / "users").write_text(_users_file(users), encoding="utf-8")
            options = [f"--{name}={path}" for name, path in files.items() if path is not None]
            options += [f"--listener={protocol}" for protocol in listeners]
            arguments = [str(scenario), fast_timers, seed, list(overrides), options]
            self._start(stack, json.dumps(arguments), len(listeners))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def apply(
        self, action: str, target: str | Sequence[str] | None = None, **fields: object
    ) -> dict[str, Any]:
        """Start a fault or a change, with a timeline entry's fields (`from_` for `from`).

        Returns the fault, with its `id`, or the change, with its `status`.
        """
        data = {"action": action, **({} if target is None else {"target": target}), **fields}
        if action.strip().lower() in self._faults:
            return self._call("/api/faults", "id", data)
        return self._call("/api/changes", "status", data)

    def report(self) -> Report:
        return self._call("/api/state", "records")

    def wait_until(self, condition: Callable[[Report], object], timeout: float = 30) -> Report:
        """Return the first report that meets the condition. Raises TimeoutError."""
        deadline = time.monotonic() + timeout
        while not condition(report := self.report()):
            if time.monotonic() >= deadline:
                latest = "".join(
                    f"\n  {e['at']:.3f} s: {e['message']}" for e in report["events"][-8:]
                )
                raise TimeoutError(f"the condition does not hold after {timeout:g} s{latest}")
            time.sleep(_POLL_SECONDS)
        return report

    def log(self) -> str:
        """What the cluster has logged so far, as lines of JSON."""
        return self._log.read_text(errors="replace")

    def close(self) -> None:
        self._close()

    def _start(self, stack: ExitStack, options: str, more_listeners: int) -> None:
        process = subprocess.Popen(
            # -P: a module in the user's working directory must not shadow one of ours.
            [sys.executable, "-P", "-m", "kafkasim.testing.child", options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stack.enter_context(self._log.open("wb")),
            env={k: v for k, v in os.environ.items() if not k.startswith("KAFKASIM_")},
            text=True,
        )
        self._process = stack.enter_context(process)
        stack.callback(process.kill)
        assert process.stdout
        self._faults, serving, servers = (process.stdout.readline().split() for _ in range(3))
        if not servers:
            refused = process.wait() == Status.BAD_INPUT
            problem = self.log().strip().removeprefix("error: ")
            raise InputError(problem) if refused else RuntimeError(f"kafkasim failed:\n{problem}")
        self.url: str = serving[-1]  # Of the HTTP API and the web view.
        lines = [servers, *(process.stdout.readline().split() for _ in range(more_listeners))]
        settings = [dict(word.split("=") for word in line if "=" in word) for line in lines]
        # The bootstrap servers for each security protocol.
        self.listeners: dict[str, str] = {
            each.get("security.protocol", "PLAINTEXT"): each["bootstrap.servers"]
            for each in settings
        }
        self.security_protocol: str = next(iter(self.listeners))
        self.bootstrap_servers: str = self.listeners[self.security_protocol]

    def _call(self, path: str, expecting: str, body: object = None) -> dict[str, Any]:
        if not self._close.alive:
            raise ValueError("the cluster is closed")
        if self._process.poll() is not None:
            raise RuntimeError(f"kafkasim has stopped:\n{self.log()[-5000:]}")
        return call(self.url, None, path, expecting, body)


def _users_file(users: Mapping[str, str]) -> str:
    if not (isinstance(users, Mapping) and users):
        raise InputError("users: must map at least one name to its password")
    for text in (*users, *users.values()):
        if not (isinstance(text, str) and re.fullmatch(r"[^\0\r\n\ud800-\udfff]+", text)):
            raise InputError("users: each name and password must be one line of text")
    if any("=" in name for name in users):
        raise InputError("users: a name cannot hold =")
    return "".join(f'"{name}"="{password}"\n' for name, password in users.items())


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    raise InputError(f"scenario: cannot hold a {type(value).__name__}")
