"""DeleteRecords."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import OffsetQuery, OffsetsResponse, refuse_each


@message
class DeleteRecordsRequest(NamedTuple):
    """Each target is the first offset to keep, or LATEST."""

    partitions: tuple[OffsetQuery, ...]
    timeout_ms: int

    def refuse(self, error: int) -> OffsetsResponse:
        return refuse_each(self.partitions, error)
