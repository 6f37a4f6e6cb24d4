"""Kafka's JMX metrics, under Strimzi's names. Each live node reports what it believes."""

from collections.abc import Callable
from typing import NamedTuple

from kafkasim.metrics.families import Text, counter, gauge, partition_gauge
from kafkasim.world.world import World
from kafkasim_actors.broker.broker import Broker
from kafkasim_actors.broker.context import TopicMetrics
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_protocol.names import NO_LEADER, split_partition

Brokers = dict[str, Broker]
Replica = tuple[str, str, int, Leadership | None]

_REPLICA = "node topic partition"


class ControllerView(NamedTuple):
    node: str
    active: bool
    offline_partitions: int
    unclean_elections: int


def collect(world: World) -> Text:
    brokers = {host.name: host.actor for host in world.brokers.values() if host.up and host.actor}
    replicas: list[Replica] = []
    led: dict[str, list[Leadership]] = {}
    topics: dict[tuple[str, str], TopicMetrics] = {}
    for node, broker in brokers.items():
        led[node] = []
        for name, partition in broker.replicas.partitions.items():
            topic, number = split_partition(name)
            replicas.append((node, topic, number, partition.leadership))
            topics[node, topic] = partition.metrics
            if partition.leadership:
                led[node].append(partition.leadership)
        yield b""  # A piece for each broker, to keep them quick.
    yield from _replica_managers(brokers, led)
    yield from _partitions(replicas)
    yield from _logs(brokers)
    yield from _topics(topics)
    yield from _controllers(_controller_views(world))


def _controller_views(world: World) -> list[ControllerView]:
    """One for each live node that can be the controller. A deposed one may not know it yet."""
    views = []
    for name, term in world.control_plane.terms().items():
        if not world.hosts[name].up:
            continue
        in_charge = term is not None and term.in_charge
        states = term.image.partitions.values() if term and in_charge else ()
        offline = sum(state.leader == NO_LEADER for state in states)
        views.append(
            ControllerView(name, in_charge, offline, term.unclean_elections if term else 0)
        )
    return views


def _controllers(views: list[ControllerView]) -> Text:
    yield from gauge(
        "kafka_controller_kafkacontroller_activecontrollercount",
        "1 if it is the active controller.",
        "node",
        ((view.node, view.active) for view in views),
    )
    yield from gauge(
        "kafka_controller_kafkacontroller_offlinepartitionscount",
        "Partitions with no leader.",
        "node",
        ((view.node, view.offline_partitions) for view in views),
    )
    yield from counter(
        "kafka_controller_controllerstats_uncleanleaderelections_total",
        "Elections of an out-of-sync replica.",
        "node",
        ((view.node, view.unclean_elections) for view in views),
    )


def _replica_managers(brokers: Brokers, led: dict[str, list[Leadership]]) -> Text:
    prefix = "kafka_server_replicamanager_"
    managers = {node: broker.replicas for node, broker in brokers.items()}

    def leaders(name: str, meaning: str, counts: Callable[[Leadership], bool]) -> Text:
        rows = ((node, sum(map(counts, terms))) for node, terms in led.items())
        return gauge(prefix + name, meaning, "node", rows)

    yield from leaders("leadercount", "Partitions that it leads.", lambda term: True)
    yield from leaders(
        "underreplicatedpartitions",
        "Partitions that it leads with a replica outside the ISR.",
        lambda term: len(term.state.isr) < _replication_factor(term),
    )
    yield from leaders(
        "underminisrpartitioncount",
        "Partitions that it leads with an ISR under min.insync.replicas.",
        lambda term: term.under_min_isr,
    )
    held = ((node, len(manager.partitions)) for node, manager in managers.items())
    yield from gauge(f"{prefix}partitioncount", "Replicas that it holds.", "node", held)
    shrinks = ((node, manager.isr_shrinks) for node, manager in managers.items())
    yield from counter(f"{prefix}isrshrinks_total", "ISR shrinks as leader.", "node", shrinks)
    expands = ((node, manager.isr_expands) for node, manager in managers.items())
    yield from counter(f"{prefix}isrexpands_total", "ISR expansions as leader.", "node", expands)


def _replication_factor(term: Leadership) -> int:
    """As in Kafka, replicas that a reassignment is adding do not count yet."""
    return len(term.state.replicas) - len(term.state.adding)


def _partitions(replicas: list[Replica]) -> Text:
    def each(name: str, meaning: str, read: Callable[[Leadership], int]) -> Text:
        rows = ((node, topic, n, read(term) if term else 0) for node, topic, n, term in replicas)
        return partition_gauge(f"kafka_cluster_partition_{name}", meaning, _REPLICA, rows)

    yield from each(
        "atminisr",
        "1 on the leader if the ISR is exactly min.insync.replicas.",
        lambda term: len(term.state.isr) == term.min_isr,
    )
    yield from each(
        "underminisr",
        "1 on the leader if the ISR is under min.insync.replicas.",
        lambda term: term.under_min_isr,
    )
    yield from each(
        "replicascount", "Number of replicas on the leader, else 0.", _replication_factor
    )


def _logs(brokers: Brokers) -> Text:
    sizes = (
        (node, *split_partition(name), log.size)
        for node, broker in brokers.items()
        for name, log in broker.logs.logs.copy().items()
    )
    yield from partition_gauge(
        "kafka_log_log_size", "Bytes in this replica's log.", _REPLICA, sizes
    )
    yield from gauge(
        "kafka_log_logmanager_offlinelogdirectorycount",
        "Log directories that are offline.",
        "node",
        ((node, len(broker.logs.offline_dirs)) for node, broker in brokers.items()),
    )


def _topics(hosted: dict[tuple[str, str], TopicMetrics]) -> Text:
    def each(name: str, meaning: str, read: Callable[[TopicMetrics], int]) -> Text:
        rows = ((*key, read(metrics)) for key, metrics in hosted.items())
        return counter(f"kafka_server_brokertopicmetrics_{name}_total", meaning, "node topic", rows)

    yield from each("bytesin", "Bytes from producers.", lambda m: m.bytes_in)
    yield from each("bytesout", "Bytes to consumers.", lambda m: m.bytes_out)
    yield from each("messagesin", "Records from producers.", lambda m: m.messages_in)
    yield from each("totalproducerequests", "Produce requests.", lambda m: m.total_produce_requests)
    yield from each(
        "failedproducerequests", "Failed produces.", lambda m: m.failed_produce_requests
    )
    yield from each("totalfetchrequests", "Fetch requests.", lambda m: m.total_fetch_requests)
    yield from each("failedfetchrequests", "Failed fetches.", lambda m: m.failed_fetch_requests)
