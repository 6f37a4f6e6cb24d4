"""The links between all nodes, and a count of what has crossed them."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Final

from kafkasim_actors.kernel.card import Card
from kafkasim_actors.kernel.link import Impairment, Link, Network
from kafkasim_actors.kernel.time import LONG_AGO

Tap = Callable[[int, str, str, bytes], None]
LARGE_FRAME: Final = 4096


class Bus:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.bytes = 0
        # The time, link and bytes of each frame, in a row. Hashing many at once costs half.
        self.unhashed: list[int | bytes] = []
        self._hashed = 0
        self._digest = hashlib.sha256()
        # A run that a real client has joined cannot be repeated, and its frames hold real records.
        self.repeatable = True
        self.taps: list[Tap] = []  # Each sees (time, source, destination, frame) on delivery.
        self._network = Network()
        self._impairments: dict[Impairment, None] = {}
        self._links: dict[tuple[str, str], Link] = {}
        self._outgoing: dict[str, Card] = {}
        self._incoming: dict[str, Card] = {}

    def share_bandwidth(self, node: str) -> None:
        """Have this node's links share the network's bandwidth, in each direction."""
        if node in self._outgoing:
            return
        self._outgoing[node], self._incoming[node] = Card(), Card()
        for link in self._links.values():
            if node in (link.source, link.destination):
                self._plug_in(link)

    def _plug_in(self, link: Link) -> None:
        if link.source != link.destination:
            link.plug_into(self._outgoing.get(link.source), self._incoming.get(link.destination))
            link.configure(self._network)

    @property
    def round_trip(self) -> int:
        """At its longest, on a link with no fault."""
        return 2 * (self._network.latency + self._network.jitter)

    @property
    def messages(self) -> int:
        return self._hashed + len(self.unhashed) // 3

    @property
    def digest(self) -> "hashlib._Hash":
        self.hash_frames()
        return self._digest

    def hash_frames(self) -> None:
        frames = len(self.unhashed) // 3
        self._digest.update(b"%d%b%b" * frames % tuple(self.unhashed))
        self._hashed += frames
        self.unhashed.clear()

    def hash_large(self, frame: bytes) -> None:
        """At once, so that it is not kept. Real records would be most of the service's work."""
        self.unhashed.append(frame if self.repeatable else frame[:LARGE_FRAME])
        if len(frame) > LARGE_FRAME:
            self.hash_frames()

    def link(self, source: str, destination: str) -> Link:
        if (link := self._links.get((source, destination))) is None:
            link = Link(source, destination, self.seed, self._network)
            self._links[source, destination] = link
            self._plug_in(link)
            for impairment in self._impairments:
                link.reconsider(impairment, self._network)
        return link

    def set_network(self, network: Network) -> None:
        self._network = network
        for link in self._links.values():
            link.configure(network)

    def impair(self, impairment: Impairment) -> None:
        self._impairments[impairment] = None
        for link in self._links.values():
            link.reconsider(impairment, self._network)

    def repair(self, impairment: Impairment, nodes: Iterable[str]) -> None:
        """Take these of its targets out of an impairment."""
        for link in self._links.values() if impairment.bandwidth else ():
            if impairment.affects(link.source, link.destination):
                link.busy_until = LONG_AGO
        impairment.targets.difference_update(nodes)
        if not impairment.targets:
            del self._impairments[impairment]
        for link in self._links.values():
            link.reconsider(impairment, self._network)
