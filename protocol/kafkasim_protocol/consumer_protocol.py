"""Kafka's ConsumerProtocol: the subscription and assignment that members pass each other.

These are the real bytes, so that any Kafka client can share a group with a simulated one.
"""

import struct
from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple

from kafkasim_protocol.names import partition_name, split_partition

PROTOCOL_TYPE = "consumer"
_VERSION = 2
_SHORT, _INT = struct.Struct(">h"), struct.Struct(">i")
_NO_USER_DATA = _INT.pack(-1)


class Subscription(NamedTuple):
    topics: tuple[str, ...]
    owned: tuple[str, ...] = ()
    generation: int = -1


def encode_subscription(subscription: Subscription) -> bytes:
    topics = _array([_string(topic) for topic in subscription.topics])
    owned = _partitions(subscription.owned)
    return (
        _SHORT.pack(_VERSION) + topics + _NO_USER_DATA + owned + _INT.pack(subscription.generation)
    )


def decode_subscription(data: bytes) -> Subscription:
    """Raises ValueError if the bytes are not a subscription."""
    reader = _Reader(data)
    version = reader.number(_SHORT)
    topics = tuple(reader.string() for _ in range(reader.number(_INT)))
    reader.read(max(reader.number(_INT), 0))  # The assignor's own data.
    owned = reader.partitions() if version >= 1 else ()
    return Subscription(topics, owned, reader.number(_INT) if version >= 2 else -1)


def encode_assignment(partitions: Iterable[str]) -> bytes:
    return _SHORT.pack(_VERSION) + _partitions(partitions) + _NO_USER_DATA


def decode_assignment(data: bytes) -> tuple[str, ...]:
    """Raises ValueError if the bytes are not an assignment."""
    return _Reader(data[_SHORT.size :]).partitions() if data else ()


def has_user_data(assignment: bytes) -> bool:
    """Whether an assignor has added data of its own. Raises ValueError like the above."""
    if not assignment:
        return False
    reader = _Reader(assignment[_SHORT.size :])
    reader.partitions()
    return reader.number(_INT) > 0


def _string(text: str) -> bytes:
    data = text.encode()
    return _SHORT.pack(len(data)) + data


def _array(items: list[bytes]) -> bytes:
    return _INT.pack(len(items)) + b"".join(items)


def _partitions(partitions: Iterable[str]) -> bytes:
    by_topic: dict[str, list[bytes]] = {}
    for topic, number in map(split_partition, partitions):
        by_topic.setdefault(topic, []).append(_INT.pack(number))
    return _array([_string(topic) + _array(numbers) for topic, numbers in by_topic.items()])


class _Reader(BytesIO):
    def number(self, kind: struct.Struct) -> int:
        data = self.read(kind.size)
        if len(data) < kind.size:
            raise ValueError("the consumer protocol's data ends too soon")
        return int.from_bytes(data, "big", signed=True)

    def string(self) -> str:
        return self.read(self.number(_SHORT)).decode()

    def partitions(self) -> tuple[str, ...]:
        found: list[str] = []
        for _ in range(self.number(_INT)):
            topic = self.string()
            found += (partition_name(topic, self.number(_INT)) for _ in range(self.number(_INT)))
        return tuple(found)
