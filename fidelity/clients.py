"""The real Java clients of a scenario's `producers` and `consumers` sections."""

from collections.abc import Iterator, Mapping

from fidelity.cluster import Cluster
from fidelity.process import Node
from fidelity.release import Release
from kafkasim.spec.actions.client_changes import CONSOLE_PRODUCER, Produce
from kafkasim.spec.clients import ClientSpec, ConsumerSpec, ProducerSpec
from kafkasim.spec.scenario import Scenario
from kafkasim_protocol.settings import consumer_config, producer_config

_ASSIGNORS = {
    "range": "RangeAssignor",
    "roundrobin": "RoundRobinAssignor",
    "cooperative-sticky": "CooperativeStickyAssignor",
}
_NO_LIMIT = 2**62


def client_specs(scenario: Scenario) -> Iterator[tuple[str, str, ClientSpec]]:
    """Each client's name, the name that its instances share, and what it does."""
    specs: dict[str, ClientSpec] = {**scenario.producers, **scenario.consumers}
    for step in scenario.timeline:
        if isinstance(step.action, Produce):
            specs[CONSOLE_PRODUCER] = ProducerSpec(topics=(step.action.topic,), rate=0)
    for family, spec in specs.items():
        yield from ((name, family, spec) for name in spec.names(family))


def make_clients(scenario: Scenario, release: Release, cluster: Cluster) -> dict[str, Node]:
    clients = {}
    for name, family, spec in client_specs(scenario):
        if isinstance(spec, ProducerSpec):
            main, own = "ProducerApp", _producer_settings(spec)
        else:
            assert isinstance(spec, ConsumerSpec)
            main, own = "ConsumerApp", _consumer_settings(spec, name, family)
        common = {
            "client.id": name,
            "bootstrap.servers": cluster.bootstrap_servers,
            "app.topics": " ".join(spec.topics),
        }
        clients[name] = Node(name, release, cluster.network, [main], {**own, **common})
    return clients


def order(record: Produce) -> str:
    """The line that makes a producer send it."""
    partition = "-" if record.partition is None else record.partition
    return f"{record.topic} {partition} {_hex(record.key)} {_hex(record.value)}"


def _producer_settings(spec: ProducerSpec) -> Mapping[str, object]:
    settings: dict[str, object] = dict(spec.config)
    if producer_config(spec.config).partitioner_class:
        settings["partitioner.class"] = "org.apache.kafka.clients.producer.RoundRobinPartitioner"
    if spec.period:
        keys = [f"key-{n}" for n in range(spec.keys)] if isinstance(spec.keys, int) else spec.keys
        settings |= {
            "app.period": float(spec.period),
            "app.limit": _NO_LIMIT if spec.limit is None else spec.limit,
            "app.size": spec.record_size,
            "app.keys": " ".join(map(_hex, keys)) if keys else "-",
            "app.partition": "-" if spec.partition is None else spec.partition,
        }
    return settings


def _consumer_settings(spec: ConsumerSpec, name: str, family: str) -> Mapping[str, object]:
    settings = spec.config | {"group.id": spec.group or family}
    if "partition.assignment.strategy" in settings:
        settings["partition.assignment.strategy"] = ",".join(
            f"org.apache.kafka.clients.consumer.{_ASSIGNORS[word]}"
            for word in consumer_config(spec.config).partition_assignment_strategy
        )
    if "group.instance.id" in settings:
        settings["group.instance.id"] += name.removeprefix(family)
    if spec.commit_every:
        settings["enable.auto.commit"] = "false"
    return {**settings, "app.interval": spec.interval, "app.commit.every": spec.commit_every or 0}


def _hex(text: str | None) -> str:
    return "-" if text is None else text.encode().hex()
