"""Producers, consumers and processors, as a scenario lists them and as actions add them."""

from abc import abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from kafkasim.spec.inventory import NodeInfo
from kafkasim.spec.limits import MAX_CLIENTS, MAX_RATE, MAX_RECORD_BYTES, MAX_SKEWED_KEYS
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.configs import (
    ConsumerSettings,
    ProcessorSettings,
    ProducerSettings,
    ignored_in,
    lift_setting,
)
from kafkasim.spec.reading.fields import (
    Count,
    Duration,
    Index,
    Long,
    Model,
    Name,
    Rate,
    Share,
    Size,
    TopicName,
    TopicNames,
    tick_of,
)
from kafkasim.spec.reading.problems import FieldError, within, wrong
from kafkasim.spec.reading.targets import check_client_name
from kafkasim.spec.reading.units import as_number
from kafkasim_actors.clients.producer.compression import DEFAULT_RATIO
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.patterns import matching
from kafkasim_protocol.quotas import ANONYMOUS, Caller
from kafkasim_protocol.settings import ProducerConfig, Profile, consumer_config, producer_config
from kafkasim_protocol.settings.processor import processor_config


class ClientSpec(Model):
    """What all clients have in common."""

    topics: TopicNames
    """A producer sends each record to all of these; a consumer subscribes to all."""
    profile: Annotated[Profile, BeforeValidator(readers.keyword("java", "librdkafka"))] = "java"
    """The client library whose setting names, defaults and behaviour it has."""
    user: Name | None = None
    """The user that it logs in as, which only quotas go by. The default is ANONYMOUS."""
    instances: Annotated[int, BeforeValidator(readers.integer(1, MAX_CLIENTS))] | None = None
    """Run this many copies, named NAME-1 to NAME-N."""
    start: Duration = 0
    """The simulated time at which it starts."""
    stop: Duration | None = None
    """The simulated time at which it closes gracefully. The default is never."""

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        if self.stop is not None and self.stop <= self.start:
            raise FieldError(("stop",), "must be later than start")
        return self

    def names(self, name: str) -> list[str]:
        """The name of each copy, when the spec is called `name`."""
        if self.instances is None:
            return [name]
        return [f"{name}-{number}" for number in range(1, self.instances + 1)]

    def callers(self, name: str) -> list[Caller]:
        """The user and the client id of each copy."""
        shared = getattr(self, "config", {}).get("client.id")
        return [Caller(self.user or ANONYMOUS, shared or own) for own in self.names(name)]

    @property
    def all_topics(self) -> tuple[str, ...]:
        """Those that it reads or writes."""
        return self.topics

    @abstractmethod
    def nodes(self, name: str) -> dict[str, NodeInfo]:
        """Each copy, as an inventory lists it."""

    def check_name(self, name: str) -> None:
        check_client_name(name)
        check_client_name(self.names(name)[0])


def record_period(rate: float | None, interval: int | None) -> Fraction | None:
    """A producer's exact nanoseconds between records; None when it is idle.

    Raises ValueError for an interval that is past the limit on rates.
    """
    if interval is None:
        # Going through the decimal text keeps a rate of 0.1 at exactly ten seconds.
        return SECOND / Fraction(str(rate)) if rate else None
    if interval * MAX_RATE < SECOND:
        raise ValueError(f"must be at least 1us: the limit is {MAX_RATE:,} records a second")
    return Fraction(interval)


def _keys(value: object) -> int | tuple[str, ...]:
    if as_number(value) is not None:
        return readers.integer(1)(value)
    if str(value).lower() in readers.FLAGS:
        raise wrong("a number of keys or a list of them; leave it out for null keys", value)
    return readers.listed(readers.text)(value)


