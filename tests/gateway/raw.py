"""A bare Kafka client, which sends whatever it is told. Batches are made and read by aiokafka."""

import select
import socket
import struct

from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords
from kio.serial import entity_reader

import kafkasim.gateway.apis  # noqa: F401
from kafkasim.gateway.exchange import APIS
from kafkasim.gateway.wire import Reader, codec_of, load_schemas
from tests.serving import PATIENCE

KEYS = {api.name: key for key, api in APIS.items()}
NOW = 1_735_689_600_123
# The last versions that name topics. Any other request is sent in its newest.
USUAL = {"Fetch": 12, "Produce": 12}
REQUIRED = {
    "ApiVersions": {"client_software_name": "raw", "client_software_version": "1"},
    "SyncGroup": {"protocol_type": "consumer", "protocol_name": "range"},
}


def frame(key, version, fields, client_id="raw", correlation=7):
    schema = load_schemas(key, version)[0]
    name = client_id.encode()
    body = bytearray(struct.pack(">hhih", key, version, correlation, len(name)) + name)
    body += b"\0" if schema.__flexible__ else b""
    codec_of(schema).write(body, fields)
    return framed(body)


def framed(body):
    return len(body).to_bytes(4) + body


def batch(*records, codec=0, producer=(-1, -1, -1), timestamp=NOW, transactional=False):
    """Each record is a value, or (key, value), or (key, value, headers)."""
    builder = DefaultRecordBatchBuilder(2, codec, transactional, *producer, 1 << 30)
    for offset, record in enumerate(records):
        key, value, *headers = record if isinstance(record, tuple) else (None, record)
        builder.append(offset, timestamp + offset, key, value, headers[0] if headers else [])
    return bytes(builder.build())


def read_batches(data):
    records, found = MemoryRecords(data), []
    while records.has_next():
        stored = records.next_batch()
        assert stored.validate_crc()
        found += stored
    return found


def produce_request(data, topic="orders", acks=-1, topic_id=None):
    partitions = [{"index": 0, "records": data}]
    topics = [{"name": topic, "topic_id": topic_id, "partition_data": partitions}]
    return {"acks": acks, "timeout": 30_000, "topic_data": topics}


def fetch_request(offset=0, topic="orders", topic_id=None):
    wanted = {"partition": 0, "fetch_offset": offset, "partition_max_bytes": 1 << 20}
    return {"topics": [{"topic": topic, "topic_id": topic_id, "partitions": [wanted]}]}


class Raw:
    def __init__(self, address, client_id="raw"):
        host, _, port = address.rpartition(":")
        self.socket = socket.create_connection((host, int(port)), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client_id = client_id

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.socket.close()

    def send(self, api, version=None, **fields):
        key = KEYS[api]
        self._last = (key, USUAL.get(api, APIS[key].versions[-1]) if version is None else version)
        self.socket.sendall(frame(*self._last, REQUIRED.get(api, {}) | fields, self.client_id))

    def next_frame(self):
        """None if the connection has been closed."""
        try:
            prefix = self._read(4)
            return self._read(int.from_bytes(prefix)) if prefix else None
        except ConnectionResetError:
            return None

    def receive(self):
        """The answer to a request like the last, which kio's own reader must accept whole."""
        data, schema = self.next_frame(), load_schemas(*self._last)[1]
        assert data is not None, "the connection was closed"
        body = data[5 if schema.__header_schema__.__flexible__ else 4 :]
        assert entity_reader(schema)(body, 0)[1] == len(body)
        return codec_of(schema).read(Reader(body))

    def receive_tagged(self):
        """As kio reads it, which is with its tagged fields."""
        data, schema = self.next_frame(), load_schemas(*self._last)[1]
        return entity_reader(schema)(data, 5 if schema.__header_schema__.__flexible__ else 4)[0]

    def call(self, api, version=None, **fields):
        self.send(api, version, **fields)
        return self.receive()

    def has_answer(self):
        return bool(select.select([self.socket], [], [], 0)[0])

    def produce(self, data, version=None, **options):
        if version and version > USUAL["Produce"]:
            options["topic_id"] = self.topic_id(options.get("topic", "orders"))
        answer = self.call("Produce", version, **produce_request(data, **options))
        return answer["responses"][0]["partition_responses"][0]

    def topic_id(self, topic="orders"):
        return self.call("Metadata", topics=[{"name": topic}])["topics"][0]["topic_id"]

    def fetch(self, offset=0, version=None, topic="orders"):
        topic_id = self.topic_id(topic) if version and version > USUAL["Fetch"] else None
        answer = self.call("Fetch", version, **fetch_request(offset, topic, topic_id))
        return answer["responses"][0]["partitions"][0]

    def records(self, offset=0, **options):
        return read_batches(self.fetch(offset, **options)["records"])

    def join(self, group, metadata=b"", version=None, **fields):
        fields = {
            "group_id": group,
            "session_timeout": 30_000,
            "rebalance_timeout": 30_000,
            "protocol_type": "consumer",
            "protocols": [{"name": "range", "metadata": metadata}],
        } | fields
        joined = self.call("JoinGroup", version, **fields)
        if joined["error_code"] == 79:
            joined = self.call("JoinGroup", version, **fields | {"member_id": joined["member_id"]})
        return joined

    def _read(self, size):
        data = bytearray()
        while len(data) < size and (more := self.socket.recv(size - len(data))):
            data += more
        return bytes(data)
