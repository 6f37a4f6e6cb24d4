"""OffsetForLeaderEpoch."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import OffsetQuery, OffsetsResponse, refuse_each


@message
class OffsetForLeaderEpochRequest(NamedTuple):
    """Each target is the epoch whose end is wanted."""

    partitions: tuple[OffsetQuery, ...]

    def refuse(self, error: int) -> OffsetsResponse:
        return refuse_each(self.partitions, error)
