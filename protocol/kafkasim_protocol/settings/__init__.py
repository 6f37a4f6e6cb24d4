"""Kafka 4.1's settings: their names, defaults and validation."""

from .broker import BrokerConfig, broker_config
from .client import ClientConfig
from .consumer import ConsumerConfig, consumer_config
from .listing import describe, ignored_settings
from .names import Kind, is_dynamic
from .producer import ProducerConfig, producer_config
from .topic import TopicConfig, topic_config
from .values import ConfigError, as_strings

__all__ = [
    "BrokerConfig",
    "ClientConfig",
    "ConfigError",
    "ConsumerConfig",
    "Kind",
    "ProducerConfig",
    "TopicConfig",
    "as_strings",
    "broker_config",
    "consumer_config",
    "describe",
    "ignored_settings",
    "is_dynamic",
    "producer_config",
    "topic_config",
]
