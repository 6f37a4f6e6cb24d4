"""Kafka 4.1's settings: their names, defaults and validation."""

from .broker import BrokerConfig, broker_config
from .client import ClientConfig
from .consumer import ConsumerConfig, consumer_config
from .listing import check_each, check_spelling, describe, is_list, is_modelled
from .names import Kind, is_dynamic, is_real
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
    "check_each",
    "check_spelling",
    "consumer_config",
    "describe",
    "is_dynamic",
    "is_list",
    "is_modelled",
    "is_real",
    "producer_config",
    "topic_config",
]
