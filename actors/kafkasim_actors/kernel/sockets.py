"""TCP as Linux does it: connections, ordered delivery, and silence when a link is cut."""

from collections import deque
from collections.abc import Callable
from heapq import heappush
from typing import Final

from kafkasim_actors.kernel.bus import LARGE_FRAME, Bus
from kafkasim_actors.kernel.clock import NOBODY, Carrier, VirtualClock
from kafkasim_actors.kernel.link import Link
from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND
from kafkasim_actors.kernel.timers import Scheduler

# Linux's TCP: the first retransmission timeouts, their cap, and how often it tries.
RETRANSMIT_AFTER = 208 * MS  # 200 ms and two ticks. A tail loss probe comes first, as long after.
RETRANSMIT_SYN_AFTER = SECOND
SYN_LINEAR_TIMEOUTS = 4  # Before the wait starts to double, since Linux 6.5.
MAX_RETRANSMIT_WAIT = 120 * SECOND
MAX_RETRANSMITS = 15
MAX_ORPHAN_RETRANSMITS = 8
# How long a connection whose other host has vanished stays open (connections.max.idle.ms).
HALF_OPEN_FOR = 600 * SECOND

FIN = b""
_HASH_AFTER: Final = 3 * 64  # See Bus.unhashed.


class Endpoint(Scheduler):
    """A process, as the network sees it: a name, the ports that it listens on, and its sockets."""

    def __init__(
        self, name: str, clock: VirtualClock, bus: Bus, directory: "dict[str, Endpoint]"
    ) -> None:
        super().__init__(clock)
        self.name = name
        self.bus = bus
        self.directory = directory  # The latest process of each node, by the node's name.
        self.listeners: dict[str, Callable[[Socket], None]] = {}
        self.sockets: dict[Socket, None] = {}

    def listening_on(self, port: str) -> "Endpoint | None":
        return self if port in self.listeners else None


class Socket(Carrier):
    """One end of a connection. Its owner sets the callbacks."""

    __slots__ = (
        "_bus",
        "_clock",
        "_last_arrival",
        "_link",
        "_lost_frames",
        "_said_goodbye",
        "_stalled",
        "asks_versions",
        "closed",
        "frames_handled",
        "frames_sent",
        "on_close",
        "on_frame",
        "on_handshake",
        "on_open",
        "peer",
        "peer_name",
        "polled",
        "process",
    )

    on_open: Callable[[], None]
    on_frame: Callable[[bytes], None]
    on_close: Callable[[], None]

    def __init__(self, process: Endpoint, peer_name: str) -> None:
        self.process = process
        self.peer_name = peer_name
        self.peer: Socket | None = None
        self.closed = not process.alive
        self.on_handshake: Callable[[], None] = lambda: None  # The peer's kernel has accepted.
        self.asks_versions = False  # It opens only after a second round trip, for ApiVersions.
        self.polled = False  # Heartbeats or long polls would cross it in time that is skipped.
        self.frames_sent = 0
        self.frames_handled = 0  # Counted by the owner, as it gets round to them.
        self._bus = process.bus
        self._clock = process.clock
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
            self._clock.schedule(self._clock.now + wait, NOBODY, self.connect, port, attempt + 1)
        else:
            arrival = self._link.arrival(self._clock.now, 0)
            self._clock.schedule(arrival, NOBODY, self._knock, port, back)

    def _knock(self, port: str, back: Link) -> None:
        remote = self.process.directory.get(self.peer_name)
        server = remote.listening_on(port) if remote and remote.alive else None
        if self.closed:
            return
        if server is None:
            self._clock.schedule(back.arrival(self._clock.now, 0), self.process, self._receive, FIN)
            return
        self.peer = Socket(server, self.process.name)
        self.peer.peer = self
        server.listeners[port](self.peer)
        now, delay = self._clock.now, back.least_delay
        self._clock.schedule(now + delay, self.process, self._shook_hands)
        # A client waits for a first answer from the process, and not just from its host.
        wait = delay + self._link.least_delay if self.asks_versions else 0
        server.call_later(wait, self.peer._greet)

    def _shook_hands(self) -> None:
        if not self.closed:
            self.on_handshake()

    def _greet(self) -> None:
        assert self.peer
        self._last_arrival = self._link.arrival(self._clock.now, 0)
        self._clock.schedule(self._last_arrival, self.peer.process, self.peer._opened)

    def _opened(self) -> None:
        if not self.closed:
            self.on_open()

    def send(self, frame: bytes, payload_size: int = 0) -> None:
        """`payload_size` adds the bytes of records that the frame only describes."""
        if self.closed:
            return
        self.frames_sent += 1
        size = len(frame) + payload_size
        if self._stalled or self._link.may_drop:
            self._transmit(frame, size)
            return
        # _put_on_wire, without its calls: nearly every frame comes this way.
        clock = self._clock
        arrival = self._link.arrival(clock.now, size)
        if arrival < self._last_arrival:
            arrival = self._last_arrival
        self._last_arrival = arrival
        heappush(clock.frames, (arrival, next(clock.sequence), self, frame, size))

    @property
    def last_active(self) -> int:
        """When a frame last arrived at either end, or will."""
        peer, clock = self.peer or self, self._clock
        last = max(self._last_arrival, peer._last_arrival)
        if self.polled or peer.polled:
            return max(last, clock.now if clock.skipping else clock.resumed_at)
        return last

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
        if self._stalled:
            self._stalled.append((frame, size))
        elif self._link.drops():
            self._stalled.append((frame, size))
            self._clock.schedule(self._clock.now + RETRANSMIT_AFTER, NOBODY, self._retransmit, 0)
        else:
            self._put_on_wire(frame, size)

    def _put_on_wire(self, frame: bytes, size: int) -> None:
        self._last_arrival = max(self._link.arrival(self._clock.now, size), self._last_arrival)
        self._clock.schedule(self._last_arrival, NOBODY, self.deliver, frame, size)

    def _retransmit(self, attempt: int) -> None:
        if not self._link.drops():
            while self._stalled:
                self._put_on_wire(*self._stalled.popleft())
        elif attempt < (MAX_ORPHAN_RETRANSMITS if self.closed else MAX_RETRANSMITS):
            wait = min(RETRANSMIT_AFTER << attempt, MAX_RETRANSMIT_WAIT)
            self._clock.schedule(self._clock.now + wait, NOBODY, self._retransmit, attempt + 1)
        else:
            self._stalled.clear()
            # Keep-alive probes would end the other side too, in time.
            for end in (self, self.peer):
                assert end
                end.process.call_later(0, end._receive, FIN)

    def deliver(self, frame: bytes, size: int) -> None:
        """A frame that this end sent has reached the other."""
        peer = self.peer
        assert peer
        if frame:
            bus = self._bus
            bus.bytes += size
            unhashed = bus.unhashed
            unhashed.append(self._clock.now)
            unhashed.append(self._link.label)
            if size > LARGE_FRAME:
                bus.hash_large(frame)
            else:
                unhashed.append(frame)
            if len(unhashed) > _HASH_AFTER:
                bus.hash_frames()
            if bus.taps:
                for tap in bus.taps:
                    tap(self._clock.now, self.process.name, self.peer_name, frame)
        if peer.closed:
            peer._say_goodbye()  # A host that has lost the connection answers with a reset.
        elif not peer.process.running:
            peer.process.parked.append((peer.process, peer._receive, (frame,)))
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
