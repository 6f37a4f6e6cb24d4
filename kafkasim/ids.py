"""Kafka's UUIDs. They follow from when a run began, so a client can tell one run from the next."""

from base64 import urlsafe_b64encode

from kafkasim_protocol.names import topic_uuid


def cluster_id(epoch_ms: int) -> str:
    return as_text(topic_uuid(epoch_ms, -1))


def as_text(uuid: bytes) -> str:
    return urlsafe_b64encode(uuid).decode().rstrip("=")
