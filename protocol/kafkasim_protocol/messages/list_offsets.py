"""ListOffsets."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import OffsetQuery, OffsetsResponse, refuse_each

LATEST = -1
EARLIEST = -2
MAX_TIMESTAMP = -3


@message
class ListOffsetsRequest(NamedTuple):
    """Each target is a timestamp, EARLIEST, LATEST or MAX_TIMESTAMP."""

    partitions: tuple[OffsetQuery, ...]

    def refuse(self, error: int) -> OffsetsResponse:
        return refuse_each(self.partitions, error)
