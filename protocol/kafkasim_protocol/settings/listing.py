"""Lists settings by Kafka's names: those in effect, and those without effect."""

from collections.abc import Mapping

from .broker import BrokerConfig
from .client import ClientConfig
from .consumer import ConsumerConfig
from .declared import attribute, parsers
from .names import Kind, is_real
from .producer import ProducerConfig
from .topic import TopicConfig
from .values import as_strings

_CLASSES: dict[Kind, type] = {
    "broker": BrokerConfig,
    "topic": TopicConfig,
    "producer": ProducerConfig,
    "consumer": ConsumerConfig,
}


def ignored_settings(kind: Kind, values: Mapping[str, object]) -> list[str]:
    """The names among `values` that Kafka has but the simulator does not model."""
    modelled = parsers(_CLASSES[kind])
    return [name for name in values if name not in modelled and is_real(kind, name)]


def describe(config: BrokerConfig | TopicConfig | ClientConfig) -> dict[str, str]:
    """Every modelled setting's value in Kafka's string form; empty where it is unset."""
    values = {name: getattr(config, attribute(name)) for name in parsers(type(config))}
    return as_strings({name: "" if value is None else value for name, value in values.items()})
