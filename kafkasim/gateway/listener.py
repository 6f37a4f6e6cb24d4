"""One of Kafka's listeners: a port on each broker, all with one security protocol."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress

from kafkasim.errors import InputError
from kafkasim.gateway.directory import Directory
from kafkasim.gateway.port import Port
from kafkasim.gateway.security import LAST_PORT, ListenerSpec
from kafkasim.world.world import World


class Listener:
    def __init__(self, spec: ListenerSpec, host: str, advertised: str) -> None:
        self.security, self._first_port = spec.security, spec.first_port
        self.ports: dict[int, Port] = {}
        self._host = host
        self._advertised = advertised

    def bind(self, brokers: list[int], option: str) -> None:
        """Raises InputError, which names the option that gave the first port."""
        first = self._first_port
        if first and first + len(brokers) - 1 > LAST_PORT:
            raise InputError(f"{option}: {len(brokers)} ports from {first} pass {LAST_PORT}")
        for number, broker in enumerate(brokers, first):
            try:
                self.ports[broker] = Port(self._host, number if first else 0)
            except OSError as error:
                in_use = error.errno == errno.EADDRINUSE
                cause = "it is in use" if in_use else os.strerror(error.errno or 0)
                problem = f"broker {broker} cannot have port {number} on {self._host}: {cause}"
                raise InputError(f"{option}: {problem}") from None

    def attach(self, world: World) -> None:
        """A new run's brokers take over the ports in order, so bootstrap addresses stay good."""
        ports = [self.ports[broker] for broker in sorted(self.ports)]
        self.ports = dict(zip(sorted(world.brokers), ports, strict=False))
        for port in ports[len(self.ports) :]:
            port.close()
        self._world = world
        self.directory = Directory(world, self._advertised)

    def follow_brokers(self, taken: set[int], warn: Callable[[str], None]) -> None:
        """`taken` holds the numbers of all the gateway's ports, and gains the new ones."""
        brokers = self._world.brokers
        for broker in self.ports.keys() - brokers.keys():
            taken.discard(self.ports[broker].number)
            self.ports.pop(broker).close()
        for broker in sorted(brokers.keys() - self.ports.keys()):
            if port := self._free_port(taken):
                self.ports[broker] = port
                taken.add(port.number)
            else:
                warn(f"There is no free port for broker {broker}.")
        self.directory.ports = {broker: port.number for broker, port in self.ports.items()}

    def close(self) -> None:
        for port in self.ports.values():
            port.close()

    def _free_port(self, taken: set[int]) -> Port | None:
        first = self._first_port
        for number in range(first, min(first + 1000, LAST_PORT + 1)) if first else [0]:
            if number not in taken:
                with suppress(OSError):
                    return Port(self._host, number)
        return None
