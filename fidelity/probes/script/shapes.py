"""Pieces of requests that several parts of the script use."""

import struct
from collections.abc import Mapping

from crc32c import crc32c

from fidelity.wire import Struct
from kafkasim_protocol.records.record_format import write_record

TIMEOUT = 60_000
WRITTEN_AT = 1_735_689_600_000


def topic(
    name: str, *replicas: list[int], configs: Mapping[str, str | None] = {}, **fields: object
) -> Struct:
    """For CreateTopics, with the replicas of each partition if any are given."""
    return {
        "name": name,
        "num_partitions": -1,
        "replication_factor": -1,
        "assignments": [{"partition_index": n, "broker_ids": r} for n, r in enumerate(replicas)],
        "configs": [{"name": key, "value": value} for key, value in configs.items()],
    } | fields


def partition(name: str, number: int = 0, **fields: object) -> Struct:
    """A topic with one partition, under the field names of any API."""
    entry = {"partition_index": number, "partition": number, "index": number} | fields
    return {"name": name, "topic": name, "partitions": [entry], "partition_data": [entry]}


def numbers(name: str, *partitions: int) -> Struct:
    """A topic with its partitions' numbers, under the field names of any API."""
    return {"name": name, "topic": name, "partitions": partitions, "partition_indexes": partitions}


def batch(
    records: int = 1,
    *,
    key: bytes | None = b"key",
    value: bytes = b"value",
    timestamp: int = WRITTEN_AT,
    producer: tuple[int, int, int] = (-1, -1, -1),  # Its id, epoch and sequence number.
    base_offset: int = 0,
    magic: int = 2,
    attributes: int = 0,
    span: int | None = None,
    body: bytes | None = None,
) -> bytes:
    """A record batch with a right checksum, whatever else the arguments make wrong."""
    if body is None:
        body = b"".join(write_record(offset, 0, key, value) for offset in range(records))
    last = (records if span is None else span) - 1
    checked = struct.pack(">hiqqqhii", attributes, last, timestamp, timestamp, *producer, records)
    checked += body
    return (
        struct.pack(">qiibI", base_offset, len(checked) + 9, -1, magic, crc32c(checked)) + checked
    )
