"""The settings of an application that has both a consumer and a producer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from kafkasim_protocol.settings.consumer import ConsumerConfig, consumer_config
from kafkasim_protocol.settings.names import Kind, is_real
from kafkasim_protocol.settings.producer import ProducerConfig, producer_config
from kafkasim_protocol.settings.values import ConfigError

Text = TypeVar("Text")


@dataclass(frozen=True)
class ProcessorConfig(ConsumerConfig, ProducerConfig):
    """Both clients' settings side by side."""


def share_of(kind: Kind, values: Mapping[str, Text]) -> dict[str, Text]:
    """A setting that both clients have goes to both."""
    return {name: value for name, value in values.items() if is_real(kind, name)}


def consumer_share(values: Mapping[str, str]) -> dict[str, str]:
    """With the defaults that Kafka Streams gives its consumer."""
    defaults = {"auto.offset.reset": "earliest", "enable.auto.commit": "false"}
    if "transactional.id" in values:
        defaults["isolation.level"] = "read_committed"
    return defaults | share_of("consumer", values)


def processor_config(values: Mapping[str, str], commit_every: int | None = None) -> ProcessorConfig:
    """Validate a processor's settings and fill in the defaults. Raises ConfigError."""
    writing = producer_config(share_of("producer", values))
    reading = consumer_config(consumer_share(values))
    if reading.enable_auto_commit:
        if writing.transactional_id:
            cause = "cannot be true with a transactional.id, as the transaction commits the offsets"
            raise ConfigError("enable.auto.commit", cause)
        if commit_every:
            raise ConfigError("enable.auto.commit", "cannot be true with commit_every")
    return ProcessorConfig(**vars(writing) | vars(reading))
