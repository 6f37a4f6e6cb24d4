"""The field types of Kafka's schemas, as bytes. The compact ones belong to flexible versions."""

import struct
from io import BytesIO

NO_TAGS = b"\0"  # Ends each struct of a flexible version.
MAX_STRING_BYTES = 32_767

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


class Reader(BytesIO):
    """Raises ValueError if the bytes end too soon."""

    def take(self, size: int) -> bytes:
        data = self.read(size)
        if len(data) < size:
            raise ValueError("the data ends too soon")
        return data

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
