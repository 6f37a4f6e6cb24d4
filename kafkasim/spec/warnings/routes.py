"""What keeps records from getting between a client and one of its topics."""

from collections.abc import Iterator

from kafkasim.spec.in_force.clients import AnyClient, Producer, writes
from kafkasim.spec.in_force.timeline import InForce
from kafkasim.spec.warnings import librdkafka
from kafkasim.spec.warnings.problems import Problem, Routes, setting_in_words, topic_in_words
from kafkasim_actors.clients.producer.accumulator import size_upper_bound
from kafkasim_protocol.records.batch import Run, batch_size, compressed_size, content_size

_TOO_LARGE = "producers whose records are too large"


def refused_by_producer(producer: Producer) -> Problem | None:
    """KafkaProducer.ensureValidRecordSize goes by an upper bound, not by the true size."""
    if producer.profile == "librdkafka":
        why = librdkafka.why_refused(producer)
        return Problem(_TOO_LARGE, f"{_a_record(producer)} {why}") if why else None
    config, bound = producer.config, size_upper_bound(content_size(producer.key, producer.value))
    limits = {"max.request.size": config.max_request_size, "buffer.memory": config.buffer_memory}
    for setting, limit in limits.items():
        if bound > limit:
            return Problem(
                _TOO_LARGE,
                f"{_a_record(producer)} counts as {bound:,} bytes with its overhead, which is above"
                f" {setting} ({limit:,}), so the producer refuses to send it",
            )
    if config.batch_size > config.buffer_memory:
        return Problem(
            "producers with no room for a batch",
            f"the batch.size of {producer.label} ({config.batch_size:,}) is above its buffer.memory"
            f" ({config.buffer_memory:,}), so no batch fits and every send fails",
        )
    return None


def _a_record(producer: Producer) -> str:
    return f"{'each' if producer.key is None else 'the largest'} record of {producer.label}"


def refused_by_broker(scenario: InForce, producer: Producer, name: str) -> Iterator[Problem]:
    """The leader's checks in their order, up to the first that the record fails on any leader."""
    if not (topic := scenario.topics.get(name)):
        return
    size = batch_size(
        [Run(offset_delta=0, records=1, timestamp=0, key=producer.key, value=producer.value)]
    )
    size = compressed_size(size, producer.ratio_with(producer.config))
    for setting in ("max.message.bytes", "cleanup.policy", "segment.bytes"):
        values = scenario.setting(topic, setting, producer.partition)
        if setting == "cleanup.policy":
            kind, fault = "producers of records with no key", "lacks the key that is required by"
            keyless = producer.key is None
            met = {",".join(v): names for v, names in values.items() if keyless and "compact" in v}
        else:
            kind, fault = _TOO_LARGE, f"takes {size:,} bytes as a batch of one, which is above"
            met = {limit: names for limit, names in values.items() if size > limit}
        everywhere = len(met) == len(values)
        for limit, brokers in met.items():
            rule = setting_in_words(scenario, setting, limit, brokers)
            yield Problem(
                kind,
                f"{_a_record(producer)} {fault} {rule}, so {topic_in_words(name, topic)} refuses it"
                + ("" if everywhere else " wherever such a broker leads"),
            )
        if met and everywhere:
            return


def missing(scenario: InForce, client: AnyClient, name: str) -> Iterator[Problem]:
    partition = client.partition if isinstance(client, Producer) else None
    effect = "can send nothing to it" if writes(client, name) else "never reads it"
    if name not in scenario.most_partitions:
        yield Problem(
            "clients of a topic that never exists",
            f"the topic {name} is never created, as {scenario.not_created[name]},"
            f" so {client.label} {effect}",
        )
    elif partition is not None and partition >= (count := scenario.most_partitions[name]):
        yield Problem(
            "producers for a partition that never exists",
            f"{name} has no partition {partition}, as its last is {count - 1},"
            f" so {client.label} {effect}",
        )


def misspelt(scenario: InForce, routes: Routes) -> Iterator[tuple[str, Problem]]:
    """Auto-creation turns a slip in a topic's name into a topic of its own."""
    automatic = scenario.most_partitions.keys() - scenario.declared
    meant = {_stem(name): name for name in sorted(scenario.declared)} if automatic else {}
    for (client, name), place in routes.items():
        if name in automatic and (other := meant.get(_stem(name))):
            cause = (
                f"{client.label} uses {name}, which is auto-created as another topic than {other};"
                " if that is meant, list it under topics"
            )
            yield place, Problem("topics that look misspelt", cause)


def _stem(topic: str) -> str:
    return topic.lower().strip("._-").removesuffix("s")
