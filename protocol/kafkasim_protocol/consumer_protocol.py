"""Kafka's ConsumerProtocol: the subscription and assignment that members pass each other.

These are the real bytes, so that any Kafka client can share a group with a simulated one.
"""

from collections.abc import Iterable
from typing import NamedTuple

from kafkasim_protocol.fields import Reader, array, int16, int32, string
from kafkasim_protocol.names import partition_name, split_partition

PROTOCOL_TYPE = "consumer"
_VERSION = int16(2)
_NO_USER_DATA = int32(-1)


class Subscription(NamedTuple):
    topics: tuple[str, ...]
    owned: tuple[str, ...] = ()
    generation: int = -1


def encode_subscription(subscription: Subscription) -> bytes:
    topics = array([string(topic) for topic in subscription.topics])
    owned = _partitions(subscription.owned)
    return _VERSION + topics + _NO_USER_DATA + owned + int32(subscription.generation)


def decode_subscription(data: bytes) -> Subscription:
    """Raises ValueError if the bytes are not a subscription."""
    reader = Reader(data)
    version = reader.int16()
    topics = tuple(_read_topic(reader) for _ in range(reader.int32()))
    reader.read(max(reader.int32(), 0))  # The assignor's own data.
    owned = _read_partitions(reader) if version >= 1 else ()
    return Subscription(topics, owned, reader.int32() if version >= 2 else -1)


def encode_assignment(partitions: Iterable[str]) -> bytes:
    return _VERSION + _partitions(partitions) + _NO_USER_DATA


def decode_assignment(data: bytes) -> tuple[str, ...]:
    """Raises ValueError if the bytes are not an assignment."""
    return _read_partitions(Reader(data[len(_VERSION) :])) if data else ()


def has_user_data(assignment: bytes) -> bool:
    """Whether an assignor has added data of its own. Raises ValueError like the above."""
    if not assignment:
        return False
    reader = Reader(assignment[len(_VERSION) :])
    _read_partitions(reader)
    return reader.int32() > 0


def _partitions(partitions: Iterable[str]) -> bytes:
    by_topic: dict[str, list[bytes]] = {}
    for topic, number in map(split_partition, partitions):
        by_topic.setdefault(topic, []).append(int32(number))
    return array([string(topic) + array(numbers) for topic, numbers in by_topic.items()])


def _read_topic(reader: Reader) -> str:
    if (topic := reader.nullable_string()) is None:
        raise ValueError("a topic's name is null")
    return topic


def _read_partitions(reader: Reader) -> tuple[str, ...]:
    found: list[str] = []
    for _ in range(reader.int32()):
        topic = _read_topic(reader)
        found += (partition_name(topic, reader.int32()) for _ in range(reader.int32()))
    return tuple(found)
