"""Changes to topics and settings."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from kafkasim.errors import listing
from kafkasim.spec.actions.base import AdminChange, Done
from kafkasim.spec.inventory import CLIENTS, Inventory
from kafkasim.spec.reading.configs import (
    IGNORED,
    SettingChanges,
    given,
    ignored_in,
    read_config,
    refusing_config,
)
from kafkasim.spec.reading.fields import Index, Name
from kafkasim.spec.reading.problems import FieldError, within
from kafkasim.spec.reading.targets import Targets
from kafkasim.spec.topics import TopicSpec, check_partition_limit
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT, broker_resource, topic_resource
from kafkasim_protocol.messages.create_partitions import CreatePartitionsRequest
from kafkasim_protocol.messages.delete_topics import DeleteTopicsRequest
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.settings import Kind, check_each, consumer_config, producer_config

if TYPE_CHECKING:
    from kafkasim.world.world import World

_KINDS: dict[str, Kind] = {"broker": "broker", "producer": "producer", "consumer": "consumer"}


class CreateTopic(AdminChange, TopicSpec):
    """Ask the controller to create a topic."""

    action: Literal["create_topic"] = "create_topic"
    topic: Name
    """Its name."""

    def add_to(self, cast: Inventory) -> None:
        cast.topics.add(self.topic)

    def requests(self, world: World) -> list[AdminRequest]:
        return [self.request(self.topic)]

    def summary(self) -> str:
        return f"create topic {self.topic}"


class DeleteTopic(AdminChange):
    """Ask the controller to delete a topic and its records."""

    action: Literal["delete_topic"] = "delete_topic"
    topic: Name
    """Its name."""

    def check(self, cast: Inventory) -> None:
        cast.check_topic(self.topic)

    def requests(self, world: World) -> list[AdminRequest]:
        return [DeleteTopicsRequest(self.topic)]

    def summary(self) -> str:
        return f"delete topic {self.topic}"


class AddPartitions(AdminChange):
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

    def check(self, cast: Inventory) -> None:
        cast.check_topic(self.topic)

    def requests(self, world: World) -> list[AdminRequest]:
        return [CreatePartitionsRequest(self.topic, self.partitions)]

    def summary(self) -> str:
        return f"give {self.topic} {self.partitions} partitions"


class SetConfig(AdminChange):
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

    def check(self, cast: Inventory) -> None:
        if self.topic is not None:
            cast.check_topic(self.topic)
            return
        names = cast.check_targets(self.target or (), ("broker", *CLIENTS), self.action)
        for role in dict.fromkeys(cast.parts[name].role for name in names):
            with refusing_config():
                check_each(_KINDS[role], given(self.config))

    def requests(self, world: World) -> list[AdminRequest]:
        config = {name: value for name, value in self.config.items() if value != IGNORED}
        if self.topic is not None:
            return [IncrementalAlterConfigsRequest(topic_resource(self.topic), config)]
        ids = [
            h.setup.broker_id for h in world.resolve(self.target or ()) if h.part.role == "broker"
        ]
        resources = (
            [CLUSTER_DEFAULT] if len(ids) == len(world.brokers) else map(broker_resource, ids)
        )
        return [IncrementalAlterConfigsRequest(resource, config) for resource in resources]

    def apply(self, world: World, done: Done) -> None:
        clients = [host for host in world.resolve(self.target or ()) if host.part.role in CLIENTS]
        configs = [given(host.setup.config | self.config) for host in clients]
        for host, config in zip(clients, configs, strict=True):
            with refusing_config():
                (producer_config if host.part.role == "producer" else consumer_config)(config)
        for host, config in zip(clients, configs, strict=True):
            host.setup = replace(host.setup, config=config)
            host.restart()  # A Kafka client reads its settings only when it starts.
        if self.requests(world):
            super().apply(world, done)
        else:
            done(None)

    def summary(self) -> str:
        changes = (f"{name}={'default' if v is None else v}" for name, v in self.config.items())
        return f"set {listing(changes)} on {self.topic or listing(self.target or ())}"
