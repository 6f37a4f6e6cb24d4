"""kafka_exporter's gauges, from what the controller has committed."""

from collections import Counter
from collections.abc import Callable

from kafkasim.metrics.families import Text, gauge, partition_gauge
from kafkasim.observe.recorder import Checker
from kafkasim.observe.report import Data
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import broker_name, split_partition, topic_of

NO_COMMIT = -1


def collect(recorder: Checker, groups: Data) -> Text:
    metadata = recorder.image.metadata
    brokers = metadata.unfenced_brokers()
    yield from gauge("kafka_brokers", "Brokers registered and not fenced.", "", [(len(brokers),)])
    yield from gauge(
        "kafka_broker_info",
        "1 for each broker that is registered and not fenced.",
        "id address",
        ((broker, broker_name(broker), 1) for broker in brokers),
    )
    yield from gauge(
        "kafka_topic_partitions",
        "Number of partitions.",
        "topic",
        ((topic.name, topic.partitions) for topic in metadata.topics.values()),
    )
    yield from _partitions(recorder)
    yield from _groups(recorder, groups)


def _partitions(recorder: Checker) -> Text:
    states = recorder.image.metadata.partitions
    partitions = [(*split_partition(name), state) for name, state in states.items()]

    def each(name: str, meaning: str, read: Callable[[PartitionRecord], int]) -> Text:
        rows = ((topic, number, read(state)) for topic, number, state in partitions)
        return partition_gauge(f"kafka_topic_partition_{name}", meaning, "topic partition", rows)

    yield from each("current_offset", "High watermark.", lambda s: _high_watermark(recorder, s))
    yield from each("oldest_offset", "Log start offset.", lambda s: _log_start_offset(recorder, s))
    yield from each("leader", "The leader's broker id, or -1 for none.", lambda s: s.leader)
    yield from each("replicas", "Number of replicas.", lambda s: len(s.replicas))
    yield from each("in_sync_replica", "Size of the ISR.", lambda s: len(s.isr))
    yield from each(
        "leader_is_preferred", "1 if the first replica leads.", lambda s: s.leader == s.replicas[0]
    )
    yield from each(
        "under_replicated_partition",
        "1 if a replica is outside the ISR.",
        lambda s: len(s.isr) < len(s.replicas),
    )


def _groups(recorder: Checker, groups: Data) -> Text:
    metadata = recorder.image.metadata
    offsets, lags = [], []
    offset_sums, lag_sums = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for name, group in groups.items():
        # As in kafka_exporter, a topic appears once the group has committed to some part of it.
        for topic in sorted(set(map(topic_of, group["committed"])) & metadata.topics.keys()):
            for number, state in enumerate(metadata.partitions_of(topic)):
                offset = lag = group["committed"].get(state.name, NO_COMMIT)
                if offset != NO_COMMIT:
                    lag = _high_watermark(recorder, state) - offset
                    offset_sums[name, topic] += offset
                    lag_sums[name, topic] += lag
                offsets.append((name, topic, number, offset))
                lags.append((name, topic, number, lag))
            yield b""

    prefix, by_topic = "kafka_consumergroup_", "consumergroup topic"
    by_partition = f"{by_topic} partition"
    yield from gauge(f"{prefix}current_offset", "Committed offset, or -1.", by_partition, offsets)
    yield from gauge(
        f"{prefix}lag", "High watermark minus committed offset, or -1.", by_partition, lags
    )
    yield from gauge(
        f"{prefix}current_offset_sum",
        "Committed offsets, summed over partitions that have one.",
        by_topic,
        ((*key, total) for key, total in offset_sums.items()),
    )
    yield from gauge(
        f"{prefix}lag_sum",
        "Lag, summed over partitions that have a commit.",
        by_topic,
        ((*key, total) for key, total in lag_sums.items()),
    )
    members = ((name, group["members"]) for name, group in groups.items())
    yield from gauge(f"{prefix}members", "Number of members.", "consumergroup", members)


def _high_watermark(recorder: Checker, state: PartitionRecord) -> int:
    log = recorder.ledger.partitions[state.name].log
    return log.high_watermark if log else 0


def _log_start_offset(recorder: Checker, state: PartitionRecord) -> int:
    log = recorder.ledger.partitions[state.name].log
    return log.start_offset if log else 0
