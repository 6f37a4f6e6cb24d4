"""A group's own settings, each of which overrides a broker's (Kafka's GroupConfig)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from kafkasim_protocol.settings.broker import BrokerConfig
from kafkasim_protocol.settings.names import GROUP_SYNONYMS
from kafkasim_protocol.settings.values import (
    ConfigError,
    attribute,
    integer,
    parse_given,
    require_below,
)

_BROKER = BrokerConfig()


@dataclass(frozen=True)
class GroupConfig:
    """They apply only to members that use the consumer protocol."""

    consumer_session_timeout_ms: Annotated[int, integer(1)] = (
        _BROKER.group_consumer_session_timeout_ms
    )
    consumer_heartbeat_interval_ms: Annotated[int, integer(1)] = (
        _BROKER.group_consumer_heartbeat_interval_ms
    )


def group_config(broker: BrokerConfig, values: Mapping[str, object]) -> GroupConfig:
    """Read a group's overrides and take the rest from the broker. Raises ConfigError."""
    inherited = {
        attribute(name): getattr(broker, attribute(synonym))
        for name, synonym in GROUP_SYNONYMS.items()
    }
    return GroupConfig(**(inherited | parse_given("group", GroupConfig, values)))


def check_group_config(broker: BrokerConfig, values: Mapping[str, object]) -> None:
    """GroupConfig.validateValues: the broker's bounds hold when a setting is changed."""
    config = group_config(broker, values)
    for name in GROUP_SYNONYMS:
        value = getattr(config, attribute(name))
        low, high = (f"group.{name.replace('.', f'.{end}.', 1)}" for end in ("min", "max"))
        least, most = getattr(broker, attribute(low)), getattr(broker, attribute(high))
        if value < least:
            raise ConfigError(name, f"must be at least {low}, which is {least} (got {value})")
        if value > most:
            raise ConfigError(name, f"must not exceed {high}, which is {most} (got {value})")
    require_below(config, "consumer.heartbeat.interval.ms", "consumer.session.timeout.ms", values)
