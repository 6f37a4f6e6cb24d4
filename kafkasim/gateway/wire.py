"""Kafka's requests and responses as dictionaries, by the schemas of the `kio` library.

kio's own reader refuses unknown tagged fields, which a broker must skip, and has no limit on
what one request may unpack into. Fields have kio's names; durations are milliseconds.
"""

import dataclasses
import struct
from collections.abc import Callable
from datetime import timedelta
from enum import Enum
from functools import cache
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin

from kafkasim.imports import without

with without("hypothesis"):
    import kio.static.primitive  # noqa: F401
    from kio.index import load_request_schema, load_response_schema

MAX_ELEMENTS = 300_000  # In all the arrays of one request.
LIGHT_ELEMENTS = 2000  # With more, a request is read or a response is written in a thread.
MAX_STRING_BYTES = 32_767

Struct = dict[str, Any]

_INT16, _INT32, _INT64 = struct.Struct(">h"), struct.Struct(">i"), struct.Struct(">q")
_HEADER = struct.Struct(">hhi")
_FIXED = {
    "bool": struct.Struct(">?"),
    "int8": struct.Struct(">b"),
    "int16": _INT16,
    "error_code": _INT16,
    "int32": _INT32,
    "timedelta_i32": _INT32,
    "int64": _INT64,
    "timedelta_i64": _INT64,
    "datetime_i64": _INT64,
    "float64": struct.Struct(">d"),
    "uuid": struct.Struct("16s"),
}
_EMPTY = {"": {}, "string": "", "bytes": b"", "records": b"", "uuid": bytes(16), "datetime_i64": -1}


class BadRequest(Exception):
    """Kafka closes the connection that this came on. The message says why."""


class _NotLight(Exception):
    pass


class RequestHeader(NamedTuple):
    key: int
    version: int
    correlation: int
    client_id: str


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0
        self._most = MAX_ELEMENTS
        self.elements = 0

    def header(self) -> RequestHeader:
        key, version, correlation = _HEADER.unpack(self.take(_HEADER.size))
        client_id = self.take(max(self.fixed(_INT16), 0)).decode(errors="replace")
        return RequestHeader(key, version, correlation, client_id)

    def request(self, header: RequestHeader) -> Struct:
        """What follows the header. Trailing bytes are ignored: librdkafka sends some."""
        schema = load_schemas(header.key, header.version).request
        if schema.__flexible__:
            self.tagged_fields()
        request: Struct = codec_of(schema).read(self)
        return request

    def light_request(self, header: RequestHeader) -> Struct | None:
        """None, having read nothing, if it turns out to have many elements."""
        start, self._most = self._at, LIGHT_ELEMENTS
        try:
            return self.request(header)
        except _NotLight:
            self._at, self._most, self.elements = start, MAX_ELEMENTS, 0
            return None

    def take(self, size: int) -> bytes:
        start, self._at = self._at, self._at + size
        if self._at > len(self._data):
            raise BadRequest("the request ends in the middle of a field")
        return self._data[start : self._at]

    def fixed(self, layout: struct.Struct) -> Any:
        return layout.unpack(self.take(layout.size))[0]

    def varint(self) -> int:
        number = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            number |= (byte & 127) << shift
            if byte < 128:
                return number
        raise BadRequest("a varint is longer than 5 bytes")

    def count(self, elements: int) -> range:
        self.elements += elements
        if self.elements > MAX_ELEMENTS:
            raise BadRequest(f"a request may hold at most {MAX_ELEMENTS:,} array elements")
        if self.elements > self._most:
            raise _NotLight
        return range(elements)

    def tagged_fields(self) -> dict[int, bytes]:
        return {self.varint(): self.take(self.varint()) for _ in self.count(self.varint())}


def count_elements(value: object, enough: int = MAX_ELEMENTS) -> int:
    """Of all the arrays in a struct. The count stops soon after it has passed `enough`."""
    count = 0
    for field in value.values() if isinstance(value, dict) else ():
        if isinstance(field, list):
            count += len(field)
            for element in field if field and isinstance(field[0], dict) else ():
                if count > enough:
                    return count
                count += count_elements(element, enough - count)
    return count


def write_response(header: RequestHeader, response: Struct) -> bytearray:
    """A whole frame. Fields that this version lacks are left out, and absent ones default."""
    schema = load_schemas(header.key, header.version).response
    frame = bytearray(4) + _INT32.pack(header.correlation)
    if schema.__header_schema__.__flexible__:
        frame.append(0)
    codec_of(schema).write(frame, response)
    _INT32.pack_into(frame, 0, len(frame) - 4)
    return frame


class Schemas(NamedTuple):
    """kio generates a class for each version, and gives them no type in common."""

    request: Any
    response: Any


@cache
def load_schemas(key: int, version: int) -> Schemas:
    return Schemas(load_request_schema(key, version), load_response_schema(key, version))


class Codec(NamedTuple):
    read: Callable[[Reader], Any]
    write: Callable[[bytearray, Any], None]


