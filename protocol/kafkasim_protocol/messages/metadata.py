"""Metadata: how a client finds the brokers, and the leader of each partition."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class PartitionMetadata(NamedTuple):
    leader: int
    leader_epoch: int
    replicas: tuple[int, ...]
    isr: tuple[int, ...]
    reassigning: bool = False  # Kafka tells this by ListPartitionReassignments.


class TopicMetadata(NamedTuple):
    name: str
    error: int
    topic_id: int = -1
    partitions: tuple[PartitionMetadata, ...] = ()


@message
class MetadataResponse(NamedTuple):
    error: int
    brokers: tuple[int, ...] = ()
    topics: tuple[TopicMetadata, ...] = ()


@message
class MetadataRequest(NamedTuple):
    topics: tuple[str, ...] | None  # None asks for all.
    allow_auto_topic_creation: bool

    def refuse(self, error: int) -> MetadataResponse:
        return MetadataResponse(error)
