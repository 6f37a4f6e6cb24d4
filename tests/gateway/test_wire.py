"""The codec, against kio's own reader and writer."""

import io
from datetime import timedelta

import pytest
from kio.schema.fetch.v12 import request as fetch
from kio.serial import entity_writer

from kafkasim.gateway.wire import (
    MAX_ELEMENTS,
    BadRequest,
    Reader,
    RequestHeader,
    codec_of,
    load_schemas,
)
from tests.gateway.raw import KEYS, frame


def read(data):
    reader = Reader(bytes(data[4:]))
    header = reader.header()
    return header, reader.request(header)


def test_reads_what_kio_writes():
    partition = fetch.FetchPartition(partition=3, fetch_offset=1 << 40, partition_max_bytes=9)
    request = fetch.FetchRequest(
        cluster_id="a tagged field",
        max_wait=timedelta(milliseconds=1234),
        min_bytes=1,
        topics=(fetch.FetchTopic(topic="é" * 100, partitions=(partition,)),),
        forgotten_topics_data=(),
    )
    entity_writer(fetch.FetchRequest)(buffer := io.BytesIO(), request)

    found = codec_of(fetch.FetchRequest).read(Reader(buffer.getvalue()))

    assert found["max_wait"] == 1234
    assert found["topics"][0]["topic"] == "é" * 100
    assert found["topics"][0]["partitions"][0]["fetch_offset"] == 1 << 40


def test_skips_unknown_tagged_fields_and_trailing_bytes():
    data = frame(KEYS["Heartbeat"], 4, {"group_id": "g", "generation_id": 5})
    header, request = read(data[:-1] + b"\x01\x63\x02hi" + b"\0\0\0")
    assert header == RequestHeader(12, 4, 7, "raw")
    assert (request["group_id"], request["generation_id"]) == ("g", 5)


@pytest.mark.parametrize(
    ("api", "version", "body", "why"),
    [
        ("DeleteGroups", 0, (MAX_ELEMENTS + 1).to_bytes(4), "at most 300,000"),
        ("DeleteGroups", 0, b"\xff\xff\xff\xff", "null"),
        ("DeleteGroups", 0, b"\0\0\0\1\0\1\xff", "not UTF-8"),
        ("DeleteGroups", 0, b"\0\0\0\1\0\5ab", "ends in the middle"),
        ("DeleteGroups", 2, b"\xff" * 6, "varint"),
        ("DeleteGroups", 2, b"\2\x81\x80\2" + bytes(32_768), "longer than 32,767"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_says_what_is_wrong_with_a_request(api, version, body, why):
    with pytest.raises(BadRequest, match=why):
        codec_of(load_schemas(KEYS[api], version)[0]).read(Reader(body))
