"""Goes through a scenario moment by moment, and gathers the problems."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from kafkasim.errors import InputError, escape
from kafkasim.spec.in_force.clients import (
    Consumer,
    Producer,
)
from kafkasim.spec.in_force.timeline import InForce
from kafkasim.spec.warnings import librdkafka
from kafkasim.spec.warnings.cluster import min_isr, no_offsets_topic, of_brokers, of_offsets_topic
from kafkasim.spec.warnings.groups import Groups
from kafkasim.spec.warnings.problems import (
    Problem,
    Routes,
    first_few,
)
from kafkasim.spec.warnings.routes import missing, misspelt, refused_by_broker, refused_by_producer
from kafkasim.spec.warnings.transactions import Transactions


def self_defeating(scenario: InForce, configured_groups: Iterable[str] = ()) -> list[str]:
    """One line for each, with the place in the scenario that first brings it about."""
    places: dict[str, dict[str, str]] = defaultdict(dict)
    with suppress(InputError):  # The scenario will be refused, with the line.
        for place, problem in _problems(scenario, configured_groups):
            places[problem.kind].setdefault(problem.cause, place)
    lines = []
    for kind, found in places.items():
        lines += first_few(kind, [escape(f"{place}: {cause}") for cause, place in found.items()])
    return lines


def _problems(scenario: InForce, configured_groups: Iterable[str]) -> Iterator[tuple[str, Problem]]:
    yield from of_brokers(scenario.cluster, scenario.timeline)
    yield from of_offsets_topic(scenario)
    groups = Groups(scenario)
    transactions = Transactions(scenario)
    routes: Routes = {}
    for moment in scenario.moments():
        for name, place in moment.topics.items():
            yield from _at(place, min_isr(scenario, name))
        for client, place in moment.clients.items():
            yield from _at(place, transactions.admit(client, moment.now))
            if isinstance(client, Consumer):
                yield from _at(place, groups.admit(client, place, moment.now))
            elif problem := refused_by_producer(client):
                yield place, problem
        for (client, name), place in moment.routes.items():
            routes.setdefault((client, name), place)
            if isinstance(client, Producer) and not refused_by_producer(client):
                yield from _at(place, refused_by_broker(scenario, client, name))
    # A later step can make up for these, so they are judged at the end.
    for (client, name), place in routes.items():
        yield from _at(place, missing(scenario, client, name))
    yield from misspelt(scenario, routes)
    yield from librdkafka.of_routes(scenario, routes)
    yield from groups.without_offsets()
    yield from transactions.undone(routes)
    yield from groups.unused_settings(configured_groups)
    if any(isinstance(client, Consumer) for client, _ in routes):
        yield from _at("cluster", no_offsets_topic(scenario))


def _at(place: str, problems: Iterator[Problem]) -> Iterator[tuple[str, Problem]]:
    return ((place, problem) for problem in problems)
