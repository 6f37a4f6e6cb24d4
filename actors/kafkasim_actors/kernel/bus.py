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
        self._impairments: dict[str, dict[Impairment, None]] = {}  # By target.
        self._links: dict[tuple[str, str], Link] = {}
        self._links_of: dict[str, list[Link]] = {}  # By either end.
        self._outgoing: dict[str, Card] = {}
        self._incoming: dict[str, Card] = {}

    def share_bandwidth(self, node: str) -> None:
        """Have this node's links share the network's bandwidth, in each direction."""
        if node in self._outgoing:
            return
        self._outgoing[node], self._incoming[node] = Card(), Card()
        for link in self._links_of.get(node, ()):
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
            for end in (source, destination):
                self._links_of.setdefault(end, []).append(link)
                for impairment in self._impairments.get(end, ()):
                    link.reconsider(impairment, self._network)
        return link

    def set_network(self, network: Network) -> None:
        self._network = network
        for link in self._links.values():
            link.configure(network)

    def impair(self, impairment: Impairment) -> None:
        for node in impairment.targets:
            self._impairments.setdefault(node, {})[impairment] = None
        for link in self._within_reach(impairment):
            link.reconsider(impairment, self._network)

    def repair(self, impairment: Impairment, nodes: Iterable[str]) -> None:
        """Take these of its targets out of an impairment."""
        links = self._within_reach(impairment)
        for link in links if impairment.bandwidth else ():
            if impairment.affects(link.source, link.destination):
                link.busy_until = LONG_AGO
        for node in impairment.targets.intersection(nodes):
            impairment.targets.remove(node)
            del self._impairments[node][impairment]
        for link in links:
            link.reconsider(impairment, self._network)

    def _within_reach(self, impairment: Impairment) -> list[Link]:
        """The links of whichever of its ends has fewer, in no order. They hold all it affects."""
        ends = [
            [self._links_of.get(node, []) for node in end]
            for end in (impairment.targets, impairment.others or impairment.targets)
        ]
        fewer = min(ends, key=lambda end: sum(map(len, end)))
        return [link for links in fewer for link in links]
