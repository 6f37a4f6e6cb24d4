"""ListOffsets."""

from typing import NamedTuple

from kafkasim_protocol.codec import tagged_from
from kafkasim_protocol.messages.common import OffsetQuery, OffsetsResponse, refuse_each

LATEST = -1
EARLIEST = -2
MAX_TIMESTAMP = -3


@tagged_from("read_committed")
class ListOffsetsRequest(NamedTuple):
    """Each target is a timestamp, EARLIEST, LATEST or MAX_TIMESTAMP."""

    partitions: tuple[OffsetQuery, ...]
    read_committed: bool = False  # Then LATEST is the last stable offset.

    def refuse(self, error: int) -> OffsetsResponse:
        return refuse_each(self.partitions, error)
