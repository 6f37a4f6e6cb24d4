"""The clients, with the settings and the pace that they have at one moment."""

from collections.abc import Mapping
from math import ceil

from kafkasim.errors import listing
from kafkasim.spec.actions.client_changes import (
    UpdateClient,
)
from kafkasim.spec.clients import (
    ClientSpec,
    ConsumerSpec,
    ProcessorSpec,
    ProducerSpec,
    record_period,
)
from kafkasim_actors.kernel.time import NEVER
from kafkasim_protocol.records.batch import Value
from kafkasim_protocol.settings import (
    consumer_config,
    producer_config,
)
from kafkasim_protocol.settings.librdkafka.config import LibrdkafkaProducerConfig
from kafkasim_protocol.settings.processor import processor_config
from kafkasim_protocol.settings.profiles import changed


class Client:
    """Those instances of a client that the timeline has treated alike."""

    def __init__(self, name: str, spec: ClientSpec, place: str, now: int) -> None:
        self.family = name
        self.names = set(spec.names(name))
        self.place = place  # Where the scenario last set it up or changed it.
        self.topics = spec.topics
        self.profile = spec.profile
        self.instances = spec.instances
        self.start = max(spec.start, now)
        self.stop = spec.stop or NEVER

    @property
    def label(self) -> str:
        whole = len(self.names) == (self.instances or 1)
        return self.family if whole else listing(sorted(self.names))

    def is_active(self, now: int) -> bool:
        return self.start <= now < self.stop


class Producer(Client):
    def __init__(self, name: str, spec: ProducerSpec, place: str, now: int) -> None:
        super().__init__(name, spec, place, now)
        self.partition = spec.partition
        self.ratio_with = spec.ratio_with
        self.transaction_records = spec.transaction_records or 1
        self.key, self.value = _largest_record(spec)
        self._given: dict[str, str] = {}
        self.configure(spec.config)
        self._period = spec.period
        self._left = spec.limit  # At `_paced_from`.
        self._paced_from = self.start

    def is_active(self, now: int) -> bool:
        """Whether it is running and has records to send."""
        return super().is_active(now) and self._period is not None and self._left_at(now) != 0

    def transaction_lasts(self, now: int) -> int:
        """From its first record to its last."""
        records = min(self.transaction_records, self._left_at(now) or NEVER)
        return int((records - 1) * (self._period or 0))

    def change_pace(self, change: UpdateClient, now: int) -> None:
        self._left, self._paced_from = self._left_at(now), max(now, self.start)
        self._period = record_period(change.rate, change.interval)

    def configure(self, changes: Mapping[str, str | None]) -> None:
        values = changed(self._given, changes, self.profile)
        self.config, self._given = producer_config(values, self.profile), values

    def _left_at(self, now: int) -> int | None:
        if self._left is None or self._period is None or now <= self._paced_from:
            return self._left
        return max(0, self._left - ceil((now - self._paced_from) / self._period))


def _largest_record(spec: ProducerSpec) -> tuple[bytes | None, Value]:
    size = None if spec.tombstones == 1 else spec.record_size
    if spec.keys is None:
        return None, size
    reached = (spec.limit or None) if spec.key_skew is None else None  # Keys are used in turn.
    if isinstance(spec.keys, int):
        return f"key-{min(spec.keys, reached or spec.keys) - 1}".encode(), size
    return max((key.encode() for key in spec.keys[:reached]), key=len), size


class Consumer(Client):
    def __init__(self, name: str, spec: ConsumerSpec | ProcessorSpec, place: str, now: int) -> None:
        super().__init__(name, spec, place, now)
        self.group = spec.group or name
        self.commit_every = spec.commit_every
        self.interval = spec.interval
        self._given: dict[str, str] = {}
        self.configure(spec.config)

    def change_pace(self, change: UpdateClient, now: int) -> None:
        self.commit_every = change.commit_every or self.commit_every
        self.interval = self.interval if change.interval is None else change.interval

    def configure(self, changes: Mapping[str, str | None]) -> None:
        values = changed(self._given, changes, self.profile)
        self.config, self._given = consumer_config(values, self.profile), values


class Processor(Consumer):
    """Its records are those of its input, so as a producer it has only settings to judge."""

    def __init__(self, name: str, spec: ProcessorSpec, place: str, now: int) -> None:
        super().__init__(name, spec, place, now)
        self.output = spec.output
        self.topics = spec.all_topics

    def configure(self, changes: Mapping[str, str | None]) -> None:
        values = changed(self._given, changes, self.profile)
        self.writing = processor_config(values, self.commit_every, self.profile)
        self.config, self._given = self.writing, values


AnyClient = Producer | Consumer


def writes(client: AnyClient, topic: str) -> bool:
    return isinstance(client, Producer) or (
        isinstance(client, Processor) and topic == client.output
    )


def may_create(client: AnyClient, topic: str) -> bool:
    if isinstance(client, Consumer) and not writes(client, topic):
        return client.config.allow_auto_create_topics
    return not isinstance(client.config, LibrdkafkaProducerConfig) or client.config.creates_topics
