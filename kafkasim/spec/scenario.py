"""A whole scenario, and the rules that span its sections."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    PrivateAttr,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from kafkasim.errors import InputError
from kafkasim.spec.actions.client_changes import AddConsumer, AddProcessor, AddProducer
from kafkasim.spec.clients import ClientSpec, ConsumerSpec, ProcessorSpec, ProducerSpec
from kafkasim.spec.cluster import ClusterSpec, NetworkSpec
from kafkasim.spec.expectations import (
    EXPECT_SCHEMA,
    Expected,
    expectations_to_data,
    read_expectations,
)
from kafkasim.spec.groups import GroupSpec
from kafkasim.spec.in_force.timeline import InForce
from kafkasim.spec.lesson import Lesson
from kafkasim.spec.limits import MAX_CLIENTS
from kafkasim.spec.quotas import QuotaSpec, read_quotas, unused_quotas
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.configs import ignored_warning
from kafkasim.spec.reading.fields import (
    Flag,
    Long,
    Model,
    Name,
    PositiveDuration,
    Text,
    default_duration,
    tick_of,
)
from kafkasim.spec.reading.problems import FieldError, FieldPath, within
from kafkasim.spec.reading.source import Source
from kafkasim.spec.timeline import STEP_SCHEMA, Step, read_step
from kafkasim.spec.topics import TopicSpec, check_partition_limit
from kafkasim.spec.warnings.capacity import capacity_warnings
from kafkasim.spec.warnings.self_defeating import self_defeating
from kafkasim_protocol.names import MAX_PARTITIONS
from kafkasim_protocol.settings import broker_config, check_group_config, topic_config

FORMAT_VERSION = 1
_FLUSHER = "log.flush.scheduler.interval.ms"

_NAMED: dict[str, tuple[type[Model], int, str]] = {
    "topics": (TopicSpec, MAX_PARTITIONS, "partitions"),
    "producers": (ProducerSpec, MAX_CLIENTS, "clients"),
    "consumers": (ConsumerSpec, MAX_CLIENTS, "clients"),
    "processors": (ProcessorSpec, MAX_CLIENTS, "clients"),
    "groups": (GroupSpec, MAX_CLIENTS, "groups"),
}


def read_version(value: object) -> int:
    version = readers.integer(1)(value)
    if version > FORMAT_VERSION:
        raise ValueError(
            f"format {version} needs a newer kafkasim; this one reads format {FORMAT_VERSION}"
        )
    return version


def _timeline(value: object, info: ValidationInfo) -> tuple[Step, ...]:
    read = readers.listed(lambda entry: read_step(entry, tick_of(info)), empty=True)
    return () if value == {} else read(value)


class Scenario(Model):
    """A cluster, its clients, what happens to them and what should come of it."""

    version: Annotated[int, BeforeValidator(read_version)] = FORMAT_VERSION
    """The version of this format."""
    name: Name = "scenario"
    description: Text = ""
    """What it shows."""
    seed: Long = 1
    """The same seed gives the same run."""
    duration: PositiveDuration = default_duration("60s")
    """How much simulated time a run covers."""
    tick: PositiveDuration = default_duration("1s")
    """The length of one tick."""
    skip_quiet_time: Flag | None = None
    """Whether to leave out a quiet cluster's heartbeats. By default, unless the run is watched."""
    cluster: ClusterSpec = Field(default_factory=ClusterSpec)
    network: NetworkSpec = Field(default_factory=NetworkSpec)
    topics: dict[str, TopicSpec] = Field(default_factory=dict)
    producers: dict[str, ProducerSpec] = Field(default_factory=dict)
    consumers: dict[str, ConsumerSpec] = Field(default_factory=dict)
    processors: dict[str, ProcessorSpec] = Field(default_factory=dict)
    groups: dict[str, GroupSpec] = Field(default_factory=dict)
    quotas: Annotated[tuple[QuotaSpec, ...], BeforeValidator(read_quotas)] = ()
    """The client quotas that hold from the start."""
    timeline: Annotated[
        tuple[Step, ...],
        PlainValidator(_timeline),
        PlainSerializer(lambda steps: [step.to_data() for step in steps]),
        WithJsonSchema({"type": "array", "items": STEP_SCHEMA}),
    ] = ()
    expect: Annotated[
        dict[str, Expected],
        PlainValidator(read_expectations),
        PlainSerializer(expectations_to_data),
        WithJsonSchema(EXPECT_SCHEMA),
    ] = Field(default_factory=dict)
    lesson: Lesson | None = None

    _source: Source = PrivateAttr(default=Source())

    @field_validator(*_NAMED, mode="before")
    @classmethod
    def _read_named(cls, value: object, info: ValidationInfo) -> dict[str, Model]:
        # One at a time, so that a huge section stops at its first mistake.
        spec_class, limit, what = _NAMED[str(info.field_name)]
        section = readers.mapping(value)
        if len(section) > limit:
            raise ValueError(f"has {len(section):,} entries, past the limit of {limit:,} {what}")
        specs = {}
        for name, data in section.items():
            with within(name):
                if spec_class is TopicSpec:
                    readers.topic_name(name)
                specs[name] = spec_class.read(data, tick_of(info))
        return specs

    @model_validator(mode="after")
    def _check_topics(self) -> Self:
        broker = broker_config(self.cluster.config)
        total = 0
        for name, topic in self.topics.items():
            total += max(topic.partition_count(broker.num_partitions), 0)
            with within("topics", name):
                check_partition_limit(total)
                if topic.config:
                    with within("config"):
                        topic_config(broker, topic.config)
        known = set(self.topics)
        for path, client in self._clients() if broker.auto_create_topics_enable else ():
            total += broker.num_partitions * len(set(client.all_topics) - known)
            known.update(client.all_topics)
            with within(*path, "topics"):
                check_partition_limit(total)
        return self

    @model_validator(mode="after")
    def _check_clients(self) -> Self:
        owners: dict[str, str] = {}
        total = 0
        for (section, name), client in self._clients():
            total += client.instances or 1
            with within(section, name):
                if total > MAX_CLIENTS:
                    raise ValueError(f"makes {total:,} clients, past the limit of {MAX_CLIENTS:,}")
                client.check_name(name)
            for taken in dict.fromkeys([name, *client.names(name)]):
                if taken in owners:
                    cause = f"the client name {taken} is already taken by {owners[taken]}"
                    raise FieldError((section, name), cause)
                owners[taken] = f"{section}.{name}"
        return self

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        for name, group in self.groups.items():
            with within("groups", name, "config"):
                check_group_config(broker_config(self.cluster.config), group.config)
        return self

    def _clients(self) -> Iterator[tuple[tuple[str, str], ClientSpec]]:
        for section in ("producers", "consumers", "processors"):
            clients: Mapping[str, ClientSpec] = getattr(self, section)
            yield from (((section, name), client) for name, client in clients.items())

    @property
    def warnings(self) -> list[str]:
        """One line for each setting that has no effect or defeats itself, in the timeline too."""
        in_force = InForce(self.cluster, self.topics, self._clients(), self.timeline)
        return (
            self.ignored_settings
            + self._flush_ms_warning()
            + self_defeating(in_force, self.groups)
            + capacity_warnings(self.cluster, self.topics, self.producers, self.timeline)
            + self._quota_warnings()
        )

    @property
    def ignored_settings(self) -> list[str]:
        """The warnings about settings that Kafka has and the simulator does not model."""
        parts: list[tuple[FieldPath, Model]] = [
            (("cluster",), self.cluster),
            *((("cluster", "brokers", i), spec) for i, spec in enumerate(self.cluster.brokers)),
            *((("topics", name), topic) for name, topic in self.topics.items()),
            *self._clients(),
            *((("groups", name), group) for name, group in self.groups.items()),
            *((("timeline", i), s.action) for i, s in enumerate(self.timeline) if s.action),
        ]
        return [
            ignored_warning(".".join(map(str, (*path, "config"))), name)
            for path, part in parts
            for name in part.ignored()
        ]

    def _quota_warnings(self) -> list[str]:
        quotas = {f"quotas.{place}": quota for place, quota in enumerate(self.quotas)}
        clients = [(name, client) for (_, name), client in self._clients()]
        for place, step in enumerate(self.timeline):
            if isinstance(step.action, QuotaSpec):
                quotas[f"timeline.{place}"] = step.action
            elif isinstance(step.action, AddProducer | AddConsumer | AddProcessor):
                clients.append((step.action.name, step.action))
        callers = (caller for name, client in clients for caller in client.callers(name))
        return list(unused_quotas(quotas, callers)) if quotas else []

    def _flush_ms_warning(self) -> list[str]:
        cluster = self.cluster
        configs = [
            cluster.config,
            *(broker.config for broker in cluster.brokers),
            *(topic.config for topic in self.topics.values()),
        ]
        names = {name for config in configs for name in config}
        if names.isdisjoint(("flush.ms", "log.flush.interval.ms")) or _FLUSHER in names:
            return []
        return [f"as in Kafka, flushing by time happens only if the brokers have a {_FLUSHER}"]

    def error(self, path: FieldPath, message: str) -> InputError:
        """An error about the field at `path`, with the file and line that it came from."""
        return self._source.error(path, message)

    def to_data(self) -> dict[str, Any]:
        always = {"version": self.version, "name": self.name, "seed": self.seed}
        data = always | super().to_data() | {"cluster": self.cluster.to_data()}
        return {name: data[name] for name in Scenario.model_fields if name in data}
