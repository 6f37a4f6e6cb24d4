"""Changes to consumer groups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator

from kafkasim.errors import InputError
from kafkasim.spec.actions.base import Change, Done
from kafkasim.spec.inventory import Inventory
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.fields import Name
from kafkasim.spec.reading.problems import wrong
from kafkasim.spec.reading.units import as_number
from kafkasim_protocol.settings.values import LONG_MAX

if TYPE_CHECKING:
    from kafkasim.world.world import World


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

    def check(self, cast: Inventory) -> None:
        cast.check_topic(self.topic)

    def dry_run(self, world: World) -> None:
        stored = world.checker.image.groups.groups.get(self.group)
        if stored and stored.members:
            raise InputError(f"group: {self.group} still has members; stop its consumers first")

    def apply(self, world: World, done: Done) -> None:
        world.reset_offsets(self.group, self.topic, self.to, done)

    def summary(self) -> str:
        return f"reset group {self.group} to {self.to} in {self.topic}"
