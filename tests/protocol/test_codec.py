import types
from inspect import signature
from typing import Any, get_args, get_origin, get_type_hints

import msgpack
import pytest

from kafkasim_protocol import consumer_protocol
from kafkasim_protocol.codec import Packed, decode, encode
from kafkasim_protocol.consumer_protocol import Subscription
from kafkasim_protocol.messages import heartbeat, produce
from kafkasim_protocol.messages.apis import REQUESTS
from kafkasim_protocol.messages.metadata import MetadataResponse, PartitionMetadata, TopicMetadata
from kafkasim_protocol.metadata import records
from kafkasim_protocol.native import Native, field_names

SAMPLES = {int: -(2**40), str: "é/0", bytes: b"\xff\0", bool: True, float: 0.5, Any: 0}


def sample(hint):
    """A value with every field, and every field's fields, filled in."""
    if hasattr(hint, "_fields"):
        return hint(*map(sample, get_type_hints(hint).values()))
    if isinstance(hint, type) and issubclass(hint, Native):
        hints = get_type_hints(hint.__init__)
        return hint(*(sample(hints[name]) for name in field_names(hint)))
    arguments = get_args(hint)
    if get_origin(hint) is tuple:
        return (sample(arguments[0]),) * 2 if ... in arguments else tuple(map(sample, arguments))
    if get_origin(hint) is dict:
        return {sample(arguments[0]): sample(arguments[1])}
    if isinstance(hint, types.UnionType):
        return sample(arguments[0])
    return SAMPLES[hint]


def test_every_request_response_and_record_comes_back_with_its_types():
    responses = [get_type_hints(request.refuse)["return"] for request in REQUESTS]
    assert produce.ProduceRequest in REQUESTS
    for kind in (*REQUESTS, *responses, *get_args(records.LogRecord)):
        body = sample(kind)
        # A plain tuple equals a named one, so compare how they print.
        assert repr(decode(encode(body, 7))) == repr((body, 7))


def test_a_frame_is_plain_msgpack():
    frame = encode(heartbeat.HeartbeatRequest("g", "m", None, 3), 9)
    assert msgpack.unpackb(frame) == ["HeartbeatRequest", 9, ["g", "m", None, 3]]


def test_tagged_fields_are_in_a_frame_only_when_one_is_set():
    plain = produce.ProduceRequest(1, 5, ())
    assert msgpack.unpackb(encode(plain)) == ["ProduceRequest", 0, [1, 5, []]]
    for request in (plain, plain._replace(transactional_id="t")):
        assert repr(decode(encode(request))[0]) == repr(request)


NATIVE = Native.__subclasses__()


@pytest.mark.parametrize("kind", NATIVE)
def test_a_native_value_packs_and_reads_its_fields_in_their_order(kind):
    value = sample(kind)
    numbers = {
        name: position
        for position, name in enumerate(field_names(kind))
        if type(getattr(value, name)) is int
    }
    value = value._replace(**numbers)
    raw = msgpack.unpackb(msgpack.packb(value.fields()), use_list=False)
    assert [raw[position] for position in numbers.values()] == list(numbers.values())
    assert repr(kind.read(raw)) == repr(value)
    assert kind.read(raw) == value != sample(kind) or not numbers


@pytest.mark.parametrize("kind", NATIVE)
def test_any_one_field_of_a_native_value_is_enough_to_be_sent(kind):
    full, fields = sample(kind), signature(kind).parameters.values()
    defaults = {field.name: field.default for field in fields if field.default is not field.empty}
    for name in defaults:
        value = full._replace(**(defaults | {name: getattr(full, name)}))
        raw = msgpack.unpackb(msgpack.packb(value.fields()), use_list=False)
        assert repr(kind.read(raw)) == repr(value)


def test_a_subscription_is_kafkas_own_bytes():
    subscription = Subscription(("a",), ("a/1", "a/2"), 5)
    data = bytes.fromhex(
        "0002 00000001 000161 ffffffff 00000001 000161 00000002 00000001 00000002 00000005"
    )
    assert consumer_protocol.encode_subscription(subscription) == data
    assert consumer_protocol.decode_subscription(data) == subscription


def test_an_old_subscription_has_no_owned_partitions_and_its_user_data_is_skipped():
    data = bytes.fromhex("0000 00000001 000161 00000002 beef")
    assert consumer_protocol.decode_subscription(data) == Subscription(("a",), (), -1)


def test_an_assignment_is_kafkas_own_bytes():
    data = bytes.fromhex("0002 00000001 000161 00000001 00000003 ffffffff")
    assert consumer_protocol.encode_assignment(["a/3"]) == data
    assert consumer_protocol.decode_assignment(data) == ("a/3",)
    assert consumer_protocol.decode_assignment(b"") == ()
    with pytest.raises(ValueError, match="ends too soon"):
        consumer_protocol.decode_assignment(data[:12])


@pytest.mark.parametrize("partitions", [1, 200])
@pytest.mark.parametrize("correlation", [0, 200, 2**40])
def test_a_message_packed_once_makes_the_same_frames(partitions, correlation):
    states = (PartitionMetadata(1, 0, (1, 2), (1,)),) * partitions
    body = MetadataResponse(0, (1, 2), (TopicMetadata("t", 0, 5, states),))
    frame = encode(Packed(body), correlation)
    assert frame == encode(body, correlation)
    assert repr(decode(frame)) == repr((body, correlation))
