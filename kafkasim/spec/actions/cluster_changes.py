"""Changes to brokers, and to where replicas and leaders are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator

from kafkasim.errors import InputError
from kafkasim.spec.actions.base import AdminChange, Change, Done
from kafkasim.spec.cluster import BrokerSpec
from kafkasim.spec.inventory import Inventory
from kafkasim.spec.limits import MAX_BROKERS
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.configs import refusing_config
from kafkasim.spec.reading.fields import Index, PartitionName
from kafkasim_protocol.messages.alter_partition_reassignments import (
    AlterPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.messages.elect_leaders import ElectLeadersRequest
from kafkasim_protocol.names import broker_name

if TYPE_CHECKING:
    from kafkasim.world.world import World


class AddBroker(Change, BrokerSpec):
    """Start a new, empty broker. It gets replicas from new topics and from reassignments."""

    action: Literal["add_broker"] = "add_broker"

    def check(self, cast: Inventory) -> None:
        staying = cast.staying()
        if broker_name(self.id) in staying:
            raise InputError(f"id: there is a broker {self.id} already")
        if sum(part.role == "broker" for part in staying.values()) >= MAX_BROKERS:
            raise InputError(f"the limit is {MAX_BROKERS} brokers")
        with refusing_config():
            self.part(cast.cluster_config)

    def add_to(self, cast: Inventory) -> None:
        cast.add({broker_name(self.id): self.part(cast.cluster_config)})

    def apply(self, world: World, done: Done) -> None:
        world.add_broker(self).start()
        done(None)

    def summary(self) -> str:
        return f"add {broker_name(self.id)}"


class RemoveBroker(Change):
    """Move a broker's replicas away, then retire it."""

    action: Literal["remove_broker"] = "remove_broker"
    id: Index
    """Its node id."""

    def check(self, cast: Inventory) -> None:
        cast.check_broker(self.id, "id")

    def add_to(self, cast: Inventory) -> None:
        cast.leaving.add(broker_name(self.id))

    def apply(self, world: World, done: Done) -> None:
        world.remove_broker(self.id, done)

    def summary(self) -> str:
        return f"remove {broker_name(self.id)}"


class Reassign(AdminChange):
    """Ask the controller to move a partition to other brokers. Copying takes its time."""

    action: Literal["reassign"] = "reassign"
    partition: PartitionName
    """The partition, such as orders/0."""
    replicas: Annotated[tuple[int, ...], BeforeValidator(readers.listed(readers.integer()))]
    """The broker ids that are to hold it, the preferred leader first."""

    def check(self, cast: Inventory) -> None:
        cast.check_partition(self.partition)
        for broker_id in self.replicas:
            cast.check_broker(broker_id, "replicas: INVALID_REPLICA_ASSIGNMENT")

    def requests(self, world: World) -> list[AdminRequest]:
        return [AlterPartitionReassignmentsRequest(self.partition, self.replicas)]

    def summary(self) -> str:
        return f"start moving {self.partition} to brokers {list(self.replicas)}"


def _partition_or_all(value: object) -> str | None:
    return None if readers.name(value).lower() == "all" else readers.partition_name(value)


class ElectLeaders(AdminChange):
    """Ask the controller to hold leader elections."""

    action: Literal["elect_leaders"] = "elect_leaders"
    partition: Annotated[str | None, BeforeValidator(_partition_or_all)] = None
    """The partition, such as orders/0. The default is all."""
    type: Annotated[
        Literal["preferred", "unclean"], BeforeValidator(readers.keyword("preferred", "unclean"))
    ] = "preferred"
    """preferred returns leadership to the first replica. unclean gives a partition without a
    leader any live replica, which can lose records."""

    def check(self, cast: Inventory) -> None:
        if self.partition is not None:
            cast.check_partition(self.partition)

    def requests(self, world: World) -> list[AdminRequest]:
        return [ElectLeadersRequest(self.partition, self.type == "unclean")]

    def summary(self) -> str:
        return f"elect {self.type} leaders for {self.partition or 'all partitions'}"
