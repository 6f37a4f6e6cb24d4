"""kafka_exporter's gauges, from what the controller has committed."""

from collections import Counter
from collections.abc import Callable, Collection

from kafkasim.metrics.families import Families, Family, Row, gauge, partition_gauge
from kafkasim.observe.recorder import Recorder
from kafkasim.observe.report import Data
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER, broker_name, split_partition, topic_of

NO_COMMIT = -1


def collect(cluster: ClusterSnapshot, recorder: Recorder, groups: Data, omits: bool) -> Families:
    """The real one asks each leader for its offsets, and `omits` what it gets no answer to."""
    metadata = recorder.image.metadata
    brokers = metadata.unfenced_brokers()
    yield gauge("kafka_brokers", "Brokers registered and not fenced.", "", [(len(brokers),)])
    yield gauge(
        "kafka_broker_info",
        "1 for each broker that is registered and not fenced.",
        "id address",
        ((broker, broker_name(broker), 1) for broker in brokers),
    )
    yield gauge(
        "kafka_topic_partitions",
        "Number of partitions.",
        "topic",
        ((topic.name, topic.partitions) for topic in metadata.topics.values()),
    )
    silent: set[int] = set()
    if omits:
        answering = {n for n, node in cluster.brokers.items() if node.up and not node.frozen}
        silent = {NO_LEADER, *metadata.brokers} - answering
        groups = groups if answering.intersection(brokers) else {}
        if cluster.coordinator == "brokers":  # It asks each broker for the groups that it has.
            hosts = set(map(broker_name, answering))
            groups = {
                name: group for name, group in groups.items() if group["coordinator"] in hosts
            }
    yield from _partitions(recorder, silent)
    yield from _groups(recorder, groups, silent, sums_no_commit=omits)


def _partitions(recorder: Recorder, silent: Collection[int]) -> Families:
    states = recorder.image.metadata.partitions
    partitions = [(*split_partition(name), state) for name, state in states.items()]

    def each(
        name: str,
        meaning: str,
        read: Callable[[PartitionRecord], int],
        unless_led_by: Collection[int] = (),
    ) -> Family:
        rows = ((t, n, read(s)) for t, n, s in partitions if s.leader not in unless_led_by)
        return partition_gauge(f"kafka_topic_partition_{name}", meaning, "topic partition", rows)

    yield each("current_offset", "High watermark.", lambda s: _high_watermark(recorder, s), silent)
    yield each(
        "oldest_offset", "Log start offset.", lambda s: _log_start_offset(recorder, s), silent
    )
    # A dead leader is still named by the metadata, until it is fenced.
    nobody = [NO_LEADER] if NO_LEADER in silent else []
    yield each("leader", "The leader's broker id.", lambda s: s.leader, nobody)
    yield each("replicas", "Number of replicas.", lambda s: len(s.replicas))
    yield each("in_sync_replica", "Size of the ISR.", lambda s: len(s.isr))
    yield each(
        "leader_is_preferred", "1 if the first replica leads.", lambda s: s.leader == s.replicas[0]
    )
    yield each(
        "under_replicated_partition",
        "1 if a replica is outside the ISR.",
        lambda s: len(s.isr) < len(s.replicas),
    )


def _groups(
    recorder: Recorder, groups: Data, silent: Collection[int], sums_no_commit: bool
) -> Families:
    metadata = recorder.image.metadata
    offsets: list[Row] = []
    lags: list[Row] = []
    offset_sums, lag_sums = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for name, group in groups.items():
        committed = group["committed"]
        for topic in sorted(set(map(topic_of, committed)) & metadata.topics.keys()):
            asked = [s for s in metadata.partitions_of(topic) if s.leader not in silent]
            # As in kafka_exporter, a topic appears once the group has committed to some part of it.
            if not any(state.name in committed for state in asked):
                continue
            for state in asked:
                offset = lag = committed.get(state.name, NO_COMMIT)
                if offset != NO_COMMIT or sums_no_commit:
                    offset_sums[name, topic] += offset
                if offset != NO_COMMIT:
                    lag = _high_watermark(recorder, state) - offset
                    lag_sums[name, topic] += lag
                offsets.append((name, *split_partition(state.name), offset))
                lags.append((name, *split_partition(state.name), lag))
            yield None

    prefix, by_topic = "kafka_consumergroup_", "consumergroup topic"
    by_partition = f"{by_topic} partition"
    yield gauge(f"{prefix}current_offset", "Committed offset, or -1.", by_partition, offsets)
    yield gauge(f"{prefix}lag", "High watermark minus committed offset, or -1.", by_partition, lags)
    yield gauge(
        f"{prefix}current_offset_sum",
        "Committed offsets, summed.",
        by_topic,
        ((*key, total) for key, total in offset_sums.items()),
    )
    yield gauge(
        f"{prefix}lag_sum",
        "Lag, summed over partitions that have a commit.",
        by_topic,
        ((*key, total) for key, total in lag_sums.items()),
    )
    members = ((name, group["members"]) for name, group in groups.items())
    yield gauge(f"{prefix}members", "Number of members.", "consumergroup", members)


def _high_watermark(recorder: Recorder, state: PartitionRecord) -> int:
    """KIP-207: a new leader's own may be lower for a while, and Kafka never lets that be seen."""
    return recorder.ledger.partitions[state.name].committed


def _log_start_offset(recorder: Recorder, state: PartitionRecord) -> int:
    log = recorder.ledger.partitions[state.name].log
    return log.start_offset if log else 0
