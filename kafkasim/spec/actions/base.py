"""What all actions share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from kafkasim.errors import listing
from kafkasim.spec.inventory import ANY_NODE, EXTERNAL, Inventory
from kafkasim.spec.reading.configs import ignored_warning
from kafkasim.spec.reading.fields import Model, PositiveDuration, Text
from kafkasim.spec.reading.targets import Targets


class Action(Model):
    """Something done to a running simulation, from a timeline, HTTP or Python alike."""

    action: str
    note: Text | None = None
    """Shown to the viewer when this happens."""

    @property
    def warnings(self) -> list[str]:
        """One line for each real Kafka setting in this action that is ignored."""
        return [ignored_warning(self.action, name) for name in self.ignored()]

    def to_data(self) -> dict[str, Any]:
        return {"action": self.action} | super().to_data()

    def check(self, inventory: Inventory) -> None:
        """Raise InputError if this makes no sense for these nodes, whatever state they are in."""

    def for_replay(self, inventory: Inventory) -> Self:
        """The same action, naming real clients in the way that holds before they connect."""

        def awaited(name: str) -> str:
            real = name in inventory.nodes and inventory.nodes[name].role == EXTERNAL
            return f"client:{name}" if real else name

        update: dict[str, object] = {}
        for field in ("target", "from_"):
            if names := getattr(self, field, None):
                update[field] = tuple(map(awaited, names))
        if (client := getattr(self, "client", None)) and ":" not in client:
            update["client"] = awaited(client) if client in inventory.nodes else f"client:{client}"
        return self.model_copy(update=update)

    def add_to(self, inventory: Inventory) -> None:
        """Add to the inventory what this action will create, so that later steps can name it."""


class Fault(Action):
    """An action that gets an id, and lasts until its duration ends or it is healed."""

    target: Targets
    """A node (broker-2, controller-1, a client's name), a selector (leader:orders/0,
    follower:orders/0, controller, coordinator:billing, transaction-coordinator:pay, rack:a,
    group:billing, brokers, controllers, servers, clients), or a list of these."""
    duration: PositiveDuration | None = None
    """How long it lasts. The default is until it is healed."""

    roles: ClassVar[tuple[str, ...]] = ANY_NODE
    sentence: ClassVar[str]  # With {nodes} for its targets.

    def check(self, inventory: Inventory) -> None:
        inventory.check_targets(self.target, self.roles, self.action)

    def describe(self, nodes: Sequence[str], others: Sequence[str]) -> str:
        verb = "was" if len(nodes) == 1 else "were"
        other_end = listing(others) or "all other nodes"
        return self.sentence.format(nodes=listing(nodes), was=verb, others=other_end, fault=self)


class Change(Action):
    """An action that happens once."""

    @abstractmethod
    def summary(self) -> str:
        """What it does, as an order: "create topic orders". Empty if other events tell that."""
