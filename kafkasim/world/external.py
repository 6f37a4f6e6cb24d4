"""The node that stands for a real client, so that faults and the report can name it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from kafkasim.world.host import Host
from kafkasim_actors.runtime.node import Process


@dataclass
class Presence:
    """Its open connections, each as the way to drop it."""

    connections: dict[Callable[[], None], None] = field(default_factory=dict)


class StandIn:
    """It only owns the sockets: the gateway does the talking."""

    def __init__(self, presence: Presence, process: Process) -> None:
        self._process = process

    def snapshot(self) -> None:
        """What a real client holds cannot be seen from here."""

    async def run(self) -> None:
        await self._process.stopping()


ExternalHost = Host[Presence, StandIn]
