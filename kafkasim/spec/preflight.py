"""Checks a timeline's names before the run starts, so that a slip costs no waiting."""

from kafkasim.errors import InputError
from kafkasim.spec.inventory import Inventory
from kafkasim.spec.scenario import Scenario


def opening_inventory(scenario: Scenario) -> Inventory:
    inventory = scenario.cluster.inventory(scenario.topics)
    for clients in (scenario.producers, scenario.consumers):
        for name, spec in clients.items():
            inventory.nodes |= spec.nodes(name)
            inventory.topics.update(spec.topics)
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