@cache
def codec_of(schema: Any) -> Codec:
    flexible = schema.__flexible__
    plain: list[tuple[str, Codec, object]] = []
    tagged: list[tuple[int, str, Codec]] = []
    for field in dataclasses.fields(schema):
        codec = _field_codec(field.type, field.metadata.get("kafka_type", ""), flexible)
        if "tag" in field.metadata:
            tagged.append((field.metadata["tag"], field.name, codec))
        else:
            plain.append((field.name, codec, _default(field)))
    tagged.sort()

    def read(reader: Reader) -> Struct:
        values = {name: codec.read(reader) for name, codec, _ in plain}
        if flexible:
            reader.tagged_fields()  # None that a client may send changes an answer.
        return values

    def write(out: bytearray, values: Struct) -> None:
        for name, codec, default in plain:
            codec.write(out, values.get(name, default))
        if flexible:
            present = [(tag, name, codec) for tag, name, codec in tagged if values.get(name)]
            out += _varint(len(present))
            for tag, name, codec in present:
                codec.write(content := bytearray(), values[name])
                out += _varint(tag) + _varint(len(content)) + content

    return Codec(read, write)


def _field_codec(hint: Any, kind: str, flexible: bool) -> Codec:
    nullable = NoneType in get_args(hint)
    if nullable:
        hint = get_args(hint)[0]
    if get_origin(hint) is tuple:
        return _array(_field_codec(get_args(hint)[0], kind, flexible), flexible, nullable)
    if not kind:
        return _nullable(codec_of(hint)) if nullable else codec_of(hint)
    if layout := _FIXED.get(kind):
        return Codec(lambda reader: reader.fixed(layout), lambda out, n: out.extend(layout.pack(n)))
    return _string(flexible, nullable) if kind == "string" else _bytes(flexible, nullable, _INT32)


def _default(field: "dataclasses.Field[Any]") -> object:
    kind, default = field.metadata.get("kafka_type", ""), field.default
    if isinstance(default, timedelta):
        return default // timedelta(milliseconds=1)
    if default is not dataclasses.MISSING and default is not None:
        return default.value if isinstance(default, Enum) else default
    if get_origin(field.type) is tuple:
        return ()
    if kind in _FIXED:
        return _EMPTY.get(kind, 0)
    return None if NoneType in get_args(field.type) else _EMPTY[kind]


def _length(flexible: bool, nullable: bool, layout: struct.Struct) -> Codec:
    """The length of a string, an array or bytes. -1 stands for null."""

    def read(reader: Reader) -> int:
        length: int = reader.varint() - 1 if flexible else reader.fixed(layout)
        if length < 0 and not nullable:
            raise BadRequest("a field is null that must not be")
        return length

    def write(out: bytearray, length: int) -> None:
        out += _varint(length + 1) if flexible else layout.pack(length)

    return Codec(read, write)


def _bytes(flexible: bool, nullable: bool, layout: struct.Struct) -> Codec:
    length = _length(flexible, nullable, layout)

    def read(reader: Reader) -> bytes | None:
        size = length.read(reader)
        return None if size < 0 else reader.take(size)

    def write(out: bytearray, data: bytes | None) -> None:
        length.write(out, -1 if data is None else len(data))
        out += data or b""

    return Codec(read, write)


def _string(flexible: bool, nullable: bool) -> Codec:
    raw = _bytes(flexible, nullable, _INT16)

    def checked(data: bytes) -> bytes:
        if len(data) > MAX_STRING_BYTES:
            raise BadRequest(f"a string is longer than {MAX_STRING_BYTES:,} bytes")
        return data

    def read(reader: Reader) -> str | None:
        data = raw.read(reader)
        try:
            return None if data is None else checked(data).decode()
        except UnicodeDecodeError:
            raise BadRequest("a string is not UTF-8") from None

    def write(out: bytearray, text: str | None) -> None:
        raw.write(out, None if text is None else checked(text.encode()))

    return Codec(read, write)


def _nullable(codec: Codec) -> Codec:
    """A struct that may be null comes after a byte that says if it is."""

    def read(reader: Reader) -> Any:
        return codec.read(reader) if reader.fixed(_FIXED["int8"]) >= 0 else None

    def write(out: bytearray, values: Struct | None) -> None:
        out.append(255 if values is None else 1)
        if values is not None:
            codec.write(out, values)

    return Codec(read, write)


def _array(element: Codec, flexible: bool, nullable: bool) -> Codec:
    length = _length(flexible, nullable, _INT32)

    def read(reader: Reader) -> list[Any] | None:
        count = length.read(reader)
        return None if count < 0 else [element.read(reader) for _ in reader.count(count)]

    def write(out: bytearray, items: list[Any] | None) -> None:
        length.write(out, -1 if items is None else len(items))
        for item in items or ():
            element.write(out, item)

    return Codec(read, write)


def _varint(number: int) -> bytes:
    if number < 128:
        return bytes((number,))
    return bytes((number & 127 | 128,)) + _varint(number >> 7)
