"""The settings of an application that has both a consumer and a producer."""

from collections.abc import Mapping
from typing import TypeVar

from kafkasim_protocol.settings.consumer import consumer_config
from kafkasim_protocol.settings.names import Kind, is_real
from kafkasim_protocol.settings.producer import producer_config
from kafkasim_protocol.settings.values import ConfigError

Text = TypeVar("Text")


def share_of(kind: Kind, values: Mapping[str, Text]) -> dict[str, Text]:
    """A setting that both clients have goes to both."""
    return {name: value for name, value in values.items() if is_real(kind, name)}


def consumer_share(values: Mapping[str, str]) -> dict[str, str]:
    """With the defaults that Kafka Streams gives its consumer."""
    defaults = {"auto.offset.reset": "earliest", "enable.auto.commit": "false"}
    if "transactional.id" in values:
        defaults["isolation.level"] = "read_committed"
    return defaults | share_of("consumer", values)


def check_processor_config(values: Mapping[str, str], commit_every: int | None) -> None:
    """Raises ConfigError."""
    transactional = producer_config(share_of("producer", values)).transactional_id
    if consumer_config(consumer_share(values)).enable_auto_commit:
        if transactional:
            cause = "cannot be true with a transactional.id, as the transaction commits the offsets"
            raise ConfigError("enable.auto.commit", cause)
        if commit_every:
            raise ConfigError("enable.auto.commit", "cannot be true with commit_every")
