"""Lets replicas hold one copy of a real producer's bytes, unless they lag far behind."""

from typing import Final

from kafkasim_protocol.records.record_format import HEADER

_HEADER_SIZE: Final = HEADER.size
_REMEMBERED: Final = 32
_LARGEST: Final = 1 << 20

_latest: Final[dict[bytes, bytes]] = {}  # By their headers, which have a CRC of the rest.


def shared(payload: bytes) -> bytes:
    """An equal v2 batch that was seen lately, or else this one."""
    header = payload[:_HEADER_SIZE]
    if (known := _latest.get(header)) is not None and known == payload:
        return known
    if len(payload) <= _LARGEST:
        _latest[header] = payload
        if len(_latest) > _REMEMBERED:
            del _latest[next(iter(_latest))]
    return payload
