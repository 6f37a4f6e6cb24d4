"""The simulator's side of a comparison."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from itertools import count
from random import Random
from typing import Any

from fidelity.cases import is_compared
from fidelity.outcome import Changes, Outcome, refusal
from kafkasim import InputError, Simulation
from kafkasim.engine import Engine
from kafkasim.observe import report as observed
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.scenario import Scenario
from kafkasim.world.boot import broker_start
from kafkasim_actors.kernel.clock import NOBODY
from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.seams import Seams
from kafkasim_protocol.errors import Error
from kafkasim_protocol.names import broker_name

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

Event = dict[str, Any]


def simulate(
    scenario: Scenario, moments: Iterable[float], seams: Seams | None = None
) -> Iterator[Outcome]:
    """One run for each seed in turn, with its report at each moment and after each change."""
    times = sorted({*moments, scenario.duration / SECOND})
    try:
        for engine in _like_real(scenario, seams):
            with closing(engine):
                outcome = _run(scenario, engine, times)
            yield outcome
    except InputError as error:
        yield Outcome(refused=next(n for n in Error.__members__ if f" {n}:" in f" {error}"))


def starting_at(started: Mapping[int, float], seams: Seams | None) -> Seams:
    """Starts these brokers when the real ones did, which gives their timers the same phase."""

    def start(broker_id: int, earliest: int, random: Random) -> int:
        if broker_id not in started:
            return broker_start(broker_id, earliest, random)
        return max(earliest, round(started[broker_id] * SECOND))

    return (seams or Seams()).plus({broker_start: start})


def processor_seconds(scenario: Scenario) -> float:
    """The wall time of a run on a machine that has nothing else to do."""
    began = time.process_time()
    with suppress(InputError), Simulation(scenario.to_data()) as simulation:
        simulation.run()
    return time.process_time() - began


def _like_real(scenario: Scenario, seams: Seams | None) -> Iterator[Engine]:
    """Where a broker can be the controller, the harness elects the first. So must the seeds."""
    cluster, data = scenario.cluster, scenario.to_data()
    first = next((name for name, info in cluster.control_plane().items() if info.combined), None)
    if cluster.metadata == "zookeeper":
        first = broker_name(cluster.brokers[0].id)
    for seed in count(1):
        engine = Engine(load_scenario(data, seed=seed), seams=seams)
        if first in (None, engine.report()["controller"]["active"]):
            yield engine
        else:
            engine.close()


def _run(scenario: Scenario, engine: Engine, times: list[float]) -> Outcome:
    events: list[Event] = engine.journal.after(0)
    reports: dict[float, dict[str, Any]] = {}

    def look(at: float) -> None:
        reports[at] = _fields(_report(scenario, engine), events)

    def on_event(event: Event) -> None:
        events.append(event)
        # A real report can catch a state that lasts only milliseconds here.
        if _change(event, scenario) and (at := engine.now / SECOND) not in reports:
            reports[at] = {}
            engine.world.loop.schedule(engine.now, NOBODY, look, at)

    engine.journal.listeners.append(on_event)
    for at in times:
        engine.advance_to(round(at * SECOND))
        look(at)
    changes: Changes = {}
    for event in _as_logged(events):
        if event["at"] >= 0 and (change := _change(event, scenario)):
            changes.setdefault(change[0], []).append((round(event["at"], 2), change[1]))
    firsts = {path: each[:1] for path, each in changes.items() if path.endswith(".first_failure")}
    return Outcome({at: each for at, each in reports.items() if each}, changes | firsts)


def _as_logged(events: list[Event]) -> Iterator[Event]:
    """Kafka logs that a classic group is empty, but not that one of the consumer protocol is."""
    classic: dict[str, bool] = {}
    for event in events:
        kind = event["type"]
        if kind == "target_assigned" or (kind == "group_joined" and event["members"]):
            classic[event["group"]] = kind == "group_joined"
        if kind != "group_joined" or classic.get(event["group"], True):
            yield event


def _report(scenario: Scenario, engine: Engine) -> dict[str, Any]:
    """Without the findings, whose wording would take longer than the run."""
    partitions = observed.partitions(engine.recorder, engine.now)
    compared = {name: each for name, each in partitions if is_compared(name, scenario)}
    return observed.outline(scenario, 0, engine.snapshot(), engine.recorder) | {
        "partitions": compared
    }


def _fields(report: Mapping[str, Any], events: list[Event]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for section in _SECTIONS:
        _flatten(report[section], f"{section}.", fields)
    fields["cluster.brokers"] = sorted(map(int, report["brokers"]))
    fields["cluster.partitions"] = sorted(n for n in report["partitions"] if n[:2] != "__")
    failed = Counter(event["node"] for event in events if event["type"] == "commit_failed")
    return fields | {f"consumers.{name}.failed_commits": n for name, n in failed.items()}


def _change(event: Event, scenario: Scenario) -> tuple[str, object] | None:
    """Its path and its new value, if a real run notes such a change."""
    if (partition := event.get("partition")) and not is_compared(partition, scenario):
        return None
    match event["type"]:
        case "leader_elected" | "partition_offline":
            return f"partitions.{partition}.leader", event.get("leader")
        case "isr_changed":
            return f"partitions.{partition}.isr", event["isr"]
        case "replicas_changed":
            return f"partitions.{partition}.replicas", event["replicas"]
        case "broker_fenced" | "broker_unfenced":
            return f"brokers.{event['broker']}.fenced", event["type"] == "broker_fenced"
        case "group_joined":
            return f"groups.{event['group']}.generation", [event["generation"], event["members"]]
        case "target_assigned":
            return f"groups.{event['group']}.epoch", event["generation"]
        case "records_failed" if event["error"] != "PRODUCER_DIED":  # The step has that one's time.
            return f"producers.{event['node']}.{event['error']}.first_failure", True
        case "action_failed":
            return "steps.refused", refusal(event["action"], event["error"])
    return None


def _flatten(data: Mapping[str, Any], prefix: str, fields: dict[str, Any]) -> None:
    for key, value in data.items():
        if isinstance(value, dict) and key not in _WHOLE:
            _flatten(value, f"{prefix}{key}.", fields)
        else:
            fields[prefix + key] = value