class ProducerSpec(ClientSpec):
    """A producer and the records that it makes up."""

    rate: Rate | None = None
    """Records a second; 0 is idle. With neither rate nor interval, one record a tick."""
    interval: Duration | None = None
    """The time between records, in place of rate."""
    arrival: Annotated[
        Literal["even", "poisson"], BeforeValidator(readers.keyword("even", "poisson"))
    ] = "even"
    """Whether records are evenly spaced or random with the same mean."""
    limit: Long | None = None
    """Send this many records, then stay idle."""
    record_size: Size = 100
    """Bytes in a record's value."""
    compression_ratio: Share | None = None
    """With a compression.type, the share of their size that records keep. The default is 50%."""
    keys: Annotated[int | tuple[str, ...], BeforeValidator(_keys)] | None = None
    """N for key-0 to key-(N-1) in turn, or a list of keys. The default is null keys."""
    key_skew: Annotated[float, BeforeValidator(readers.number(10))] | None = None
    """Draw keys by Zipf's law with this exponent, instead of in turn."""
    tombstones: Share = 0.0
    """The share of keyed records that is sent with a null value."""
    partition: Index | None = None
    """Always send to this partition."""
    transaction_records: Count | None = None
    """With a transactional.id, the records in each transaction. The default is 1."""
    aborts: Share = 0.0
    """With a transactional.id, the share of transactions that it aborts, evenly spread."""
    config: ProducerSettings = Field(default_factory=dict)
    """Producer settings."""

    @model_validator(mode="before")
    @classmethod
    def _one_record_a_tick(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, Mapping) and value.get("rate") is value.get("interval") is None:
            return {**value, "interval": f"{tick_of(info) or SECOND}ns"}
        return value

    @model_validator(mode="after")
    def _check_producer(self) -> Self:
        self._refuse_both("rate", "interval")
        with within("interval"):
            record_period(self.rate, self.interval)
        if self.record_size > MAX_RECORD_BYTES:
            raise FieldError(("record_size",), f"is past the limit of {MAX_RECORD_BYTES:,} bytes")
        if self.compression_ratio == 0:
            raise FieldError(("compression_ratio",), "must be above 0")
        if self.keys is None and (self.key_skew is not None or self.tombstones):
            raise FieldError(("tombstones" if self.tombstones else "key_skew",), "needs keys")
        if self.key_skew is not None and isinstance(self.keys, int) and self.keys > MAX_SKEWED_KEYS:
            raise FieldError(("keys",), f"is past the limit of {MAX_SKEWED_KEYS:,} with key_skew")
        with within("config"):
            transactional = producer_config(self.config, self.profile).transactional_id
        if not transactional and (self.transaction_records or self.aborts):
            field = "transaction_records" if self.transaction_records else "aborts"
            raise FieldError((field,), "needs a transactional.id in config")
        return self

    def ratio_with(self, config: ProducerConfig) -> float:
        """The share of their size that its records keep, with these settings."""
        return 1 if config.compression_type == "none" else self.compression_ratio or DEFAULT_RATIO

    @property
    def period(self) -> Fraction | None:
        """Exact nanoseconds between records; None when it is idle."""
        return record_period(self.rate, self.interval)

    def nodes(self, name: str) -> dict[str, NodeInfo]:
        return dict.fromkeys(self.names(name), NodeInfo("producer", name, profile=self.profile))

    def ignored(self) -> list[str]:
        return ignored_in(self.config)


def _pattern(value: object) -> str:
    pattern = readers.name(value)
    try:
        matching(pattern, ())
    except ValueError as error:
        raise wrong(f"a regular expression in RE2's syntax ({error})", value) from None
    return pattern


class ConsumerSpec(ClientSpec):
    """A consumer and how long its work takes."""

    topics: TopicNames = ()
    """It subscribes to all of these."""
    pattern: Annotated[str, BeforeValidator(_pattern)] | None = None
    """In place of topics, a regular expression for their whole names, in RE2's syntax."""
    group: Name | None = None
    """Its group id, the same as group.id. The default is its name."""
    interval: Duration = 0
    """The time that it spends processing each record."""
    commit_every: Count | None = None
    """Commit synchronously after this many records, in place of auto-commit."""
    config: ConsumerSettings = Field(default_factory=dict)
    """Consumer settings."""

    @model_validator(mode="before")
    @classmethod
    def _group_from_config(cls, value: object) -> object:
        return lift_setting(value, "group.id", "group")

    @model_validator(mode="after")
    def _check_consumer(self) -> Self:
        with within("config"):
            config = consumer_config(self.config, self.profile)
        if not self.topics and self.pattern is None:
            raise FieldError(("topics",), "is required, unless there is a pattern")
        if self.topics and self.pattern is not None:
            raise FieldError(("pattern",), "give either topics or pattern, not both")
        if self.pattern is not None and config.group_protocol != "consumer":
            raise FieldError(("pattern",), "needs group.protocol: consumer in its config")
        if self.commit_every and config.enable_auto_commit and "enable.auto.commit" in self.config:
            cause = "takes the place of auto-commit, so enable.auto.commit cannot be true"
            raise FieldError(("commit_every",), cause)
        return self

    def nodes(self, name: str) -> dict[str, NodeInfo]:
        info = NodeInfo("consumer", name, group=self.group or name, profile=self.profile)
        return dict.fromkeys(self.names(name), info)

    def ignored(self) -> list[str]:
        return ignored_in(self.config)


class ProcessorSpec(ClientSpec):
    """An application that copies what it consumes to another topic.

    It does so at least once or, with a transactional.id, exactly once.
    """

    output: TopicName
    """The topic that gets a copy of each record, with the same key."""
    group: Name | None = None
    """Its group id, the same as group.id. The default is its name."""
    interval: Duration = 0
    """The time that it spends processing each record."""
    commit_every: Count | None = None
    """Commit after this many records, or when its input goes quiet. The default is each poll."""
    config: ProcessorSettings = Field(default_factory=dict)
    """The settings of its consumer and its producer."""

    @model_validator(mode="before")
    @classmethod
    def _group_from_config(cls, value: object) -> object:
        return lift_setting(value, "group.id", "group")

    @model_validator(mode="after")
    def _check_processor(self) -> Self:
        if self.output in self.topics:
            raise FieldError(("output",), "is one of its own topics, so it would copy its copies")
        with within("config"):
            processor_config(self.config, self.commit_every, self.profile)
        return self

    @property
    def all_topics(self) -> tuple[str, ...]:
        return (*self.topics, self.output)

    def nodes(self, name: str) -> dict[str, NodeInfo]:
        info = NodeInfo("processor", name, group=self.group or name, profile=self.profile)
        return dict.fromkeys(self.names(name), info)

    def ignored(self) -> list[str]:
        return ignored_in(self.config)
