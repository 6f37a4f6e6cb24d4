"""Messages as msgpack frames: `[type name, correlation id, fields]`."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, Final, TypeVar, get_args, get_origin, get_type_hints

import msgpack

from kafkasim_protocol.native import Message, Native

Decoder = Callable[[Any], Any]
T = TypeVar("T", bound=type)

_decoders: Final[dict[str, Decoder]] = {}
# How many fields, and the defaults of the rest.
_untagged: Final[dict[type, tuple[int, Message]]] = {}
_pack: Final = msgpack.Packer().pack
_unpack: Final = msgpack.unpackb
_new: Final = tuple.__new__  # Makes a NamedTuple from all its fields, without a Python call.
# Two kinds of frame come again and again, and are decoded once. The smallest are empty polls and
# their answers, which are alike on many connections. The largest are those `sent_to_many`.
_SMALL: Final = 36
_LARGE: Final = 512
_alike: tuple[bytes, ...] = ()


class Packed:
    """A message that is packed once, and sent many times: the bytes around its correlation id."""

    __slots__ = ("body", "fields", "head")

    def __init__(self, body: Any) -> None:
        kind: type = type(body)
        self.body = body
        self.head = _head(kind)
        self.fields = encode(body, 0)[len(self.head) + 1 :]

    def refuse(self, error: int) -> Any:
        return self.body.refuse(error)


def message(cls: T) -> T:
    """Let a NamedTuple be the body of a frame."""
    _decoders[cls.__name__] = decoder(cls)
    return cls


def native_message(cls: Any) -> None:
    """Likewise for a `Native`, which sees to its own tagged fields. A decorator would undo it."""
    _decoders[cls.__name__] = cls.read


def tagged_from(first: str) -> Callable[[T], T]:
    """A message whose last fields stay out of the frame while all of them have their defaults.

    As with Kafka's tagged fields (KIP-482), a feature adds no bytes to a run that does not use it.
    """

    def register(cls: Any) -> Any:
        count = cls._fields.index(first)
        defaults = tuple(cls._field_defaults[name] for name in cls._fields[count:])
        _untagged[cls] = count, defaults
        _decoders[cls.__name__] = decoder(cls)
        return cls

    return register


def sent_to_many(cls: T) -> T:
    """A large message, with nothing in it that can change. Its receivers share one copy."""
    global _alike
    _alike += (_head(cls),)
    return cls


def encode(body: Any, correlation: int = 0) -> bytes:
    if type(body) is Packed:
        return body.head + _pack(correlation) + body.fields
    kind = type(body)
    if isinstance(body, Native):
        return _pack((kind.__name__, correlation, body.fields()))
    fields: Message = body
    if kind in _untagged:
        count, defaults = _untagged[kind]
        if fields[count:] == defaults:
            fields = fields[:count]
    return _pack((kind.__name__, correlation, fields))


def decode(frame: bytes) -> tuple[Any, int]:
    """The message and its correlation id."""
    size = len(frame)
    if size < _SMALL:
        return _decode_small(frame)
    if size > _LARGE and frame.startswith(_alike):
        reader = msgpack.Unpacker()
        reader.feed(frame[:_LARGE])
        reader.read_array_header()
        name, correlation = reader.unpack(), reader.unpack()
        return _decode_large(name, frame[reader.tell() :]), correlation
    parts: Message = _unpack(frame, use_list=False)
    return _decoders[parts[0]](parts[2]), parts[1]


def decode_body(frame: bytes) -> Any:
    body, _ = decode(frame)
    return body


@lru_cache(maxsize=1024)
def _decode_small(frame: bytes) -> tuple[Any, int]:
    name, correlation, fields = _unpack(frame, use_list=False)
    return _decoders[name](fields), correlation


@lru_cache(maxsize=4)
def _decode_large(name: str, fields: bytes) -> Any:
    return _decoders[name](_unpack(fields, use_list=False))


@cache
def _head(cls: type) -> bytes:
    return _pack((cls.__name__, 0, 0))[:-2]


@cache
def decoder(cls: Any) -> Decoder:
    """What makes a NamedTuple from the fields that msgpack gives back."""
    nested = [
        (position, *nesting)
        for position, hint in enumerate(get_type_hints(cls).values())
        if (nesting := _nesting(hint))
    ]
    count, defaults = _untagged.get(cls, (len(cls._fields), ()))
    if not nested and not defaults:
        return partial(_new, cls)

    def decode_nested(raw: Message) -> Any:
        # A frame has all of its tagged fields or none.
        fields = [*raw, *defaults] if len(raw) == count else [*raw]
        for position, inner, several in nested:
            if field := fields[position]:
                fields[position] = tuple(map(inner, field)) if several else inner(field)
        return _new(cls, fields)

    return decode_nested


def _nesting(hint: Any) -> tuple[Decoder, bool] | None:
    """A NamedTuple's decoder, and whether the field holds several. msgpack gets the rest right."""
    if hasattr(hint, "_fields"):
        return decoder(hint), False
    if get_origin(hint) is tuple and hasattr(get_args(hint)[0], "_fields"):
        return decoder(get_args(hint)[0]), True
    return None
