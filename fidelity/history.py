"""The changes of a real run, in order and with their times, as `Outcome.changes` holds them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from math import inf
from typing import Any

from fidelity.cases import is_compared
from fidelity.clients import client_specs
from fidelity.ledger import read_producer
from fidelity.metadata import History
from fidelity.outcome import Changes, refusal
from fidelity.process import Node
from fidelity.sandbox import WORK
from kafkasim.spec.scenario import Scenario
from kafkasim_protocol.names import NO_LEADER

_STAMP = r"^(\d{4}-\S+) .*"
_CLASSIC = re.compile(
    _STAMP + r"(?:Stabilized group|Group) (\S+) (?:with )?generation (\d+)"
    r" (?:is now empty|.*with (\d+) members)",
    re.MULTILINE,
)
_CONSUMER = re.compile(
    _STAMP + r"\[GroupId (\S+)\] Computed a new target assignment for epoch (\d+)", re.MULTILINE
)
_CHORES = re.compile(_STAMP + "Starting log cleanup with a period", re.MULTILINE)

Seen = tuple[float, str, Any]


def real_changes(
    scenario: Scenario,
    history: History,
    brokers: Iterable[Node],
    refusals: Iterable[tuple[float, str, str]],
    zero: float,
) -> Changes:
    refused = [(at, "steps.refused", refusal(action, error)) for at, action, error in refusals]
    seen = [*_metadata(scenario, history), *generations(brokers), *_failures(scenario), *refused]
    changes: Changes = {}
    for at, path, value in sorted(seen, key=lambda change: change[0]):
        if 0 < at - zero <= scenario.duration / 1e9:
            changes.setdefault(path, []).append((round(at - zero, 2), value))
    return changes


def _metadata(scenario: Scenario, history: History) -> Iterator[Seen]:
    """A new partition's or broker's first state is no change."""
    last: dict[str, dict[str, object]] = {}
    for at, name, state in history.partitions:
        before = last.pop(name, None)
        if state and is_compared(name, scenario):
            leader = None if state.leader == NO_LEADER else state.leader
            last[name] = {"leader": leader, "isr": sorted(state.isr), "replicas": state.replicas}
            for field, value in last[name].items():
                if before and value != before[field]:
                    yield at, f"partitions.{name}.{field}", value
    fenced: dict[int, bool] = {}
    for at, broker, now in history.fencing:
        if fenced.get(broker, now) != now:
            yield at, f"brokers.{broker}.fenced", now
        fenced[broker] = now


def _failures(scenario: Scenario) -> Iterator[Seen]:
    for name, _, _ in client_specs(scenario):
        for error, at in read_producer(WORK / name / "ledger", inf).first_failures.items():
            yield at, f"producers.{name}.{error}.first_failure", True


def generations(brokers: Iterable[Node]) -> Iterator[Seen]:
    """From the coordinators' own logs, since no request tells when a group changed."""
    for broker in brokers:
        log = broker.log.read_text()
        for stamp, group, number, members in _CLASSIC.findall(log):
            yield _time(stamp), f"groups.{group}.generation", [int(number), int(members or 0)]
        for stamp, group, number in _CONSUMER.findall(log):
            yield _time(stamp), f"groups.{group}.epoch", int(number)


def chores_started(brokers: Mapping[int, Node], zero: float) -> Iterator[tuple[int, float]]:
    """For each broker that was up at time 0."""
    for number, broker in brokers.items():
        if (found := _CHORES.search(broker.log.read_text())) and _time(found[1]) < zero:
            yield number, round(_time(found[1]) - zero, 3)


def _time(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()
