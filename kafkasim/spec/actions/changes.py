"""Healing, and the list of all changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from kafkasim.spec.actions.base import Change, Done
from kafkasim.spec.actions.client_changes import (
    AddConsumer,
    AddProducer,
    Produce,
    RemoveClient,
    UpdateClient,
)
from kafkasim.spec.actions.cluster_changes import AddBroker, ElectLeaders, Reassign, RemoveBroker
from kafkasim.spec.actions.group_changes import ResetOffsets
from kafkasim.spec.actions.topic_changes import AddPartitions, CreateTopic, DeleteTopic, SetConfig
from kafkasim.spec.inventory import ANY_NODE, Inventory
from kafkasim.spec.reading.fields import Index
from kafkasim.spec.reading.targets import Targets

if TYPE_CHECKING:
    from kafkasim.world.world import World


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

    def check(self, cast: Inventory) -> None:
        cast.check_targets(self.target or (), ANY_NODE, self.action)

    def apply(self, world: World, done: Done) -> None:
        if self.fault is not None:
            world.faults.heal(world.faults.get(self.fault))
        else:
            hosts = world.resolve(self.target) if self.target else list(world.hosts.values())
            world.faults.heal_hosts(hosts)
            for host in hosts:
                if host.gave_up:
                    host.restart()
        done(None)

    def summary(self) -> str:
        return ""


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
