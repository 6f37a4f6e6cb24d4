"""OffsetFetch."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.offset_commit import CommittedOffset


@message
class OffsetFetchResponse(NamedTuple):
    error: int
    partitions: tuple[CommittedOffset, ...] = ()


@message
class OffsetFetchRequest(NamedTuple):
    group: str
    wanted: tuple[str, ...] | None  # None asks for all.

    def refuse(self, error: int) -> OffsetFetchResponse:
        return OffsetFetchResponse(error)
