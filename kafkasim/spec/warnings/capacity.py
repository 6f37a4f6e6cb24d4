"""Throttles, disks and preloads that defeat themselves, which can be told before a run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from kafkasim.spec.actions.cluster_changes import AddBroker, Reassign, RemoveBroker
from kafkasim.spec.actions.topic_changes import CreateTopic, SetConfig
from kafkasim.spec.clients import ProducerSpec
from kafkasim.spec.cluster import ClusterSpec
from kafkasim.spec.reading.configs import given
from kafkasim.spec.reading.units import approximate_size, format_duration
from kafkasim.spec.timeline import Step
from kafkasim.spec.topics import TopicSpec
from kafkasim.spec.warnings.problems import first_few
from kafkasim_actors.kernel.time import MS, NEVER, SECOND
from kafkasim_protocol.names import split_partition
from kafkasim_protocol.settings import broker_config, producer_config, topic_config
from kafkasim_protocol.settings.broker import THROTTLED_RATES
from kafkasim_protocol.settings.topic import THROTTLED_REPLICAS

Found = Iterator[tuple[str, str]]  # The place, and the cause.


def capacity_warnings(
    cluster: ClusterSpec,
    topics: Mapping[str, TopicSpec],
    producers: Mapping[str, ProducerSpec],
    timeline: Sequence[Step],
) -> list[str]:
    kinds = {
        "throttles in a broker's file": _in_a_file(cluster, timeline),
        "halves of a throttle": _half_a_throttle(topics, timeline),
        "throttles below the inflow": _below_the_inflow(cluster, topics, producers, timeline),
        "disks that retention cannot keep from filling": _too_small(cluster, topics, producers),
        "preloads that retention deletes": _deleted_at_once(cluster, topics),
    }
    lines = []
    for kind, found in kinds.items():
        lines += first_few(kind, [f"{place}: {cause}" for place, cause in found])
    return lines


def _in_a_file(cluster: ClusterSpec, timeline: Sequence[Step]) -> Found:
    files = {"cluster": cluster.config}
    files |= {f"cluster.brokers.{n}": broker.config for n, broker in enumerate(cluster.brokers)}
    for number, step in enumerate(timeline):
        if isinstance(step.action, AddBroker):
            files[f"timeline.{number}"] = step.action.config
    for place, config in files.items():
        for name in filter(config.__contains__, THROTTLED_RATES):
            cause = "because Kafka takes it only as a dynamic setting; give it with set_config"
            yield f"{place}.config", f"{name} has no effect in a broker's file, {cause}"


def _half_a_throttle(topics: Mapping[str, TopicSpec], timeline: Sequence[Step]) -> Found:
    configs = {f"topics.{name}": topic.config for name, topic in topics.items()}
    for number, step in enumerate(timeline):
        if isinstance(step.action, Reassign | RemoveBroker) and step.action.throttle:
            return  # It sets both halves.
        if isinstance(step.action, SetConfig | CreateTopic):
            configs[f"timeline.{number}"] = given(step.action.config)
    for rate, replicas in zip(THROTTLED_RATES, THROTTLED_REPLICAS, strict=True):
        rates = [place for place, config in configs.items() if rate in config]
        lists = [place for place, config in configs.items() if config.get(replicas)]
        if rates and not lists:
            yield f"{rates[0]}.config", f"{rate} throttles nothing, as no topic has {replicas}"
        if lists and not rates:
            cause = f"{replicas} throttles nothing until set_config gives the brokers {rate}"
            yield f"{lists[0]}.config", cause


def _below_the_inflow(
    cluster: ClusterSpec,
    topics: Mapping[str, TopicSpec],
    producers: Mapping[str, ProducerSpec],
    timeline: Sequence[Step],
) -> Found:
    """Only what is certain: by the producers that never stop, and the rates that they start at."""
    controller = broker_config(cluster.config)
    if any(s.action and s.action.action in ("update_client", "remove_client") for s in timeline):
        return
    for number, step in enumerate(timeline):
        if not (isinstance(move := step.action, Reassign) and move.throttle):
            continue
        name, index = split_partition(move.partition)
        if (topic := topics.get(name)) is None or index >= (
            partitions := topic.partition_count(controller.num_partitions)
        ):
            continue
        inflow = sum(
            _bytes_a_second(spec) / (partitions if spec.partition is None else 1)
            for spec in producers.values()
            if name in spec.topics and spec.partition in (None, index)
            if spec.limit is None and spec.stop is None and spec.start <= step.at
        )
        copies = topic.replication_factor or controller.default_replication_factor
        if topic.assignment:
            copies = len(topic.assignment[index])
            if set(move.replicas) <= set(topic.assignment[index]):
                continue
        if move.throttle <= inflow * copies:
            in_sync = f" to each of {copies} followers" if copies > 1 else ""
            cause = (
                f"{move.partition} is written at about {approximate_size(float(inflow))}/s, which"
                f" its leader sends on{in_sync}, so with a throttle of"
                f" {approximate_size(move.throttle)}/s the new replica cannot catch up"
            )
            yield f"timeline.{number}.throttle", cause


def _bytes_a_second(spec: ProducerSpec) -> Fraction:
    each = spec.record_size * (1 - Fraction(spec.tombstones)) * (spec.instances or 1)
    each *= Fraction(spec.ratio_with(producer_config(spec.config, spec.profile)))
    return each * SECOND / Fraction(spec.period or NEVER)


def _too_small(
    cluster: ClusterSpec, topics: Mapping[str, TopicSpec], producers: Mapping[str, ProducerSpec]
) -> Found:
    """By the topics that have a retention.bytes, which is there to keep the disk from filling."""
    if not cluster.disk and not any(broker.disk for broker in cluster.brokers):
        return
    config, inflows = broker_config(cluster.config), Counter[str]()
    for spec in producers.values():
        if spec.limit is None and spec.stop is None:
            inflows.update(dict.fromkeys(spec.topics, int(_bytes_a_second(spec))))
    spread, placed = 0.0, Counter[int]()
    for name, topic in topics.items():
        own = topic_config(config, topic.config)
        if not inflows[name] or own.retention_bytes < 0 or "delete" not in own.cleanup_policy:
            continue
        partitions = max(topic.partition_count(config.num_partitions), 1)
        inflow = inflows[name] / partitions
        late = inflow * (config.log_retention_check_interval_ms + own.file_delete_delay_ms) / 1000
        if 0 <= inflow * own.retention_ms / 1000 < own.retention_bytes:
            continue  # Its records go by age first.
        segment = min(own.segment_bytes, inflow * own.segment_ms / 1000)
        each = int(own.retention_bytes + segment + late)
        if topic.assignment:
            for replicas in topic.assignment:
                placed.update(dict.fromkeys(replicas, each))
        else:
            copies = topic.replication_factor or config.default_replication_factor
            spread += each * partitions * copies / len(cluster.brokers)
    short: dict[str, str] = {}
    for number, broker in enumerate(cluster.brokers):
        size, needed = broker.disk or cluster.disk, spread + placed[broker.id]
        directories = len(broker_config(broker.settings(cluster.config)).log_dirs)
        if size and needed > size * directories:
            short.setdefault(
                f"cluster.brokers.{number}.disk" if broker.disk else "cluster.disk",
                f"retention.bytes lets the logs of broker {broker.id} take up to"
                f" {approximate_size(needed)}, and it has {approximate_size(size * directories)}."
                " Each replica also has one more segment, and all that is written during"
                " log.retention.check.interval.ms and file.delete.delay.ms",
            )
    yield from short.items()


def _deleted_at_once(cluster: ClusterSpec, topics: Mapping[str, TopicSpec]) -> Found:
    config = broker_config(cluster.config)
    for name, topic in topics.items():
        if not topic.preload:
            continue
        own = topic_config(config, topic.config)
        each = topic.preload / max(topic.partition_count(config.num_partitions), 1)
        limit = None
        if 0 <= own.retention_bytes <= each - own.segment_bytes:
            limit = f"retention.bytes ({own.retention_bytes:,}) allows each partition"
        elif 0 <= own.retention_ms * MS < topic.preload_age:
            limit = f"retention.ms ({format_duration(own.retention_ms * MS)}) keeps"
        if limit and "delete" in own.cleanup_policy:
            cause = f"this is more than {limit}, so retention deletes the rest at its first check"
            yield f"topics.{name}.preload", cause
