"""Brings a cluster up before time 0."""

from functools import partial
from itertools import product
from random import Random

from kafkasim.spec.reading.configs import IGNORED
from kafkasim.spec.scenario import Scenario
from kafkasim.world.preload import begin_preload, end_preload
from kafkasim.world.world import World
from kafkasim_actors.kernel.clock import NOBODY
from kafkasim_actors.kernel.link import Network
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_protocol.messages.common import group_resource
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.settings import broker_config

_STAGGER = 2 * SECOND  # Brokers start at random, so that their heartbeats are not in step.
_ELECTION_ROUNDS = 4  # Votes can split.
_TO_REGISTER = 500 * MS
TO_SETTLE = 2500 * MS
_FOR_EACH_TOPIC = 10 * MS


def boot_starts_at(scenario: Scenario) -> int:
    for_topics = _FOR_EACH_TOPIC * (
        len(scenario.topics) + len(scenario.groups) + len(scenario.quotas)
    )
    return -(_to_elect(scenario) + _STAGGER + _TO_REGISTER + TO_SETTLE + for_topics)


def _to_elect(scenario: Scenario) -> int:
    timeout_ms = broker_config(scenario.cluster.config).controller_quorum_election_timeout_ms
    return _ELECTION_ROUNDS * 2 * timeout_ms * MS if scenario.cluster.voters > 1 else 0


def broker_start(broker_id: int, earliest: int, random: Random) -> int:
    return earliest + random.randrange(_STAGGER)


def boot(world: World, scenario: Scenario) -> None:
    """Raises InputError if the controller refuses a topic. Booting uses the default network."""
    loop, random = world.loop, Random(f"{scenario.seed}/boot")
    for host in world.control_plane.hosts:
        host.start()
    loop.run_until(loop.now + _to_elect(scenario))
    for spec in scenario.cluster.brokers:
        if spec.id not in world.brokers:  # A combined node has started with the controllers.
            at = world.runtime.seam(broker_start)(spec.id, loop.now, random)
            loop.schedule(at, NOBODY, world.add_broker(spec).start)
    loop.run_until(loop.now + _STAGGER + _TO_REGISTER)

    begin_preload(world, scenario)
    outcomes: dict[tuple[str, str | int], Exception | None] = {}
    for name, topic in scenario.topics.items():
        world.administer([topic.request(name)], partial(outcomes.__setitem__, ("topics", name)))
    for name, group in scenario.groups.items():
        config = {setting: text for setting, text in group.config.items() if text != IGNORED}
        request = IncrementalAlterConfigsRequest(group_resource(name), dict(config))
        world.administer([request], partial(outcomes.__setitem__, ("groups", name)))
    for number, quota in enumerate(scenario.quotas):
        world.administer([quota.request()], partial(outcomes.__setitem__, ("quotas", number)))
    loop.run_until(0)
    places: list[tuple[str, str | int]] = [*product(["topics"], scenario.topics)]
    places += product(["groups"], scenario.groups)
    places += product(["quotas"], range(len(scenario.quotas)))
    for place in places:
        if error := outcomes.get(place, "the cluster did not come up with these broker settings"):
            raise scenario.error(place, str(error))
    end_preload(world, scenario)

    network = scenario.network
    world.bus.set_network(Network(network.latency, network.jitter, network.bandwidth))
    for name, producer in scenario.producers.items():
        world.add_clients(name, producer)
    for name, consumer in scenario.consumers.items():
        world.add_clients(name, consumer)
    for name, processor in scenario.processors.items():
        world.add_clients(name, processor)
