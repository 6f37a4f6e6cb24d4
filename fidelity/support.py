"""What the harness can play. It refuses the rest, because ignoring it would play something else."""

from collections.abc import Iterator

from fidelity import HarnessError
from fidelity.capacity import capacity_problems
from fidelity.changes import carry_out
from fidelity.clients import client_specs
from fidelity.faults import impose
from fidelity.restarts import restart_problems
from kafkasim.spec.actions.base import Action, Fault
from kafkasim.spec.actions.client_changes import RemoveClient, UpdateClient
from kafkasim.spec.actions.cluster_changes import AddBroker
from kafkasim.spec.actions.faults import FailDisk, Heal, PowerLoss, Stop
from kafkasim.spec.actions.topic_changes import SetConfig
from kafkasim.spec.clients import ClientSpec, ConsumerSpec, ProcessorSpec, ProducerSpec
from kafkasim.spec.inventory import SERVERS, Inventory
from kafkasim.spec.preflight import check_timeline, opening_inventory
from kafkasim.spec.scenario import Scenario
from kafkasim_protocol.settings import broker_config

_SMALLEST_VALUE = 20  # Bytes after the producer's name, for the record's number.
_NOTICED_WITHIN_MS = 100  # Open files can be written until a checkpoint finds the failure.


def check_playable(scenario: Scenario) -> None:
    check_timeline(scenario)
    if found := list(dict.fromkeys(_unplayable(scenario))):
        raise HarnessError(f"{scenario.name} cannot be played on real Kafka: {'; '.join(found)}")


def _unplayable(scenario: Scenario) -> Iterator[str]:
    if scenario.ignored_settings:
        yield "it has settings that the simulator ignores"
    yield from restart_problems(scenario)
    yield from capacity_problems(scenario)
    yield from _log_dir_problems(scenario)
    clients = {name: spec for name, _, spec in client_specs(scenario)}
    if len(clients) < len(list(client_specs(scenario))):
        yield "it gives a client's name to another"
    for name, spec in clients.items():
        yield from (f"{name} {problem}" for problem in _client_problems(name, spec))
    inventory = opening_inventory(scenario)
    actions = [s.action for s in sorted(scenario.timeline, key=lambda s: s.at) if s.action]
    heals = any(isinstance(action, Heal) for action in actions)
    for action in actions:
        player = impose if isinstance(action, Fault) else carry_out
        if player.dispatch(type(action)) is player.registry[object]:
            yield action.action
        else:
            yield from _step_problems(action, inventory, clients, heals)
        action.add_to(inventory)


def _log_dir_problems(scenario: Scenario) -> Iterator[str]:
    cluster = scenario.cluster
    fails = any(isinstance(step.action, FailDisk) for step in scenario.timeline)
    for broker in cluster.brokers:
        config = broker_config(broker.settings(cluster.config))
        if fails and config.replica_high_watermark_checkpoint_interval_ms > _NOTICED_WITHIN_MS:
            setting = "replica.high.watermark.checkpoint.interval.ms"
            yield f"fail_disk, unless {setting} is at most {_NOTICED_WITHIN_MS}"
        special = broker.disk or cluster.disk or broker.startup or broker.recovery
        if special and (fails or len(config.log_dirs) > 1):
            yield "a disk's size or a startup, with fail_disk or several log directories"


def _client_problems(name: str, spec: ClientSpec) -> Iterator[str]:
    if spec.profile != "java":
        yield "is built on librdkafka, and the harness has only Java clients"
    if spec.user:
        yield "has a user"
    if getattr(spec, "config", {}).get("compression.type", "none").lower() != "none":
        yield "compresses, and real records would not shrink by its ratio"
    if isinstance(spec, ProducerSpec):
        if spec.arrival != "even" or spec.key_skew is not None or spec.tombstones:
            yield "makes random choices"
        if spec.record_size < len(name) + _SMALLEST_VALUE:
            yield "has records that are too small to be told apart"
        if "transactional.id" in spec.config and (spec.stop or not spec.period):
            yield "is transactional, and is idle or stops"
    if isinstance(spec, ConsumerSpec) and spec.pattern:
        yield "subscribes by a pattern"
    if isinstance(spec, ProcessorSpec) and (
        spec.stop or spec.config.get("enable.auto.commit", "").lower() == "true"
    ):
        yield "stops, or has auto-commit"


def _step_problems(
    action: Action, inventory: Inventory, clients: dict[str, ClientSpec], heals: bool
) -> Iterator[str]:
    targets = getattr(action, "target", None) or ()
    names = {name for target in targets for name in inventory.candidates(target)}
    specs = [clients[name] for name in names if name in clients]
    if isinstance(action, Stop | RemoveClient | SetConfig | UpdateClient) and any(
        isinstance(spec, ProcessorSpec) or "transactional.id" in getattr(spec, "config", ())
        for spec in specs
    ):
        yield f"{action.action} of a processor or a transactional producer"
    counts = all(getattr(spec, "commit_every", None) for spec in specs)
    if isinstance(action, UpdateClient) and action.commit_every and not counts:
        yield "update_client that ends auto-commit"
    on_server = not names.isdisjoint(inventory.with_role(*SERVERS))
    if isinstance(action, PowerLoss) and on_server and (action.duration or heals):
        yield "power_loss of a server that returns"
    if isinstance(action, AddBroker) and f"broker-{action.id}" in inventory.nodes:
        yield "it gives a broker's id to another"
