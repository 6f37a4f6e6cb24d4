"""Checks a timeline's names before the run starts, so that a slip costs no waiting."""

from kafkasim.errors import InputError
from kafkasim.spec.inventory import Inventory
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.scenario import Scenario


def opening_inventory(scenario: Scenario) -> Inventory:
    inventory = scenario.cluster.inventory(scenario.topics)
    for clients in (scenario.producers, scenario.consumers, scenario.processors):
        for name, spec in clients.items():
            inventory.nodes |= spec.nodes(name)
            inventory.topics.update(spec.all_topics)
    return inventory


def check_timeline(scenario: Scenario) -> None:
    inventory = opening_inventory(scenario)
    for number, step in sorted(enumerate(scenario.timeline), key=lambda entry: entry[1].at):
        if step.action:
            try:
                step.action.check(inventory)
            except InputError as error:
                raise scenario.error(("timeline", number), str(error)) from None
            step.action.add_to(inventory)


def late_steps_warning(scenario: Scenario) -> list[str]:
    """For a run that ends at the scenario's duration, as `serve` does not."""
    late = [step for step in scenario.timeline if step.at > scenario.duration]
    if not late:
        return []
    first = format_duration(min(step.at for step in late))
    steps = f"{len(late)} steps, from {first} on," if len(late) > 1 else f"the step at {first}"
    unchecked = sum(len(step.expect or ()) for step in late)
    return [
        f"timeline: {steps} will not happen, as the duration is"
        f" {format_duration(scenario.duration)}"
        + (f"; expectations never checked: {unchecked}" if unchecked else "")
    ]
