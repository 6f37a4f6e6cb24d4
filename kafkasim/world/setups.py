"""Turns a scenario's clients into what their actors start from."""

from kafkasim.spec.clients import ConsumerSpec, ProducerSpec
from kafkasim_actors.apps.consumer import ConsumerSetup
from kafkasim_actors.apps.producer import ProducerSetup
from kafkasim_actors.apps.workload import Workload
from kafkasim_actors.clients.cluster_client import Bootstrap

_INSTANCE_ID = "group.instance.id"


def producer(spec: ProducerSpec, bootstrap: Bootstrap) -> ProducerSetup:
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
    )
    return ProducerSetup(workload, spec.config, bootstrap)


def consumer(spec: ConsumerSpec, group: str, number: int, bootstrap: Bootstrap) -> ConsumerSetup:
    config = dict(spec.config)
    if spec.instances and _INSTANCE_ID in config:
        config[_INSTANCE_ID] += f"-{number}"  # Or the copies would fence each other.
    return ConsumerSetup(
        group, spec.topics, spec.interval, spec.commit_every, config, bootstrap, spec.pattern
    )
