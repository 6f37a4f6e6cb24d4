"""The simulator's side of a comparison."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, islice
from typing import Any

from fidelity.cases import is_compared
from fidelity.outcome import Outcome
from kafkasim import InputError, Simulation
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.errors import Error
from kafkasim_protocol.names import broker_name

SEEDS = 5
_SECTIONS = (
    "controller",
    "brokers",
    "partitions",
    "producers",
    "records",
    "consumers",
    "processors",
    "groups",
)
_WHOLE = ("errors", "committed")


def simulate(scenario: Scenario, moments: Iterable[float]) -> Iterator[Outcome]:
    """One run for each seed in turn, with its report at each moment."""
    times = sorted({*moments, scenario.duration / SECOND})
    try:
        for started in islice(_like_real(scenario), SEEDS):
            yield _run(scenario, started, times)
    except InputError as error:
        yield Outcome(refused=next(n for n in Error.__members__ if f" {n}:" in f" {error}"))


def processor_seconds(scenario: Scenario) -> float:
    """The wall time of a run on a machine that has nothing else to do."""
    began = time.process_time()
    with suppress(InputError), Simulation(scenario.to_data()) as simulation:
        simulation.run()
    return time.process_time() - began


def _like_real(scenario: Scenario) -> Iterator[Simulation]:
    """Where a broker can be the controller, the harness elects the first. So must the seeds."""
    cluster = scenario.cluster
    first = next((name for name, info in cluster.control_plane().items() if info.combined), None)
    if cluster.metadata == "zookeeper":
        first = broker_name(cluster.brokers[0].id)
    for seed in count(1):
        simulation = Simulation(scenario.to_data(), seed=seed)
        if first in (None, simulation.report()["controller"]["active"]):
            yield simulation
        else:
            simulation.close()


def _run(scenario: Scenario, simulation: Simulation, times: list[float]) -> Outcome:
    reports = {}
    events: dict[int, Any] = {}
    with simulation:
        for at in times:
            simulation.advance(f"{round((at - simulation.time) * 1000)}ms")
            report = simulation.report()
            reports[at] = dict(_flatten({section: report[section] for section in _SECTIONS}))
            events |= {event["id"]: event for event in report["events"]}
    changes: dict[str, list[tuple[float, int | None]]] = {}
    for event in events.values():
        changed = event["type"] in ("leader_elected", "partition_offline")
        in_time = event["at"] <= scenario.duration / SECOND
        if changed and in_time and is_compared(event["partition"], scenario):
            changes.setdefault(event["partition"], []).append((event["at"], event.get("leader")))
    return Outcome(reports, changes)


def _flatten(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict) and key not in _WHOLE:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
