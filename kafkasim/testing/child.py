"""The subprocess behind a Cluster: `kafkasim serve`, which ends when its parent does."""

import json
import os
import sys
import threading

from kafkasim.actions import ACTIONS, Fault
from kafkasim.cli import main
from kafkasim.cli.output import Status, complain
from kafkasim.errors import InputError
from kafkasim.scenario import load_scenario

FAST_TIMERS = {
    "broker.session.timeout.ms": 900,
    "broker.heartbeat.interval.ms": 200,
    "replica.lag.time.max.ms": 2000,
    "replica.fetch.wait.max.ms": 100,
    "replica.fetch.backoff.ms": 100,
    "replica.socket.timeout.ms": 2000,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 100,
}


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(Status.FINE)


def _serve(scenario: str, fast_timers: bool, seed: int | None, overrides: list[str]) -> None:
    try:
        if scenario == "-":
            raise InputError("scenario: a cluster cannot read it from standard input")
        own = load_scenario(scenario, overrides=overrides, seed=seed).cluster.config
    except InputError as error:
        complain("error", str(error))
        sys.exit(Status.BAD_INPUT)
    timers = {name: ms for name, ms in FAST_TIMERS.items() if fast_timers and name not in own}
    overrides += [f"cluster.config.{name}={ms}" for name, ms in timers.items()]
    options = [f"--set={override}" for override in overrides]
    options += [] if seed is None else [f"--seed={seed}"]
    sys.argv[1:] = ["serve", "--port=0", "--kafka-port=0", *options, "--", scenario]
    # The parent needs these to choose a route, and would be slow to import them.
    print(*(name for name, kind in ACTIONS.items() if issubclass(kind, Fault)))
    main()


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _serve(*json.loads(sys.argv[1]))
