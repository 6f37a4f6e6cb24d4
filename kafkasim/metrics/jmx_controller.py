"""A controller's JMX metrics, and its quorum's, under Strimzi's names."""

from collections.abc import Callable, Mapping

from kafkasim.metrics.families import Families, Family, counter, gauge
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim_actors.snapshots import ControllerMetrics, RaftMetrics

NOBODY = -1


def collect(cluster: ClusterSnapshot, controllers: Mapping[str, ControllerMetrics]) -> Families:
    prefix = "kafka_controller_kafkacontroller_"

    def each(name: str, meaning: str, read: Callable[[ControllerMetrics], int]) -> Family:
        rows = ((node, read(metrics)) for node, metrics in controllers.items())
        return gauge(prefix + name, meaning, "node", rows)

    # A deposed one may not know it yet.
    in_charge = {term.name for term in cluster.terms.values() if term and term.in_charge}
    yield gauge(
        f"{prefix}activecontrollercount",
        "1 if it is the active controller.",
        "node",
        ((node, node in in_charge) for node in controllers),
    )
    yield each("activebrokercount", "Brokers that are not fenced.", lambda m: m.active_brokers)
    yield each("fencedbrokercount", "Brokers that are fenced.", lambda m: m.fenced_brokers)
    yield each("globaltopiccount", "Topics.", lambda m: m.topics)
    yield each("globalpartitioncount", "Partitions.", lambda m: m.partitions)
    yield each(
        "offlinepartitionscount", "Partitions with no leader.", lambda m: m.offline_partitions
    )
    yield each(
        "preferredreplicaimbalancecount",
        "Partitions that their first replica does not lead.",
        lambda m: m.not_on_preferred_leader,
    )
    yield counter(
        "kafka_controller_controllerstats_uncleanleaderelections_total",
        "Elections of an out-of-sync replica.",
        "node",
        ((node, metrics.unclean_elections) for node, metrics in controllers.items()),
    )


def quorum(voters: Mapping[str, RaftMetrics]) -> Families:
    prefix = "kafka_server_raftmetrics_"

    def each(name: str, meaning: str, read: Callable[[RaftMetrics], float]) -> Family:
        rows = ((node, read(metrics)) for node, metrics in voters.items())
        return gauge(prefix + name, meaning, "node", rows)

    states = ((node, metrics.state, 1) for node, metrics in voters.items())
    yield gauge(f"{prefix}current_state", "1 for its role.", "node current_state", states)
    yield each("current_leader", "The leader's id, or -1.", lambda m: _id(m.leader))
    yield each("current_vote", "The id that it voted for, or -1.", lambda m: _id(m.voted_for))
    yield each("current_epoch", "The quorum's epoch.", lambda m: m.epoch)
    yield each("number_of_voters", "Voters in the quorum.", lambda m: m.voters)
    yield each("high_watermark", "The end of what is committed.", lambda m: m.high_watermark)
    yield each("log_end_offset", "The end of its metadata log.", lambda m: m.log_end_offset)
    yield each("log_end_epoch", "The epoch of its last entry.", lambda m: m.log_end_epoch)
    yield each(
        "append_records_rate",
        "Records a second appended as leader.",
        lambda m: m.append_records_rate,
    )
    yield each(
        "fetch_records_rate",
        "Records a second fetched as follower.",
        lambda m: m.fetch_records_rate,
    )
    yield each(
        "commit_latency_avg", "Milliseconds to commit a record.", lambda m: m.commit_latency_ms
    )


def _id(node: str | None) -> int:
    return NOBODY if node is None else int(node.rpartition("-")[2])
