"""Kafka's UUIDs. They follow from when a run began, so a client can tell one run from the next."""

from base64 import urlsafe_b64encode


def topic_uuid(epoch_ms: int, topic_id: int) -> bytes:
    return epoch_ms.to_bytes(8) + topic_id.to_bytes(8, signed=True)


def cluster_id(epoch_ms: int) -> str:
    return as_text(topic_uuid(epoch_ms, -1))


def as_text(uuid: bytes) -> str:
    return urlsafe_b64encode(uuid).decode().rstrip("=")
