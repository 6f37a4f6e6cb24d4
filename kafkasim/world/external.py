"""The node that stands for a real client, so that faults and the report can name it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kafkasim.world.host import Host
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.consumer_protocol import decode_assignment
from kafkasim_protocol.metadata.image import GroupImage
from kafkasim_protocol.names import split_partition


@dataclass
class Presence:
    """Its open connections, each as the way to drop it."""

    connections: dict[Callable[[], None], None] = field(default_factory=dict)


class StandIn:
    """It only owns the sockets: the gateway does the talking."""

    def __init__(self, presence: Presence, process: Process) -> None:
        self._process = process

    async def run(self) -> None:
        await self._process.stopping()


ExternalHost = Host[Presence, StandIn]


def presence(host: ExternalHost) -> dict[str, Any]:
    return {"up": bool(host.setup.connections), "external": True}


def memberships(hosts: dict[str, ExternalHost], groups: GroupImage) -> dict[str, dict[str, Any]]:
    """Each one's part of the report's `consumers`, as its groups last stored it."""
    owned: dict[str, set[str]] = {name: set() for name in hosts}
    for group in groups.groups.values():
        for member in group.members:
            if member.client_id in owned:
                with suppress(ValueError):  # Not every group is one of consumers.
                    owned[member.client_id].update(decode_assignment(member.assignment))
    return {
        name: presence(host)
        | {"group": host.part.group, "assignment": sorted(owned[name], key=split_partition)}
        for name, host in hosts.items()
    }
