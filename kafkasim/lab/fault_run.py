"""One run under a fault schedule, followed by a calm period."""

from dataclasses import dataclass, field

from kafkasim.engine import PATROL_EVERY, Engine
from kafkasim.errors import InputError, SimulationError
from kafkasim.lab.pool import Stopped
from kafkasim.observe.report import Data
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.faults import Heal
from kafkasim.spec.clients import ProducerSpec
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import NEVER, SECOND
from kafkasim_protocol.names import NO_LEADER

NOTHING_LOST = {"records.lost": 0}
SHORTEST_CALM = 10 * SECOND
LONGEST_CALM = 1200 * SECOND


def calm_version(scenario: Scenario) -> Data:
    """The cluster and workload without the scenario's own faults. Producing ends at `duration`."""
    steps = [s for s in scenario.timeline if s.action and not isinstance(s.action, Fault | Heal)]
    data = scenario.to_data()

    def closing(producer: object) -> Data:
        if not isinstance(producer, ProducerSpec) or (producer.stop or NEVER) < scenario.duration:
            return {}
        return {"stop": format_duration(max(scenario.duration, producer.start + 1))}

    data["timeline"] = [
        {key: value for key, value in step.to_data().items() if key not in ("expect", "note")}
        | closing(step.action)
        for step in steps
        if step.at < scenario.duration
    ]
    for name, producer in scenario.producers.items():
        data["producers"][name] |= closing(producer)
    data["expect"] = data.get("expect") or NOTHING_LOST | _promises_of_processors(scenario)
    return data


def _promises_of_processors(scenario: Scenario) -> Data:
    promises = {f"processors.{name}.missing": 0 for name in scenario.processors}
    exact = (
        name for name, spec in scenario.processors.items() if "transactional.id" in spec.config
    )
    return promises | {f"processors.{name}.duplicated": 0 for name in exact}


@dataclass(frozen=True)
class Trial:
    base: Data
    seed: int
    faults: list[Data]

    def scenario(self) -> Data:
        return self.base | {"seed": self.seed, "timeline": [*self.base["timeline"], *self.faults]}


@dataclass(frozen=True)
class Verdict:
    duration: int
    failed: list[Data] = field(default_factory=list)  # Expectations.
    findings: list[Data] = field(default_factory=list)
    violations: list[Data] = field(default_factory=list)
    records: dict[str, int] = field(default_factory=dict)  # Empty after an internal error.

    @property
    def symptoms(self) -> set[str]:
        """What a smaller schedule has to show, in order to count as the same failure."""
        return {v["invariant"] for v in self.violations} or {e["path"] for e in self.failed}


def judge(trial: Trial) -> Verdict:
    """The calm lasts until all is well again, or long enough to show that it never will be."""
    scenario = load_scenario(trial.scenario())
    ends = [
        s.at + (s.action.duration or 0) for s in scenario.timeline if isinstance(s.action, Fault)
    ]
    calm_from = max([scenario.duration, *ends])
    end = -(-(calm_from + SHORTEST_CALM) // PATROL_EVERY) * PATROL_EVERY
    engine = None
    try:
        engine = Engine(scenario)
        engine.advance_to(end)
        while not _settled(engine) and end < calm_from + LONGEST_CALM:
            end += PATROL_EVERY
            engine.advance_to(end)
        report = engine.finish()
    except InputError as error:
        raise Stopped(f"the run with seed {trial.seed}: {error}") from None
    except SimulationError as error:
        at = engine.now / SECOND if engine else 0
        return Verdict(
            end, violations=[{"invariant": "internal_error", "at": at, "detail": str(error)}]
        )
    finally:
        if engine:
            engine.close()
    failed = [outcome for outcome in report["expectations"] if not outcome["passed"]]
    return Verdict(end, failed, report["findings"], report["violations"], report["records"])


def _settled(engine: Engine) -> bool:
    """Whether nothing is left to recover from or to catch up on."""
    cluster, ledger = engine.snapshot(), engine.recorder.ledger
    metadata = engine.recorder.image.metadata
    for state in metadata.partitions.values():
        log = ledger.partitions[state.name].log
        if state.leader == NO_LEADER or log is None or log.last_stable_offset < log.end_offset:
            return False
        if any(b in cluster.brokers and b not in state.isr for b in state.replicas):
            return False
    running_groups = {node.setup.group for node in cluster.consumers.values() if node.up}
    consumers = (node.state for node in cluster.consumers.values() if node.up and node.state)
    return not (
        any(_behind(engine, group) for group in running_groups)
        or any(consumer.polling and not consumer.in_group for consumer in consumers)
        or any(node.wanted and not metadata.is_active(b) for b, node in cluster.brokers.items())
        or any(node.state and node.up and node.state.blocked for node in cluster.producers.values())
        or any(account.pending for account in ledger.producers.values())
        or any(node.wanted and not (node.up or node.gave_up) for node in cluster.nodes.values())
    )


def _behind(engine: Engine, name: str) -> bool:
    """After a redelivery, only its commits show that a group has got past the old records."""
    progress, account = engine.recorder.progress, engine.recorder.ledger.groups.get(name)
    if (group := progress.groups.get(name)) is None:
        return False
    for lag in progress.lags(name, group.places) if account and account.redelivered else ():
        history = group.places[lag.log.partition].ledger.history
        if not history.transactional or any(history.standing(lag.offset, NEVER)):
            return True
    return any(place.paused_since is not None for place in group.places.values())
