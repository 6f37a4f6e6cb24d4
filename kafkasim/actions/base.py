"""What all actions share."""

from typing import Any

from .configs import ignored_warning
from .fields import Model, PositiveDuration, Text
from .targets import Targets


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


class Fault(Action):
    """An action that gets an id, and lasts until its duration ends or it is healed."""

    target: Targets
    """A node (broker-2, controller-1, a client's name), a selector (leader:orders/0,
    follower:orders/0, controller, rack:a, group:billing, brokers, controllers, servers, clients),
    or a list of these."""
    duration: PositiveDuration | None = None
    """How long it lasts. The default is until it is healed."""


class Change(Action):
    """An action that happens once."""
