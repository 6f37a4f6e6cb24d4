"""What the harness can play. It refuses the rest, because ignoring it would play something else."""

from collections.abc import Iterator

from fidelity import HarnessError
from kafkasim.spec.actions.client_changes import Produce
from kafkasim.spec.actions.faults import Crash, Freeze, Isolate, Stop, WipeDisk
from kafkasim.spec.actions.topic_changes import SetConfig
from kafkasim.spec.preflight import check_timeline, opening_inventory
from kafkasim.spec.scenario import Scenario

_SMALLEST_VALUE = 20  # Bytes after the producer's name, for the record's number.


def check_playable(scenario: Scenario) -> None:
    check_timeline(scenario)
    if found := list(_unplayable(scenario)):
        raise HarnessError(f"{scenario.name} cannot be played on real Kafka: {'; '.join(found)}")


def _unplayable(scenario: Scenario) -> Iterator[str]:
    if scenario.network.to_data():
        yield "it sets the network's speed"
    if scenario.ignored_settings:
        yield "it has settings that the simulator ignores"
    for name, spec in scenario.producers.items():
        if spec.arrival != "even" or spec.key_skew is not None or spec.tombstones:
            yield f"{name} makes random choices"
        if spec.record_size < len(name) + _SMALLEST_VALUE:
            yield f"the records of {name} are too small to be told apart"
    for name, consumer in scenario.consumers.items():
        if consumer.pattern:
            yield f"{name} subscribes by a pattern"
        if "transactional.id" in spec.config and (spec.stop or not spec.period):
            yield f"{name} is transactional, and is idle or stops"
    for name, processor in scenario.processors.items():
        if processor.stop or processor.config.get("enable.auto.commit", "").lower() == "true":
            yield f"{name} stops, or has auto-commit"
    inventory = opening_inventory(scenario)
    for step in scenario.timeline:
        match step.action:
            case None | Produce() | Freeze() | Isolate() | SetConfig(topic=str()):
                pass
            case Crash() | Stop() | WipeDisk() as fault:
                names = [name for target in fault.target for name in inventory.candidates(target)]
                # One that started again would number its records from 0.
                for_good = isinstance(fault, Crash) and not fault.duration
                if set(names) & set(inventory.with_role("producer")) and not for_good:
                    yield f"{fault.action} of a producer"
                if set(names) & set(inventory.with_role("processor")) and isinstance(fault, Stop):
                    yield "stop of a processor"
            case action:
                yield action.action
