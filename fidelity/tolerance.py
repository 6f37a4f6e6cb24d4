"""How far a real run may be from the simulated one that it is held against, and why."""

from dataclasses import dataclass
from math import ceil, inf
from typing import Self

from fidelity.cases import Case
from fidelity.clients import client_specs
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.cluster_changes import AddBroker, ResizeDisk
from kafkasim.spec.actions.faults import Crash, FailDisk, FillDisk, Heal, Stop, WipeDisk
from kafkasim.spec.actions.rolling_restart import RollingRestart
from kafkasim.spec.clients import ProducerSpec
from kafkasim.spec.inventory import SERVERS
from kafkasim.spec.preflight import opening_inventory
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.settings import broker_config

BACKOFF = 1.0  # The longest between two tries: retry.backoff.max.ms and reconnect.backoff.max.ms.
MOST = 3.0  # Longer heartbeat intervals earn no more: the seeds have to cover their phases.
START_UP = 5.0  # A real server takes up to this long to start, and a simulated one no time.
BLINK = 0.5  # A state that lasts less is the outcome of a race, and need not occur on both sides.
BATCH_HEADER = 61
_RECORD_OVERHEAD = 20
_STEP = 0.5


@dataclass(frozen=True)
class Tolerance:
    servers: float  # Seconds, for a change that the controller makes.
    seconds: float  # For everything else.
    first_restart: float
    records: int  # Those sent in that time around a step, where a moment decides their fate.
    record_bytes: int

    @classmethod
    def of(cls, case: Case) -> Self:
        scenario = case.loaded
        servers = min(_servers_period(scenario) + BACKOFF, MOST)
        seconds = max(servers, min(_consumers_period(scenario) + BACKOFF, MOST))
        producers = [s for _, _, s in client_specs(scenario) if isinstance(s, ProducerSpec)]
        around = (sum(_sent_around(s, at, seconds) for s in producers) for at in _steps(scenario))
        return cls(
            servers + case.timer,
            seconds + case.timer,
            min(_restarts(scenario), default=inf),
            max(around, default=0),
            max((spec.record_size for spec in producers), default=0) + _RECORD_OVERHEAD,
        )

    def early(self, path: str = "") -> float:
        """By how much a real change may come before the simulated one."""
        return self.servers if path.startswith(("partitions.", "brokers.")) else self.seconds

    def late(self, at: float, path: str = "") -> float:
        return self.early(path) + (START_UP if at >= self.first_restart else 0)

    def window(self, at: float) -> list[float]:
        """The simulated moments that a real one may correspond to."""
        steps = range(-round(self.late(at) / _STEP), round(self.seconds / _STEP) + 1)
        return [moment for step in steps if (moment := round(at + step * _STEP, 3)) >= 0]


def _servers_period(scenario: Scenario) -> float:
    """Of the slowest timer whose phase decides when a server is missed, or replaced."""
    cluster = scenario.cluster
    if cluster.metadata == "zookeeper":
        return 2.0  # Its tick.
    configs = [broker_config(broker.settings(cluster.config)) for broker in cluster.brokers]
    periods = [config.broker_heartbeat_interval_ms for config in configs]
    if cluster.voters > 1:
        periods.append(2 * configs[0].controller_quorum_election_timeout_ms)
    return max(periods) / 1000


def _consumers_period(scenario: Scenario) -> float:
    readers = (s for _, _, s in client_specs(scenario) if not isinstance(s, ProducerSpec))
    given = (getattr(spec, "config", {}).get("heartbeat.interval.ms", inf) for spec in readers)
    return max(map(float, given), default=0) / 1000


def _restarts(scenario: Scenario) -> list[float]:
    inventory, times = opening_inventory(scenario), []
    for step in sorted(scenario.timeline, key=lambda step: step.at):
        if isinstance(action := step.action, AddBroker | Heal | ResizeDisk | RollingRestart):
            times.append(step.at)
        elif isinstance(action, Crash | Stop | WipeDisk | FailDisk | FillDisk) and action.duration:
            struck = {name for target in action.target for name in inventory.candidates(target)}
            if not struck.isdisjoint(inventory.with_role(*SERVERS)):
                times.append(step.at + action.duration)
        if action:
            action.add_to(inventory)
    return [at / SECOND for at in times]


def _steps(scenario: Scenario) -> list[int]:
    readers = (s for _, _, s in client_specs(scenario) if not isinstance(s, ProducerSpec))
    times = [at for spec in readers for at in (spec.start, spec.stop) if at]
    for step in scenario.timeline:
        if step.action:
            times.append(step.at)
        if isinstance(step.action, Fault) and step.action.duration:
            times.append(step.at + step.action.duration)
    return times


def _sent_around(spec: ProducerSpec, at: int, seconds: float) -> int:
    if not spec.period:
        return 0
    half = seconds * SECOND / 2
    end = at + half if spec.limit is None else spec.start + spec.limit * spec.period
    sending = min(end, at + half) - max(spec.start, at - half)
    return max(ceil(sending / spec.period), 0) * len(spec.topics)
