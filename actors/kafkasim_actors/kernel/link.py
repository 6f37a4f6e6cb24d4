"""One direction of the path between two nodes, and what can go wrong with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND


@dataclass(frozen=True)
class Network:
    latency: int = MS // 2
    jitter: int = MS // 10
    bandwidth: float = 125e6


@dataclass(frozen=True, eq=False)
class Impairment:
    """A fault on the links between `targets` and `others` (None: every other node)."""

    targets: set[str]
    others: frozenset[str] | None = None
    one_way: bool = False
    even_among_targets: bool = False
    cut: bool = False
    latency: int = 0
    jitter: int = 0
    loss: float = 0
    bandwidth: float | None = None

    def affects(self, source: str, destination: str) -> bool:
        if source == destination:
            return False
        return self._leaves(source, destination) or (
            not self.one_way and self._leaves(destination, source)
        )

    def _leaves(self, source: str, destination: str) -> bool:
        if source not in self.targets:
            return False
        if self.others is None:
            return self.even_among_targets or destination not in self.targets
        return destination in self.others


class Link:
    def __init__(self, source: str, destination: str, seed: int) -> None:
        self.source = source
        self.destination = destination
        self.label = f"{source}>{destination}".encode()
        self.random = Random(f"{seed}/{source}>{destination}").random
        self.busy_until = LONG_AGO
        self.configure(Network(), ())

    def configure(self, network: Network, impairments: Iterable[Impairment]) -> None:
        faults = [fault for fault in impairments if fault.affects(self.source, self.destination)]
        latency = network.latency + sum(fault.latency for fault in faults)
        jitter = network.jitter + sum(fault.jitter for fault in faults)
        self.least_delay = max(latency - jitter, 1)
        self.spread = max(latency + jitter - self.least_delay, 0)
        limits = [network.bandwidth, *(fault.bandwidth for fault in faults if fault.bandwidth)]
        self.time_per_byte = SECOND / min(limits)
        delivered = 1.0
        for fault in faults:
            delivered *= 1 - fault.loss
        self.loss = 1 - delivered
        self.cut = self.loss == 1 or any(fault.cut for fault in faults)

    def drops(self) -> bool:
        return self.cut or (self.loss > 0 and self.random() < self.loss)

    def arrival(self, now: int, size: int) -> int:
        """Put bytes on the wire, behind those already waiting, and say when they arrive."""
        busy = self.busy_until
        self.busy_until = sent = (busy if busy > now else now) + int(size * self.time_per_byte)
        return sent + self.least_delay + int(self.spread * self.random())
