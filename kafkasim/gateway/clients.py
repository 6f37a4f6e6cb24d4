"""The nodes that stand for real clients: one for each client id."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

from kafkasim.gateway.writes import Origins, Writes
from kafkasim.spec.inventory import MAX_REAL_CLIENTS, is_reserved
from kafkasim.world.external import ExternalHost
from kafkasim.world.world import World
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.messages.common import TopicIdPartitions

MAX_NAME_LENGTH = 100
_THE_REST = "external-others"


@dataclass
class Holding:
    """What the wire has shown of a member that uses the consumer protocol."""

    given: TopicIdPartitions = ()
    owned: TopicIdPartitions = ()


class Client:
    """One life of a node. A fault that kills it drops the real client's connections."""

    def __init__(self, host: ExternalHost, process: Process, origins: Origins) -> None:
        self.name = host.name
        self.process = process
        self.connections = host.setup.connections
        self.writes = Writes(process, origins)
        self.holdings: dict[tuple[str, str], Holding] = {}  # By group and member id.
        self._host = host
        host.after_exit.append(self._hang_up)

    @property
    def observer(self) -> Observer:
        return self.process.observer

    def joins(self, group: str) -> None:
        self._host.info = replace(self._host.info, group=group)

    def _hang_up(self) -> None:
        for hang_up in self.connections:
            hang_up()


class Clients:
    def __init__(self, world: World) -> None:
        self._origins: dict[str, Origins] = {}
        self._world = world
        self._names: dict[str, str] = {}
        self._clients: dict[str, Client] = {}
        self.next_connection: Callable[[], int] = count().__next__

    def get(self, client_id: str) -> Client | None:
        """None while a fault keeps its node down."""
        wanted = re.sub(r"[^A-Za-z0-9._@-]", "_", client_id[:MAX_NAME_LENGTH]) or "anonymous"
        if wanted not in self._names and len(self._names) >= MAX_REAL_CLIENTS:
            wanted = _THE_REST
        if wanted not in self._names:
            awaited = wanted in self._world.external and wanted not in self._names.values()
            self._names[wanted] = wanted if awaited else self._free_name(wanted)
            if not awaited:
                self._world.add_external(self._names[wanted])
        host = self._world.external[self._names[wanted]]
        if (process := host.node.process) is None:
            return None
        if host.name not in self._clients or self._clients[host.name].process is not process:
            origins = self._origins.setdefault(host.name, {})
            self._clients[host.name] = Client(host, process, origins)
        return self._clients[host.name]

    def give_up_on_old_writes(self) -> None:
        for client in self._clients.values():
            client.writes.give_up_on_old_ones()

    def _free_name(self, name: str) -> str:
        """One that no server, simulated client or selector has, or had."""
        families = {host.info.family for host in self._world.hosts.values()}
        while is_reserved(name) or name in self._world.runtime.nodes or name in families:
            name = f"external-{name}"
        return name
