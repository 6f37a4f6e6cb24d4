"""Has a subprocess serve a scenario, and drives it over HTTP."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from kafkasim.cli.client import call
from kafkasim.cli.output import Status
from kafkasim.errors import InputError, listing, suggestion
from kafkasim.testing import process
from kafkasim.testing.records import Record, as_record, entries

Report = dict[str, Any]

DEFAULT_SCENARIO = {
    "name": "cluster",
    "cluster": {
        "brokers": 3,
        "config": {"default.replication.factor": 3, "min.insync.replicas": 2},
    },
}
_POLL_SECONDS = 0.02
_SENDER = "console-producer"  # The client behind the produce action.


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
        if scenario == "-":
            raise InputError("scenario: a cluster cannot read it from standard input")
        if seed is not None and not str(seed).strip().isdecimal():
            raise InputError(f"seed: must be a whole number from 0 up, not {seed!r}")
        self._child = child = process.take()  # It ends once nothing refers to it.
        self._close = child.close
        self._process, self._log, folder = child.process, child.log, child.folder
        try:
            if isinstance(scenario, Mapping):
                text, scenario = json.dumps(scenario, default=_plain), folder / "scenario.json"
                scenario.write_text(text)
            files = {"tls-cert": tls_cert, "tls-key": tls_key, "tls-client-ca": tls_client_ca}
            if users is not None:  # Anyone can read a command line. The folder is ours alone.
                files["users-file"] = folder / "users"
                (folder / "users").write_text(_users_file(users), encoding="utf-8")
            options = [f"--{name}={path}" for name, path in files.items() if path is not None]
            options += [f"--listener={protocol}" for protocol in listeners]
            options += [f"--set={override}" for override in overrides]
            options += [] if seed is None else [f"--seed={seed}"]
            options += ["--fast-timers"] if fast_timers else []
            self._start([*options, "--", str(scenario)])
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

    def produce(
        self,
        topic: str,
        *records: str | tuple[str | None, str | None],
        partition: int | None = None,
        timeout: float = 30,
    ) -> None:
        """Send values, or pairs of a key and a value, and wait until all are acknowledged.

        Raises TimeoutError, and InputError if the cluster refuses any.
        """
        pairs = [record if isinstance(record, tuple) else (None, record) for record in records]
        if any(
            len(pair) != 2 or not all(isinstance(x, str | None) for x in pair) for pair in pairs
        ):
            raise InputError("records: each must be a string, or a pair of a key and a value")
        before = self.report()["producers"].get(_SENDER, {"acked": 0, "failed": 0, "errors": {}})
        for key, value in pairs:
            self.apply("produce", topic=topic, key=key, value=value, partition=partition)

        def settled(report: Report) -> int:
            now = report["producers"].get(_SENDER, before)
            return sum(now[count] - before[count] for count in ("acked", "failed"))

        report = self.wait_until(lambda report: settled(report) >= len(pairs), timeout)
        if pairs and (sender := report["producers"][_SENDER])["failed"] > before["failed"]:
            errors = [
                e for e, count in sender["errors"].items() if count > before["errors"].get(e, 0)
            ]
            raise InputError(f"records: {topic} refused some, with {listing(errors)}")

    def read(self, topic: str) -> list[Record]:
        """What a read_committed consumer would get now, one partition after another."""
        return [
            as_record(partition, entry)
            for partition in _partitions(self.report(), topic)
            for entry in takewhile(_is_decided, self._entries(topic, partition, 0))
        ]

    def wait_for_group(self, group: str, *topics: str, timeout: float = 30) -> Report:
        """Wait until a group has committed past every record of those topics. Raises TimeoutError.

        With none named, they are those in which it has committed.
        """

        def has_caught_up(report: Report) -> bool:
            committed = report["groups"].get(group, {}).get("committed", {})
            read = topics or {name.rpartition("/")[0] for name in committed}
            # Not by its lag, which a transaction's marker keeps above zero.
            return bool(read) and not any(
                next(self._entries(topic, number, committed.get(f"{topic}/{number}", 0)), None)
                for topic in read
                for number in _partitions(report, topic)
            )

        return self.wait_until(has_caught_up, timeout)

    def log(self) -> str:
        """What the cluster has logged so far, as lines of JSON."""
        return self._log.read_text(errors="replace")

    def close(self) -> None:
        self._close()

    def _start(self, options: list[str]) -> None:
        self._faults, line = self._child.serve(["--port=0", "--kafka-port=0", "--json", *options])
        if not line:
            refused = self._process.wait() == Status.BAD_INPUT
            problem = self.log().strip().removeprefix("error: ")
            raise InputError(problem) if refused else RuntimeError(f"kafkasim failed:\n{problem}")
        ready = json.loads(line)
        self.url: str = ready["url"]  # Of the HTTP API and the web view.
        self.bootstrap_servers: str = ready["bootstrap_servers"]
        self.security_protocol: str = ready["security_protocol"]
        self.listeners: dict[str, str] = ready["listeners"]  # The servers for each protocol.

    def _entries(self, topic: str, partition: int, offset: int) -> Iterator[dict[str, Any]]:
        return entries(lambda path: self._call(path, "records"), topic, partition, offset)

    def _call(self, path: str, expecting: str, body: object = None) -> dict[str, Any]:
        if not self._close.alive:
            raise ValueError("the cluster is closed")
        if self._process.poll() is not None:
            raise RuntimeError(f"kafkasim has stopped:\n{self.log()[-5000:]}")
        return call(self.url, None, path, expecting, body)


def _partitions(report: Report, topic: str) -> list[int]:
    names = [name.rpartition("/") for name in report["partitions"]]
    if not (numbers := [int(number) for name, _, number in names if name == topic]):
        hint = suggestion(topic, (name for name, _, _ in names))
        raise InputError(f"topic: there is no topic {topic}{hint}")
    return numbers


def _is_decided(entry: dict[str, Any]) -> bool:
    return entry.get("transaction") != "open"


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
