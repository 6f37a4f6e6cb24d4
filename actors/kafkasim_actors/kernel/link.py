"""One direction of the path between two nodes, and what can go wrong with it."""

from bisect import bisect_left, insort
from dataclasses import dataclass
from functools import lru_cache
from math import expm1, floor, log1p
from random import Random

from kafkasim_actors.kernel.card import SMALL_FRAME, Card, Stream
from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND

_LOG_UNITS = 1 << 80  # Losses add up as whole numbers, so that ending one leaves no rounding error.

_NO_CARD = Card()  # Nothing ever occupies it.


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


class _Totals:
    """The impairments of one link, summed as they come and go. Thousands may overlap."""

    def __init__(self) -> None:
        self.impairments: set[Impairment] = set()
        self.latency = 0
        self.jitter = 0
        self.cuts = 0
        self.log_delivered = 0
        self.bandwidths: list[float] = []  # Ascending.

    def toggle(self, fault: Impairment) -> None:
        sign = -1 if fault in self.impairments else 1
        self.impairments ^= {fault}
        self.latency += sign * fault.latency
        self.jitter += sign * fault.jitter
        if fault.cut or fault.loss == 1:
            self.cuts += sign
        else:
            self.log_delivered += sign * int(log1p(-fault.loss) * _LOG_UNITS)
        if fault.bandwidth and sign > 0:
            insort(self.bandwidths, fault.bandwidth)
        elif fault.bandwidth:
            del self.bandwidths[bisect_left(self.bandwidths, fault.bandwidth)]


_UNIMPAIRED = _Totals()


@lru_cache(maxsize=16)  # Like links then share the numbers, which keeps them in the CPU's cache.
def _delays(latency: int, jitter: int, bandwidth: float) -> tuple[int, int, float]:
    least = max(latency - jitter, 1)
    return least, max(latency + jitter - least, 0), SECOND / bandwidth


class Link:
    __slots__ = (
        "_cards",
        "_faults",
        "_in",
        "_out",
        "_shared",
        "busy_until",
        "cut",
        "destination",
        "label",
        "least_delay",
        "loss",
        "may_drop",
        "random",
        "source",
        "spread",
        "time_per_byte",
    )

    def __init__(self, source: str, destination: str, seed: int, network: Network) -> None:
        self.busy_until = LONG_AGO
        self.source = source
        self._cards: tuple[Card, ...] = ()
        self._out = self._in = _NO_CARD
        self.destination = destination
        self.label = f"{source}>{destination}".encode()
        self.random = Random(f"{seed}/{source}>{destination}").random
        self._faults = _UNIMPAIRED
        self.configure(network)

    def reconsider(self, fault: Impairment, network: Network) -> None:
        """Call it when an impairment is new, or has lost targets."""
        if fault.affects(self.source, self.destination) != (fault in self._faults.impairments):
            if self._faults is _UNIMPAIRED:
                self._faults = _Totals()
            self._faults.toggle(fault)
            self.configure(network)

    def plug_into(self, out: Card | None, into: Card | None) -> None:
        self._cards = tuple(card for card in (out, into) if card)
        self._out, self._in = out or _NO_CARD, into or _NO_CARD

    def configure(self, network: Network) -> None:
        faults = self._faults
        self.least_delay, self.spread, self.time_per_byte = _delays(
            network.latency + faults.latency,
            network.jitter + faults.jitter,
            min([network.bandwidth, *faults.bandwidths[:1]]),
        )
        # One that a fault has slowed takes too little of a card to count.
        self._shared = self._cards if self.time_per_byte == SECOND / network.bandwidth else ()
        self.loss = abs(expm1(faults.log_delivered / _LOG_UNITS))
        self.cut = self.loss == 1 or faults.cuts > 0
        self.may_drop = self.cut or self.loss > 0

    def drops(self) -> bool:
        return self.cut or (self.loss > 0 and self.random() < self.loss)

    def arrival(self, now: int, size: int) -> int:
        """Put bytes on the wire, behind those already waiting, and say when they arrive."""
        if size > SMALL_FRAME or self._out.busy_until > now or self._in.busy_until > now:
            return self._arrival_among_others(now, size)
        if self.busy_until > now:
            now = self.busy_until
        self.busy_until = sent = now + floor(size * self.time_per_byte)
        return sent + (self.least_delay + floor(self.spread * self.random()))

    def open_stream(self, now: int, size: int, until: int) -> Stream:
        """Send `size` bytes again and again, each time after a round trip."""
        sending = size * self.time_per_byte
        load = sending / (sending + 2 * self.least_delay + self.spread)
        return Stream(self._shared, self.time_per_byte, load, now, until)

    def _arrival_among_others(self, now: int, size: int) -> int:
        busy, queued = self.busy_until, 0
        sent = (busy if busy > now else now) + floor(size * self.time_per_byte)
        for card in self._shared:
            through, wait = card.admit(self, now, size, self.time_per_byte)
            if through > sent:
                sent = through
            if wait > queued:
                queued = wait
        self.busy_until = sent
        return sent + queued + self.least_delay + floor(self.spread * self.random())
