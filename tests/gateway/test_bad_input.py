"""Whatever one client sends, the service and the other clients go on."""

import dataclasses
import socket
import ssl
from contextlib import suppress
from random import Random
from types import NoneType
from typing import get_args, get_origin

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kafkasim.gateway.exchange import APIS
from kafkasim.gateway.wire import load_schemas
from kafkasim.testing import Cluster
from kafkasim_protocol.errors import Error
from tests.gateway.raw import KEYS, Raw, batch, fetch_request, frame, framed, produce_request
from tests.serving import wait_until

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
SOUND = [
    frame(KEYS["Produce"], 9, produce_request(batch(b"value"))),
    frame(KEYS["Fetch"], 11, fetch_request()),
    frame(KEYS["Metadata"], 12, {"topics": [{"name": "orders"}]}),
    frame(KEYS["JoinGroup"], 5, {"group_id": "g", "protocols": [{"name": "range"}]}),
]
WORDS = [
    "",
    "orders",
    "orders",
    "orders",
    "g",
    "a/0",
    "1",
    "range",
    "consumer",
    "retention.ms",
    "\0é",
]
BITS = {"int8": 8, "int16": 16, "int64": 64, "timedelta_i64": 64}


@st.composite
def damaged_frames(draw):
    body = bytes(draw(st.sampled_from(SOUND))[4:])
    at = draw(st.integers(0, len(body)))
    damaged = body[:at] + draw(st.binary(max_size=6)) + body[at + draw(st.integers(0, 99)) :]
    return draw(st.sampled_from([framed(damaged), framed(body)[:at], damaged]))


def test_garbage_ends_only_its_own_connection(cluster):
    address, bystander = cluster.address(1), cluster.connect(1, "bystander")

    @settings(seeded, max_examples=150)
    @given(damaged_frames() | st.binary(max_size=40).map(framed))
    def send(data):
        with Raw(address) as raw, suppress(ConnectionError):
            raw.socket.sendall(data)
            assert bystander.produce(batch(b"v"))["error_code"] == 0

    send()


def arbitrary(random, hint, kind="", name=""):
    """A value that fits a schema, chosen to get past the first checks and reach the rules."""
    if NoneType in get_args(hint):
        if random.random() < (0.9 if name == "transactional_id" else 0.2) and kind != "uuid":
            return None
        hint = get_args(hint)[0]
    if get_origin(hint) is tuple:
        count = random.choice([0, 1, 1, 1, 2])
        return [arbitrary(random, get_args(hint)[0], kind) for _ in range(count)]
    if not kind:
        return {
            field.name: arbitrary(random, field.type, field.metadata.get("kafka_type"), field.name)
            for field in dataclasses.fields(hint)
        }
    if kind == "records":
        producer = random.choice([(-1, -1, -1), (9000, random.randrange(2), random.randrange(3))])
        return batch((b"k", b"v"), producer=producer, timestamp=random.choice([0, 2**40, 2**62]))
    if name in ("timeout", "max_wait", "rebalance_timeout"):
        return random.choice([-(2**31), 0, 5])  # A long wait would be correct, and only slow.
    top = 1 << BITS.get(kind, 32) - 1
    choices = {
        "string": WORDS,
        "bytes": [b"", b"\0\0\0\0\0\0\xff\xff\xff\xff", b"junk"],
        "uuid": [bytes(16), b"?" * 16],
        "bool": [False, True],
    }
    return random.choice(choices.get(kind, [0, 0, 0, 1, 1, 2, 4, -1, -1, 100, top - 1, -top]))


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))])
def test_well_formed_nonsense_gets_an_answer_or_a_closed_connection(cluster, seed):
    clients = {"topics": ["orders"]}
    cluster.start(producers={"app": clients | {"rate": 20}}, consumers={"g": clients})
    cluster.http("PATCH", "/api/clock", {"speed": 10})
    random, address, answered = Random(seed), cluster.address(1), set()
    keys = [key for key in sorted(APIS) for _ in range(20)]
    random.shuffle(keys)
    try:
        for key in sorted(keys, key=lambda key: key == KEYS["DeleteTopics"]):
            version = random.choice(APIS[key].versions)
            request = arbitrary(random, load_schemas(key, version)[0])
            with Raw(address) as raw:
                raw.socket.sendall(frame(key, version, request) + frame(18, 0, {}))
                if raw.next_frame():
                    answered.add(key)
    finally:
        cluster.http("PATCH", "/api/clock", {"speed": 1})
    assert answered == APIS.keys()
    assert cluster.report()["records"]["pending"] >= 0


def test_an_oversized_frame_is_refused_before_it_is_read(cluster):
    raw = cluster.connect()
    raw.socket.sendall(((100 << 20) + 1).to_bytes(4))
    assert raw.next_frame() is None


def test_large_and_damaged_batches_get_kafkas_errors(cluster):
    raw, data = cluster.connect(), batch(b"value")
    assert raw.produce(batch(bytes(5 << 20)))["error_code"] == Error.MESSAGE_TOO_LARGE
    refusal = raw.produce(data[:-2] + b"X\0")
    assert (refusal["error_code"], refusal["error_message"]) == (2, "the batch fails its CRC check")
    assert raw.produce(data)["base_offset"] == 0


def test_a_client_that_never_reads_is_given_no_more(cluster):
    greedy, other = cluster.connect(1, "greedy"), cluster.connect()
    other.produce(batch(bytes(1_000_000)))
    greedy.socket.sendall(frame(KEYS["Fetch"], 11, fetch_request(), "greedy") * 500)

    wait_until(greedy.has_answer)
    cluster.http("POST", "/api/clock/advance", {"by": "500ms"})
    # No more than the two sockets' buffers hold. Half a second has room for 55.
    assert 0 < cluster.report()["consumers"]["greedy"]["processed"] < 20
    assert other.produce(batch(b"v"))["error_code"] == 0


def test_a_client_that_writes_into_a_dead_link_is_pushed_back(cluster):
    raw = cluster.connect()
    raw.call("ApiVersions")
    cluster.apply("isolate", "raw")
    raw.socket.settimeout(0.3)
    with pytest.raises(socket.timeout):
        for _ in range(1000):
            raw.send("Produce", **produce_request(batch(bytes(100_000)), acks=0))
    assert cluster.report()["records"]["sent"] <= 33


def test_tls_is_refused_at_once():
    # The shared cluster may have used up its warnings for this minute.
    with Cluster() as cluster, Raw(cluster.bootstrap_servers.split(",")[0]) as raw:
        with pytest.raises(ssl.SSLError, match=r"(?i)handshake.failure"):
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(
                raw.socket, server_hostname="localhost"
            )
        wait_until(lambda: "use security.protocol=PLAINTEXT" in cluster.log())
