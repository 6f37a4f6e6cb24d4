"""Kafka's StripedReplicaPlacer: spread replicas over racks, then brokers, ignoring load."""

from collections.abc import Iterable
from itertools import zip_longest
from random import Random

from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.records import BrokerRecord


class _Rack:
    def __init__(self, brokers: list[BrokerRecord], random: Random) -> None:
        self.unfenced = [broker.broker_id for broker in brokers if not broker.fenced]
        self.fenced = [broker.broker_id for broker in brokers if broker.fenced]
        self._start = random.randrange(len(self.unfenced) or len(self.fenced))

    def candidates(self, turn: int) -> list[int]:
        start = self._start + turn
        return _rotated(self.unfenced, start) + _rotated(self.fenced, start)


def _rotated(items: list[int], start: int) -> list[int]:
    start %= max(len(items), 1)
    return items[start:] + items[:start]


def place_replicas(
    brokers: Iterable[BrokerRecord], partitions: int, replication_factor: int, random: Random
) -> list[tuple[int, ...]]:
    usable = sorted(broker for broker in brokers if broker.fenced or broker.active)
    unfenced = [broker.broker_id for broker in usable if not broker.fenced]
    if not unfenced:
        raise ApiError(Error.INVALID_REPLICATION_FACTOR, "all brokers are fenced or shutting down")
    if replication_factor > len(usable):
        brokers_text = "1 broker" if len(usable) == 1 else f"{len(usable)} brokers"
        raise ApiError(
            Error.INVALID_REPLICATION_FACTOR,
            f"{replication_factor} replicas cannot fit on {brokers_text},"
            " because each replica of a partition needs a broker of its own",
        )
    names = sorted({broker.rack or "" for broker in usable})
    racks = [_Rack([b for b in usable if (b.rack or "") == name], random) for name in names]
    first_rack = random.randrange(len(racks))
    placed = []
    for number in range(partitions):
        turn = number % len(unfenced)
        if number and not turn and len(unfenced) > 1:
            random.shuffle(racks)
            for rack in racks:
                random.shuffle(rack.unfenced)
                random.shuffle(rack.fenced)
        start = (first_rack + number) % len(racks)
        in_turn = racks[start:] + racks[:start]
        while not in_turn[0].unfenced:  # A fenced broker is never the first replica.
            in_turn.append(in_turn.pop(0))
        stripes = zip_longest(*(rack.candidates(turn)[:replication_factor] for rack in in_turn))
        replicas = [broker for stripe in stripes for broker in stripe if broker is not None]
        placed.append(tuple(replicas[:replication_factor]))
    return placed
