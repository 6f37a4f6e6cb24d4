"""The subprocess behind a Cluster: `kafkasim serve`, which ends when its parent does."""

import json
import os
import sys
import threading

from kafkasim.cli import main
from kafkasim.cli.output import Status, complain
from kafkasim.errors import InputError
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.catalog import ACTIONS
from kafkasim.spec.loader import load_scenario

_ANY_MODE = {
    "replica.lag.time.max.ms": 2000,
    "replica.fetch.wait.max.ms": 100,
    "replica.fetch.backoff.ms": 100,
    "replica.socket.timeout.ms": 2000,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 100,
    "group.consumer.heartbeat.interval.ms": 200,
    "group.consumer.min.heartbeat.interval.ms": 100,
    "group.consumer.min.session.timeout.ms": 100,
}
FAST_TIMERS = {
    "kraft": _ANY_MODE
    | {
        "broker.session.timeout.ms": 900,
        "broker.heartbeat.interval.ms": 200,
        "controller.quorum.fetch.timeout.ms": 600,
        "controller.quorum.election.timeout.ms": 300,
    },
    "zookeeper": _ANY_MODE | {"zookeeper.session.timeout.ms": 4000},  # The least that it grants.
}


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(Status.FINE)


def _serve(
    scenario: str, fast_timers: bool, seed: int | None, overrides: list[str], options: list[str]
) -> None:
    try:
        if scenario == "-":
            raise InputError("scenario: a cluster cannot read it from standard input")
        cluster = load_scenario(scenario, overrides=overrides, seed=seed).cluster
    except InputError as error:
        complain("error", str(error))
        sys.exit(Status.BAD_INPUT)
    timers = FAST_TIMERS[cluster.metadata] if fast_timers else {}
    overrides += [f"cluster.config.{n}={ms}" for n, ms in timers.items() if n not in cluster.config]
    options += [f"--set={override}" for override in overrides]
    options += [] if seed is None else [f"--seed={seed}"]
    sys.argv[1:] = ["serve", "--port=0", "--kafka-port=0", *options, "--", scenario]
    # The parent needs these to choose a route, and would be slow to import them.
    print(*(name for name, kind in ACTIONS.items() if issubclass(kind, Fault)))
    main()


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _serve(*json.loads(sys.argv[1]))
