"""Questions about a cluster that any broker answers from its own view."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class ApiVersionsResponse(NamedTuple):
    error: int


@message
class ApiVersionsRequest(NamedTuple):
    """Messages on the bus have no versions, so the answer only shows that the broker is there."""

    def refuse(self, error: int) -> ApiVersionsResponse:
        return ApiVersionsResponse(error)


class DescribedBroker(NamedTuple):
    broker_id: int
    fenced: bool


@message
class DescribeClusterResponse(NamedTuple):
    error: int
    brokers: tuple[DescribedBroker, ...] = ()


@message
class DescribeClusterRequest(NamedTuple):
    def refuse(self, error: int) -> DescribeClusterResponse:
        return DescribeClusterResponse(error)


# Where a setting's value comes from, by Kafka's numbers.
TOPIC_CONFIG, DYNAMIC_BROKER_CONFIG, DYNAMIC_DEFAULT_CONFIG, STATIC_CONFIG, DEFAULT = range(1, 6)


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


class DescribedLogDir(NamedTuple):
    path: str
    error: int
    sizes: dict[str, int]  # By partition.


@message
class DescribeLogDirsResponse(NamedTuple):
    error: int
    log_dirs: tuple[DescribedLogDir, ...] = ()


@message
class DescribeLogDirsRequest(NamedTuple):
    def refuse(self, error: int) -> DescribeLogDirsResponse:
        return DescribeLogDirsResponse(error)


class Reassignment(NamedTuple):
    partition: str
    replicas: tuple[int, ...]
    adding: tuple[int, ...]
    removing: tuple[int, ...]


@message
class ListPartitionReassignmentsResponse(NamedTuple):
    error: int
    reassignments: tuple[Reassignment, ...] = ()


@message
class ListPartitionReassignmentsRequest(NamedTuple):
    def refuse(self, error: int) -> ListPartitionReassignmentsResponse:
        return ListPartitionReassignmentsResponse(error)
