"""The field types of Kafka's schemas, as bytes. The compact ones belong to flexible versions."""

import struct
from io import BytesIO

NO_TAGS = b"\0"  # Ends each struct of a flexible version.
MAX_STRING_BYTES = 32_767

int8 = struct.Struct(">b").pack
int16 = struct.Struct(">h").pack
int32 = struct.Struct(">i").pack
int64 = struct.Struct(">q").pack


def unsigned_varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def string(text: str | None) -> bytes:
    """Raises ValueError if it is too long."""
    if text is None:
        return int16(-1)
    data = text.encode()
    if len(data) > MAX_STRING_BYTES:
        raise ValueError(f"a string cannot have more than {MAX_STRING_BYTES} bytes")
    return int16(len(data)) + data


def compact_string(text: str | None) -> bytes:
    if text is None:
        return unsigned_varint(0)
    data = text.encode()
    return unsigned_varint(len(data) + 1) + data


def array(items: list[bytes]) -> bytes:
    return int32(len(items)) + b"".join(items)


def compact_array(items: list[bytes]) -> bytes:
    return unsigned_varint(len(items) + 1) + b"".join(items)


def compact_bytes(data: bytes) -> bytes:
    return unsigned_varint(len(data) + 1) + data


def first_tag(data: bytes) -> bytes:
    """In place of NO_TAGS, for a struct whose tagged field 0 is present."""
    return b"\1\0" + unsigned_varint(len(data)) + data


class Reader(BytesIO):
    """Raises ValueError if the bytes end too soon."""

    def take(self, size: int) -> bytes:
        data = self.read(size)
        if len(data) < size:
            raise ValueError("the data ends too soon")
        return data

    def int8(self) -> int:
        return int.from_bytes(self.take(1), signed=True)

    def int16(self) -> int:
        return int.from_bytes(self.take(2), signed=True)

    def int32(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def int64(self) -> int:
        return int.from_bytes(self.take(8), signed=True)

    def unsigned_varint(self) -> int:
        number = shift = 0
        while (byte := self.take(1)[0]) > 127:
            number |= (byte & 127) << shift
            shift += 7
        return number | byte << shift

    def nullable_string(self) -> str | None:
        size = self.int16()
        return None if size < 0 else self.take(size).decode()

    def string(self) -> str:
        """Null reads as empty."""
        return self.nullable_string() or ""

    def compact_string(self) -> str:
        """Null reads as empty."""
        return self.take(max(self.unsigned_varint() - 1, 0)).decode()

    def compact_bytes(self) -> bytes:
        return self.take(self.unsigned_varint() - 1)

    def compact_array(self) -> range:
        """One turn for each of the items that follow."""
        return range(self.unsigned_varint() - 1)

    def tags(self) -> dict[int, bytes]:
        count = self.unsigned_varint()
        return {self.unsigned_varint(): self.take(self.unsigned_varint()) for _ in range(count)}
