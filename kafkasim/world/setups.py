"""Turns a scenario's clients into what their actors start from."""

from fractions import Fraction

from kafkasim.spec.clients import ClientSpec, ConsumerSpec, ProcessorSpec, ProducerSpec
from kafkasim_actors.apps.consumer import ConsumerSetup
from kafkasim_actors.apps.processor import ProcessorSetup
from kafkasim_actors.apps.producer import ProducerSetup
from kafkasim_actors.apps.workload import Workload
from kafkasim_actors.clients.cluster_client import Bootstrap

NUMBERED = ("group.instance.id", "transactional.id")


def producer(spec: ProducerSpec, number: int, bootstrap: Bootstrap) -> ProducerSetup:
    workload = Workload(
        spec.topics,
        spec.period,
        spec.arrival == "poisson",
        spec.limit,
        spec.record_size,
        spec.keys,
        spec.key_skew,
        spec.tombstones,
        spec.partition,
        spec.transaction_records or 1,
        Fraction(str(spec.aborts)),
        spec.compression_ratio,
    )
    return ProducerSetup(workload, _config(spec, spec.config, number), bootstrap, spec.profile)


def consumer(spec: ConsumerSpec, group: str, number: int, bootstrap: Bootstrap) -> ConsumerSetup:
    config = _config(spec, spec.config, number)
    return ConsumerSetup(
        group,
        spec.topics,
        spec.interval,
        spec.commit_every,
        config,
        bootstrap,
        spec.pattern,
        spec.profile,
    )


def processor(spec: ProcessorSpec, group: str, number: int, bootstrap: Bootstrap) -> ProcessorSetup:
    config = _config(spec, spec.config, number)
    return ProcessorSetup(
        group,
        spec.topics,
        spec.output,
        spec.interval,
        spec.commit_every,
        config,
        bootstrap,
        spec.profile,
    )


def _config(spec: ClientSpec, config: dict[str, str], number: int) -> dict[str, str]:
    """An instance's ids end in its number, or the instances would fence each other."""
    ids = [name for name in NUMBERED if name in config] if spec.instances else []
    return config | {name: f"{config[name]}-{number}" for name in ids}
