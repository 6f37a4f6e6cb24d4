"""Administration. A broker forwards these to the controller; each names one resource."""

from typing import NamedTuple

from kafkasim_protocol.codec import message

Assignment = tuple[tuple[int, ...], ...]
CLUSTER_DEFAULT = "brokers"


def topic_resource(topic: str) -> str:
    return f"topic:{topic}"


def broker_resource(broker_id: int) -> str:
    return f"broker:{broker_id}"


@message
class AdminResponse(NamedTuple):
    error: int
    message: str = ""


@message
class CreateTopicsRequest(NamedTuple):
    topic: str
    num_partitions: int  # -1 takes the cluster's default, here and below.
    replication_factor: int
    assignment: Assignment | None
    configs: dict[str, str]
    validate_only: bool = False

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)


@message
class DeleteTopicsRequest(NamedTuple):
    topic: str

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)


@message
class CreatePartitionsRequest(NamedTuple):
    topic: str
    total: int
    assignment: Assignment | None = None
    validate_only: bool = False

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)


@message
class IncrementalAlterConfigsRequest(NamedTuple):
    resource: str
    configs: dict[str, str | None]  # None removes an override.
    validate_only: bool = False

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)


@message
class ElectLeadersRequest(NamedTuple):
    partition: str | None  # None elects wherever it would change something.
    unclean: bool

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)


@message
class AlterPartitionReassignmentsRequest(NamedTuple):
    partition: str
    replicas: tuple[int, ...] | None  # None cancels.

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)


@message
class UnregisterBrokerRequest(NamedTuple):
    broker_id: int

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)


AdminRequest = (
    CreateTopicsRequest
    | DeleteTopicsRequest
    | CreatePartitionsRequest
    | IncrementalAlterConfigsRequest
    | ElectLeadersRequest
    | AlterPartitionReassignmentsRequest
    | UnregisterBrokerRequest
)
