"""Kafka's JMX metrics, under Strimzi's names. Each live node reports what it believes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from prometheus_client import Metric

from kafkasim.metrics.families import Rows, counter, gauge
from kafkasim.world.world import World
from kafkasim_actors.broker.broker import Broker
from kafkasim_actors.broker.context import TopicMetrics
from kafkasim_actors.broker.leadership import Leadership
from kafkasim_protocol.names import NO_LEADER, split_partition, topic_of

Brokers = dict[str, Broker]


class ControllerView(NamedTuple):
    node: str
    active: bool
    offline_partitions: int
    unclean_elections: int


def collect(world: World) -> Iterator[Metric]:
    brokers = {host.name: host.actor for host in world.brokers.values() if host.up and host.actor}
    yield from _replica_managers(brokers)
    yield from _partitions(brokers)
    yield from _logs(brokers)
    yield from _topics(brokers)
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


def _controllers(views: list[ControllerView]) -> Iterator[Metric]:
    yield gauge(
        "kafka_controller_kafkacontroller_activecontrollercount",
        "1 if it is the active controller.",
        "node",
        ((view.node, view.active) for view in views),
    )
    yield gauge(
        "kafka_controller_kafkacontroller_offlinepartitionscount",
        "Partitions with no leader.",
        "node",
        ((view.node, view.offline_partitions) for view in views),
    )
    yield counter(
        "kafka_controller_controllerstats_uncleanleaderelections_total",
        "Elections of an out-of-sync replica.",
        "node",
        ((view.node, view.unclean_elections) for view in views),
    )


def _replica_managers(brokers: Brokers) -> Iterator[Metric]:
    prefix = "kafka_server_replicamanager_"
    managers = {node: broker.replicas for node, broker in brokers.items()}
    led = {
        node: [p.leadership for p in manager.partitions.values() if p.leadership]
        for node, manager in managers.items()
    }

    def leaders(name: str, meaning: str, counts: Callable[[Leadership], bool]) -> Metric:
        rows = ((node, sum(map(counts, terms))) for node, terms in led.items())
        return gauge(prefix + name, meaning, "node", rows)

    yield leaders("leadercount", "Partitions that it leads.", lambda term: True)
    yield leaders(
        "underreplicatedpartitions",
        "Partitions that it leads with a replica outside the ISR.",
        lambda term: len(term.state.isr) < _replication_factor(term),
    )
    yield leaders(
        "underminisrpartitioncount",
        "Partitions that it leads with an ISR under min.insync.replicas.",
        lambda term: term.under_min_isr,
    )
    held = ((node, len(manager.partitions)) for node, manager in managers.items())
    yield gauge(f"{prefix}partitioncount", "Replicas that it holds.", "node", held)
    shrinks = ((node, manager.isr_shrinks) for node, manager in managers.items())
    yield counter(f"{prefix}isrshrinks_total", "ISR shrinks as leader.", "node", shrinks)
    expands = ((node, manager.isr_expands) for node, manager in managers.items())
    yield counter(f"{prefix}isrexpands_total", "ISR expansions as leader.", "node", expands)


def _replication_factor(term: Leadership) -> int:
    """As in Kafka, replicas that a reassignment is adding do not count yet."""
    return len(term.state.replicas) - len(term.state.adding)


def _partitions(brokers: Brokers) -> Iterator[Metric]:
    def each(name: str, meaning: str, read: Callable[[Leadership], int]) -> Metric:
        rows = (
            (node, *split_partition(p.name), read(p.leadership) if p.leadership else 0)
            for node, broker in brokers.items()
            for p in broker.replicas.partitions.values()
        )
        return gauge(f"kafka_cluster_partition_{name}", meaning, "node topic partition", rows)

    yield each(
        "atminisr",
        "1 on the leader if the ISR is exactly min.insync.replicas.",
        lambda term: len(term.state.isr) == term.min_isr,
    )
    yield each(
        "underminisr",
        "1 on the leader if the ISR is under min.insync.replicas.",
        lambda term: term.under_min_isr,
    )
    yield each("replicascount", "Number of replicas on the leader, else 0.", _replication_factor)


def _logs(brokers: Brokers) -> Iterator[Metric]:
    sizes = (
        (node, *split_partition(name), log.size)
        for node, broker in brokers.items()
        for name, log in broker.logs.logs.items()
    )
    yield gauge("kafka_log_log_size", "Bytes in this replica's log.", "node topic partition", sizes)
    yield gauge(
        "kafka_log_logmanager_offlinelogdirectorycount",
        "Log directories that are offline.",
        "node",
        ((node, len(broker.logs.offline_dirs)) for node, broker in brokers.items()),
    )


def _topics(brokers: Brokers) -> Iterator[Metric]:
    hosted = {
        (node, topic_of(partition.name)): partition.metrics
        for node, broker in brokers.items()
        for partition in broker.replicas.partitions.values()
    }

    def each(name: str, meaning: str, read: Callable[[TopicMetrics], int]) -> Metric:
        rows: Rows = ((*key, read(metrics)) for key, metrics in hosted.items())
        return counter(f"kafka_server_brokertopicmetrics_{name}_total", meaning, "node topic", rows)

    yield each("bytesin", "Bytes from producers.", lambda m: m.bytes_in)
    yield each("bytesout", "Bytes to consumers.", lambda m: m.bytes_out)
    yield each("messagesin", "Records from producers.", lambda m: m.messages_in)
    yield each("totalproducerequests", "Produce requests.", lambda m: m.total_produce_requests)
    yield each("failedproducerequests", "Failed produces.", lambda m: m.failed_produce_requests)
    yield each("totalfetchrequests", "Fetch requests.", lambda m: m.total_fetch_requests)
    yield each("failedfetchrequests", "Failed fetches.", lambda m: m.failed_fetch_requests)
