"""How far a real run may be from the simulated ones, and why."""

from dataclasses import dataclass
from math import ceil
from typing import Self

from fidelity.cases import Case
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.faults import Crash, Stop, WipeDisk
from kafkasim.spec.inventory import SERVERS
from kafkasim.spec.preflight import opening_inventory
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import SECOND

# A broker's heartbeat interval and a client's longest backoff. A consumer's heartbeat is the same.
SECONDS = 3.0
# A real server takes up to this long to start, and a simulated one no time.
START_UP = 5.0
BATCH_HEADER = 61
_RECORD_OVERHEAD = 20
_STEP = 0.25


@dataclass(frozen=True)
class Tolerance:
    seconds: float
    first_restart: float
    records: int  # Those sent in `SECONDS` around a step, where a moment decides their fate.
    record_bytes: int

    @classmethod
    def of(cls, case: Case) -> Self:
        scenario = case.loaded
        sizes = [spec.record_size for spec in scenario.producers.values()]
        return cls(
            SECONDS + case.timer,
            min(_restarts(scenario), default=float("inf")),
            max((_sent_around(scenario, at) for at in _steps(scenario)), default=0),
            max(sizes, default=0) + _RECORD_OVERHEAD,
        )

    def lateness(self, at: float) -> float:
        return self.seconds + (START_UP if at >= self.first_restart else 0)

    def window(self, at: float) -> list[float]:
        """The simulated moments that a real one may correspond to."""
        steps = range(-round(self.lateness(at) / _STEP), round(self.seconds / _STEP) + 1)
        return [moment for step in steps if (moment := round(at + step * _STEP, 3)) >= 0]


def _restarts(scenario: Scenario) -> list[float]:
    inventory = opening_inventory(scenario)
    servers = set(inventory.with_role(*SERVERS))
    return [
        (step.at + fault.duration) / SECOND
        for step in scenario.timeline
        if isinstance(fault := step.action, Crash | Stop | WipeDisk)
        and fault.duration
        and any(servers.intersection(inventory.candidates(target)) for target in fault.target)
    ]


def _steps(scenario: Scenario) -> list[int]:
    times = [at for spec in scenario.consumers.values() for at in (spec.start, spec.stop) if at]
    for step in scenario.timeline:
        if step.action:
            times.append(step.at)
        if isinstance(step.action, Fault) and step.action.duration:
            times.append(step.at + step.action.duration)
    return times


def _sent_around(scenario: Scenario, at: int) -> int:
    sent, half = 0, SECONDS * SECOND / 2
    for spec in scenario.producers.values():
        if spec.period:
            end = at + half if spec.limit is None else spec.start + spec.limit * spec.period
            sending = min(end, at + half) - max(spec.start, at - half)
            copies = len(spec.topics) * (spec.instances or 1)
            sent += max(ceil(sending / spec.period), 0) * copies
    return sent
