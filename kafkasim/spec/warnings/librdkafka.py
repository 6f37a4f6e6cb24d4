"""What defeats a librdkafka client, and would not defeat a Java one."""

from collections.abc import Iterator

from kafkasim.spec.in_force.clients import Consumer, Producer
from kafkasim.spec.in_force.timeline import InForce
from kafkasim.spec.warnings.problems import Problem, Routes
from kafkasim_actors.clients.librdkafka.queues import max_wire_size, value_size
from kafkasim_protocol.settings.librdkafka.config import LibrdkafkaProducerConfig


def why_refused(producer: Producer) -> str | None:
    """The end of a sentence about its largest record."""
    config, size = producer.config, max_wire_size(producer.key, producer.value)
    if size > config.max_request_size:
        limit = f"the producer's message.max.bytes ({config.max_request_size:,})"
        return (
            f"counts as {size:,} bytes with its overhead, which is above {limit}, so it is refused"
        )
    if value_size(producer.value) > config.buffer_memory:
        limit = f"queue.buffering.max.kbytes ({config.buffer_memory // 1024:,})"
        return f"is larger than {limit}, so the queue is always too full for it"
    return None


def of_routes(scenario: InForce, routes: Routes) -> Iterator[tuple[str, Problem]]:
    hashers: dict[str, dict[str, Producer]] = {}
    for (client, name), place in routes.items():
        if isinstance(client, Consumer):
            config = client.config
            never = config.enable_auto_commit and not config.auto_commit_interval_ms
            if never and client.profile == "librdkafka" and not client.commit_every:
                cause = (
                    f"auto.commit.interval.ms=0 turns librdkafka's timer off, so {client.label}"
                    " commits only when it gives up its partitions"
                )
                yield place, Problem("consumers that commit only as they leave", cause)
            continue
        if why := _batches_too_large(scenario, client, name):
            yield place, Problem("producers whose batches may be too large", why)
        if (own := _hash_of(client)) and scenario.most_partitions.get(name, 0) > 1:
            others = hashers.setdefault(name, {})
            for theirs, other in () if own in others else others.items():
                cause = (
                    f"{other.label} hashes keys with {theirs} and {client.label} with {own}, so"
                    f" they send one key to different partitions of {name}; librdkafka agrees with"
                    " the Java client under partitioner=murmur2_random"
                )
                yield place, Problem("topics whose producers hash keys differently", cause)
            others.setdefault(own, client)


def _batches_too_large(scenario: InForce, producer: Producer, name: str) -> str | None:
    if producer.profile != "librdkafka" or not (topic := scenario.topics.get(name)):
        return None
    limit = min(scenario.setting(topic, "max.message.bytes", producer.partition), default=None)
    if limit is None or not value_size(producer.value) < limit < producer.config.batch_size:
        return None
    return (
        f"the batch.size of {producer.label} ({producer.config.batch_size:,}) is above the"
        f" max.message.bytes of {name} ({limit:,}), and librdkafka does not split a batch that is"
        " refused, so a burst or a backlog can fail whole"
    )


def _hash_of(producer: Producer) -> str | None:
    """None if its keys do not choose the partition."""
    config = producer.config
    if producer.key is None or producer.partition is not None:
        return None
    if isinstance(config, LibrdkafkaProducerConfig):
        name = config.partitioner.removesuffix("_random")
        return {"consistent": "CRC32", "murmur2": "murmur2", "fnv1a": "FNV-1a"}.get(name)
    return None if config.partitioner_class or config.partitioner_ignore_keys else "murmur2"
