"""The changes."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from kafkasim_protocol.settings import check_each
from kafkasim_protocol.settings.values import LONG_MAX

from . import readers
from .base import Change
from .clients import ConsumerSpec, ProducerSpec
from .configs import SettingChanges, given, ignored_in, read_config
from .fields import Count, Duration, Index, Name, PartitionName, Rate, Text
from .problems import FieldError, within, wrong
from .specs import BrokerSpec, TopicSpec, check_partition_limit
from .targets import Targets
from .units import as_number


class Heal(Change):
    """End one fault, the faults on a target or, with neither, all. A node that is down starts."""

    action: Literal["heal"] = "heal"
    fault: Index | None = None
    """The id of the fault."""
    target: Targets | None = None
    """The nodes whose faults end."""

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._refuse_both("fault", "target")
        return self


class CreateTopic(Change, TopicSpec):
    """Ask the controller to create a topic."""

    action: Literal["create_topic"] = "create_topic"
    topic: Name
    """Its name."""


class DeleteTopic(Change):
    """Ask the controller to delete a topic and its records."""

    action: Literal["delete_topic"] = "delete_topic"
    topic: Name
    """Its name."""


class AddPartitions(Change):
    """Ask the controller to give a topic more partitions. Keys may then map elsewhere."""

    action: Literal["add_partitions"] = "add_partitions"
    topic: Name
    """The topic."""
    partitions: Index
    """The new total."""

    @model_validator(mode="after")
    def _check_limit(self) -> Self:
        with within("partitions"):
            check_partition_limit(self.partitions)
        return self


class SetConfig(Change):
    """Change the settings of a topic, or of the nodes in a target."""

    action: Literal["set_config"] = "set_config"
    topic: Name | None = None
    """The topic whose settings change."""
    target: Targets | None = None
    """The nodes whose settings change, in place of topic."""
    config: SettingChanges
    """The settings to change. A null value deletes the override."""

    @field_validator("config", mode="before")
    @classmethod
    def _read_config(cls, value: object, info: ValidationInfo) -> dict[str, str | None]:
        if info.data.get("topic") is not None:
            config = read_config(value, "topic")
            check_each("topic", given(config))
            return config
        if info.data.get("target") is None:
            return {}  # Refused below, with the real cause.
        # Only the running simulation knows what kind of node a target is.
        return read_config(value, "broker", "producer", "consumer")

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._require_any("topic", "target")
        self._refuse_both("topic", "target")
        if not self.config:
            raise FieldError(("config",), "must name at least one setting")
        return self

    def ignored(self) -> list[str]:
        return ignored_in(self.config)


class AddBroker(Change, BrokerSpec):
    """Start a new, empty broker. It gets replicas from new topics and from reassignments."""

    action: Literal["add_broker"] = "add_broker"


class RemoveBroker(Change):
    """Move a broker's replicas away, then retire it."""

    action: Literal["remove_broker"] = "remove_broker"
    id: Index
    """Its node id."""


class Reassign(Change):
    """Ask the controller to move a partition to other brokers. Copying takes its time."""

    action: Literal["reassign"] = "reassign"
    partition: PartitionName
    """The partition, such as orders/0."""
    replicas: Annotated[tuple[int, ...], BeforeValidator(readers.listed(readers.integer()))]
    """The broker ids that are to hold it, the preferred leader first."""


def _partition_or_all(value: object) -> str | None:
    return None if readers.name(value).lower() == "all" else readers.partition_name(value)


class ElectLeaders(Change):
    """Ask the controller to hold leader elections."""

    action: Literal["elect_leaders"] = "elect_leaders"
    partition: Annotated[str | None, BeforeValidator(_partition_or_all)] = None
    """The partition, such as orders/0. The default is all."""
    type: Annotated[
        Literal["preferred", "unclean"], BeforeValidator(readers.keyword("preferred", "unclean"))
    ] = "preferred"
    """preferred returns leadership to the first replica. unclean gives a partition without a
    leader any live replica, which can lose records."""


class AddProducer(Change, ProducerSpec):
    """Start a new producer."""

    action: Literal["add_producer"] = "add_producer"
    name: Name
    """Its name, which is also its client id."""

    @model_validator(mode="after")
    def _check_own_name(self) -> Self:
        with within("name"):
            self.check_name(self.name)
        return self


class AddConsumer(Change, ConsumerSpec):
    """Start a new consumer."""

    action: Literal["add_consumer"] = "add_consumer"
    name: Name
    """Its name, which is also its client id."""

    @model_validator(mode="after")
    def _check_own_name(self) -> Self:
        with within("name"):
            self.check_name(self.name)
        return self


class UpdateClient(Change):
    """Change how fast running clients work."""

    action: Literal["update_client"] = "update_client"
    target: Targets
    """The clients."""
    rate: Rate | None = None
    """A producer's records a second; 0 is idle."""
    interval: Duration | None = None
    """A producer's time between records, or a consumer's time to process each."""
    commit_every: Count | None = None
    """The number of records after which a consumer commits."""

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._require_any("rate", "interval", "commit_every")
        self._refuse_both("rate", "interval")
        return self


class RemoveClient(Change):
    """Close clients gracefully, for good."""

    action: Literal["remove_client"] = "remove_client"
    target: Targets
    """The clients."""


class Produce(Change):
    """Send one record."""

    action: Literal["produce"] = "produce"
    topic: Name
    """The topic."""
    key: Text | None = None
    """Its key. The default is null."""
    value: Text | None = None
    """Its value. The default is null, which is a tombstone on a compacted topic."""
    partition: Index | None = None
    """The partition's number. The default is the partitioner's choice."""


def _position(value: object) -> int | str:
    if as_number(value) is not None:
        return readers.integer(0, LONG_MAX)(value)
    word = value.strip().lower() if isinstance(value, str) else ""
    if word not in ("earliest", "latest"):
        raise wrong("earliest, latest or an offset", value)
    return word


class ResetOffsets(Change):
    """Move a group's committed offsets in a topic. As in Kafka, the group must be empty."""

    action: Literal["reset_offsets"] = "reset_offsets"
    group: Name
    """The group id."""
    topic: Name
    """The topic."""
    to: Annotated[Literal["earliest", "latest"] | int, BeforeValidator(_position)]
    """earliest, latest, or an offset for every partition."""


AnyChange = Annotated[
    Heal
    | CreateTopic
    | DeleteTopic
    | AddPartitions
    | SetConfig
    | AddBroker
    | RemoveBroker
    | Reassign
    | ElectLeaders
    | AddProducer
    | AddConsumer
    | UpdateClient
    | RemoveClient
    | Produce
    | ResetOffsets,
    Field(discriminator="action"),
]
