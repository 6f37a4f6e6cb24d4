"""OffsetDelete."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class OffsetDeleteResponse(NamedTuple):
    error: int
    refused: tuple[tuple[str, int], ...] = ()  # Partitions, each with its error.


@message
class OffsetDeleteRequest(NamedTuple):
    group: str
    unwanted: tuple[str, ...]

    def refuse(self, error: int) -> OffsetDeleteResponse:
        return OffsetDeleteResponse(error)
