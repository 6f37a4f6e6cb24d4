"""Changes to clients and their groups."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from kafkasim.errors import InputError, listing
from kafkasim.spec.actions.base import Change
from kafkasim.spec.clients import (
    ClientSpec,
    ConsumerSpec,
    ProcessorSpec,
    ProducerSpec,
    record_period,
)
from kafkasim.spec.inventory import CLIENTS, READERS, Inventory, NodeInfo
from kafkasim.spec.limits import MAX_CLIENTS
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.fields import Count, Duration, Index, Name, Rate, Text, TopicName
from kafkasim.spec.reading.problems import within, wrong
from kafkasim.spec.reading.targets import Targets
from kafkasim.spec.reading.units import as_number
from kafkasim_protocol.settings.values import LONG_MAX

CONSOLE_PRODUCER = "console-producer"


class _AddClient(Change, ClientSpec):
    name: Name
    """Its name, which is also its client id."""

    @model_validator(mode="after")
    def _check_own_name(self) -> Self:
        with within("name"):
            self.check_name(self.name)
        return self

    def check(self, inventory: Inventory) -> None:
        staying, names = inventory.staying(), self.names(self.name)
        taken = {*staying, *(info.family for info in staying.values())}
        for name in filter(taken.__contains__, [self.name, *names]):
            raise InputError(f"name: there is a client {name} already")
        if sum(info.role in CLIENTS for info in staying.values()) + len(names) > MAX_CLIENTS:
            raise InputError(f"the limit is {MAX_CLIENTS:,} clients")

    def add_to(self, inventory: Inventory) -> None:
        inventory.add(self.nodes(self.name))
        inventory.topics.update(self.all_topics)

    def summary(self) -> str:
        return f"{self.action.replace('_', ' ')} {self.name}"


class AddProducer(_AddClient, ProducerSpec):
    """Start a new producer."""

    action: Literal["add_producer"] = "add_producer"


class AddConsumer(_AddClient, ConsumerSpec):
    """Start a new consumer."""

    action: Literal["add_consumer"] = "add_consumer"


class AddProcessor(_AddClient, ProcessorSpec):
    """Start a new processor."""

    action: Literal["add_processor"] = "add_processor"


class UpdateClient(Change):
    """Change how fast running clients work."""

    action: Literal["update_client"] = "update_client"
    target: Targets
    """The clients."""
    rate: Rate | None = None
    """A producer's records a second; 0 is idle."""
    interval: Duration | None = None
    """A producer's time between records, or the time that others take to process each."""
    commit_every: Count | None = None
    """The number of records after which a consumer or a processor commits."""

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._require_any("rate", "interval", "commit_every")
        self._refuse_both("rate", "interval")
        return self

    def check(self, inventory: Inventory) -> None:
        names = inventory.check_targets(self.target, CLIENTS, self.action)
        if self.rate is not None:
            inventory.check_targets(self.target, ("producer",), "rate")
        if self.commit_every is not None:
            inventory.check_targets(self.target, READERS, "commit_every")
        if any(inventory.nodes[name].role == "producer" for name in names):
            try:
                record_period(self.rate, self.interval)
            except ValueError as error:
                raise InputError(f"interval: {error}") from None

    def summary(self) -> str:
        changes = {
            k: v for k, v in self.to_data().items() if k in ("rate", "interval", "commit_every")
        }
        return f"set {listing(f'{k}={v}' for k, v in changes.items())} on {listing(self.target)}"


class RemoveClient(Change):
    """Close clients gracefully, for good."""

    action: Literal["remove_client"] = "remove_client"
    target: Targets
    """The clients."""

    def check(self, inventory: Inventory) -> None:
        inventory.check_targets(self.target, CLIENTS, self.action)

    def add_to(self, inventory: Inventory) -> None:
        inventory.leaving.update(inventory.check_targets(self.target, CLIENTS, self.action))

    def summary(self) -> str:
        return f"remove {listing(self.target)}"


class Produce(Change):
    """Send one record."""

    action: Literal["produce"] = "produce"
    topic: TopicName
    """The topic."""
    key: Text | None = None
    """Its key. The default is null."""
    value: Text | None = None
    """Its value. The default is null, which is a tombstone on a compacted topic."""
    partition: Index | None = None
    """The partition's number. The default is the partitioner's choice."""

    def add_to(self, inventory: Inventory) -> None:
        inventory.topics.add(self.topic)
        inventory.nodes.setdefault(CONSOLE_PRODUCER, NodeInfo("producer", CONSOLE_PRODUCER))

    def summary(self) -> str:
        return f"hand {CONSOLE_PRODUCER} a record for {self.topic}"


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
    topic: TopicName
    """The topic."""
    to: Annotated[Literal["earliest", "latest"] | int, BeforeValidator(_position)]
    """earliest, latest, or an offset for every partition."""

    def check(self, inventory: Inventory) -> None:
        inventory.check_topic(self.topic)

    def summary(self) -> str:
        return f"reset group {self.group} to {self.to} in {self.topic}"


class DeleteGroup(Change):
    """Delete a group and its committed offsets. As in Kafka, the group must be empty."""

    action: Literal["delete_group"] = "delete_group"
    group: Name
    """The group id."""

    def summary(self) -> str:
        return f"delete group {self.group}"
