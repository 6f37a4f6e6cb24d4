"""A TCP-like network: connections, ordered delivery, and silence when a link is cut."""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable
from heapq import heappush

from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.link import Impairment, Link, Network
from kafkasim_actors.runtime.loop import NOBODY, VirtualLoop
from kafkasim_actors.runtime.node import Node, Process
from kafkasim_actors.seams import Seams

# Linux's TCP: the first retransmission timeouts, their cap, and how often it tries.
RETRANSMIT_AFTER = 200 * MS
RETRANSMIT_SYN_AFTER = SECOND
SYN_LINEAR_TIMEOUTS = 4  # Before the wait starts to double, since Linux 6.5.
MAX_RETRANSMIT_WAIT = 120 * SECOND
MAX_RETRANSMITS = 15
MAX_ORPHAN_RETRANSMITS = 8
# Kafka's connections.max.idle.ms, which ends a connection whose other host has vanished.
HALF_OPEN_FOR = 600 * SECOND

FIN = b""
Tap = Callable[[int, str, str, bytes], None]


class Bus:
    def __init__(
        self, loop: VirtualLoop, seed: int, observer: Observer, seams: Seams | None = None
    ) -> None:
        self.loop = loop
        self.seed = seed
        self.observer = observer
        self.seam = seams or Seams()
        self.nodes: dict[str, Node] = {}
        self.starts = Counter[str]()  # By name, which a later node may use again.
        self.messages = 0
        self.bytes = 0
        self.digest = hashlib.sha256()
        self.taps: list[Tap] = []  # Each sees (time, source, destination, frame) on delivery.
        self._network = Network()
        self._impairments: list[Impairment] = []
        self._links: dict[tuple[str, str], Link] = {}

    def link(self, source: str, destination: str) -> Link:
        if (link := self._links.get((source, destination))) is None:
            link = self._links[source, destination] = Link(source, destination, self.seed)
            link.configure(self._network, self._impairments)
        return link

    def set_network(self, network: Network) -> None:
        self._network = network
        for link in self._links.values():
            link.configure(network, self._impairments)

    def impair(self, impairment: Impairment) -> None:
        self._impairments.append(impairment)
        self.set_network(self._network)

    def repair(self, impairment: Impairment, nodes: Iterable[str]) -> None:
        """Take these of its targets out of an impairment."""
        for link in self._links.values():
            if impairment.bandwidth and impairment.affects(link.source, link.destination):
                link.busy_until = LONG_AGO
        impairment.targets.difference_update(nodes)
        if not impairment.targets:
            self._impairments.remove(impairment)
        self.set_network(self._network)


