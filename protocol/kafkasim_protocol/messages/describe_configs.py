"""DescribeConfigs."""

from typing import NamedTuple

from kafkasim_protocol.codec import message

# Where a setting's value comes from, by Kafka's numbers.
TOPIC_CONFIG, DYNAMIC_BROKER_CONFIG, DYNAMIC_DEFAULT_CONFIG, STATIC_CONFIG, DEFAULT = range(1, 6)
DYNAMIC_GROUP_CONFIG = 8


class ConfigValue(NamedTuple):
    name: str
    value: str | None  # None is withheld as sensitive.
    source: int


class DescribedConfig(NamedTuple):
    name: str
    read_only: bool
    synonyms: tuple[ConfigValue, ...]  # The first is in force.


@message
class DescribeConfigsResponse(NamedTuple):
    error: int
    message: str = ""
    configs: tuple[DescribedConfig, ...] = ()


@message
class DescribeConfigsRequest(NamedTuple):
    resource: str

    def refuse(self, error: int) -> DescribeConfigsResponse:
        return DescribeConfigsResponse(error)