class Socket:
    """One end of a connection. Its owner sets the callbacks."""

    on_open: Callable[[], None]
    on_frame: Callable[[bytes], None]
    on_close: Callable[[], None]

    def __init__(self, process: Process, peer_name: str) -> None:
        self.process = process
        self.peer_name = peer_name
        self.peer: Socket | None = None
        self.closed = not process.alive
        self.on_handshake: Callable[[], None] = lambda: None  # The peer's kernel has accepted.
        self.frames_sent = 0
        self.frames_handled = 0  # Counted by the owner, as it gets round to them.
        self._bus = process.node.bus
        self._loop = process.loop
        self._link = self._bus.link(process.name, peer_name)
        self._last_arrival = LONG_AGO
        self._stalled: deque[tuple[bytes, int]] = deque()
        self._said_goodbye = False
        self._lost_frames = False
        if process.alive:
            process.sockets[self] = None

    def connect(self, port: str, attempt: int = 0) -> None:
        """Ends in `on_open`, in `on_close` if refused, or in nothing if the host is silent."""
        if self.closed:
            return
        back = self._bus.link(self.peer_name, self.process.name)
        if self._link.drops() or back.drops():
            doublings = max(attempt - SYN_LINEAR_TIMEOUTS, 0)
            wait = min(RETRANSMIT_SYN_AFTER << doublings, MAX_RETRANSMIT_WAIT)
            self._loop.schedule(self._loop.now + wait, NOBODY, self.connect, port, attempt + 1)
        else:
            arrival = self._link.arrival(self._loop.now, 0)
            self._loop.schedule(arrival, NOBODY, self._knock, port, back)

    def _knock(self, port: str, back: Link) -> None:
        node = self._bus.nodes.get(self.peer_name)
        server = node.process.listening_on(port) if node and node.process else None
        if self.closed:
            return
        if server is None:
            self._loop.schedule(back.arrival(self._loop.now, 0), self.process, self._receive, FIN)
            return
        self.peer = Socket(server, self.process.name)
        self.peer.peer = self
        server.listeners[port](self.peer)
        self._loop.schedule(self._loop.now + back.least_delay, self.process, self._shook_hands)
        # A Kafka client waits for the process, not just its kernel, to answer (ApiVersions).
        server.call_later(0, self.peer._greet)

    def _shook_hands(self) -> None:
        if not self.closed:
            self.on_handshake()

    def _greet(self) -> None:
        assert self.peer
        self._last_arrival = self._link.arrival(self._loop.now, 0)
        self._loop.schedule(self._last_arrival, self.peer.process, self.peer._opened)

    def _opened(self) -> None:
        if not self.closed:
            self.on_open()

    def send(self, frame: bytes, payload_size: int = 0) -> None:
        """`payload_size` adds the bytes of records that the frame only describes."""
        if not self.closed:
            self.frames_sent += 1
            self._transmit(frame, len(frame) + payload_size)

    def has_handled(self, frame_number: int) -> bool:
        """Whether the peer has got round to the nth frame sent."""
        return self.peer is not None and self.peer.frames_handled >= frame_number

    def in_transit(self, frame_number: int) -> bool:
        """For observers: whether the peer may yet handle the nth frame sent."""
        peer = self.peer
        if peer is None or peer.closed or self._lost_frames:
            return False
        return not self.has_handled(frame_number)

    def close(self, *, silently: bool = False) -> None:
        """What was sent before is still delivered, as the kernel goes on trying."""
        if silently:
            self._lost_frames = self._lost_frames or bool(self._stalled)
            self._stalled.clear()
        if not self.closed:
            self.closed = True
            del self.process.sockets[self]
            if not silently:
                self._say_goodbye()
            elif self.peer and not self.peer.closed:
                self.peer.process.call_later(HALF_OPEN_FOR, self.peer._receive, FIN)

    def _say_goodbye(self) -> None:
        if self.peer and not self._said_goodbye:
            self._said_goodbye = True
            self._transmit(FIN, 0)

    def _transmit(self, frame: bytes, size: int) -> None:
        link = self._link
        if self._stalled:
            self._stalled.append((frame, size))
        elif link.cut or (link.loss and link.drops()):
            self._stalled.append((frame, size))
            self._loop.schedule(self._loop.now + RETRANSMIT_AFTER, NOBODY, self._retransmit, 1)
        else:
            self._put_on_wire(frame, size)

    def _put_on_wire(self, frame: bytes, size: int) -> None:
        loop = self._loop
        arrival = self._link.arrival(loop.now, size)
        if arrival < self._last_arrival:
            arrival = self._last_arrival
        self._last_arrival = arrival
        heappush(loop.timers, (arrival, next(loop.sequence), NOBODY, self._deliver, (frame, size)))

    def _retransmit(self, attempt: int) -> None:
        if not self._link.drops():
            while self._stalled:
                self._put_on_wire(*self._stalled.popleft())
        elif attempt < (MAX_ORPHAN_RETRANSMITS if self.closed else MAX_RETRANSMITS):
            wait = min(RETRANSMIT_AFTER << attempt, MAX_RETRANSMIT_WAIT)
            self._loop.schedule(self._loop.now + wait, NOBODY, self._retransmit, attempt + 1)
        else:
            self._stalled.clear()
            # Keep-alive probes would end the other side too, in time.
            for end in (self, self.peer):
                assert end
                end.process.call_later(0, end._receive, FIN)

    def _deliver(self, frame: bytes, size: int) -> None:
        peer = self.peer
        assert peer
        if frame:
            bus, now = self._bus, self._loop.now
            bus.messages += 1
            bus.bytes += size
            bus.digest.update(b"%d%b%b" % (now, self._link.label, frame))
            for tap in bus.taps:
                tap(now, self.process.name, self.peer_name, frame)
        if peer.closed:
            peer._say_goodbye()  # A host that has lost the connection answers with a reset.
        elif not peer.process.running:
            peer.process.parked.append((peer._receive, (frame,)))
        elif frame:
            peer.on_frame(frame)
        else:
            peer._receive(frame)

    def _receive(self, frame: bytes) -> None:
        if self.closed:
            return
        if frame:
            self.on_frame(frame)
        else:
            self.close(silently=True)
            self._said_goodbye = True
            self.on_close()
