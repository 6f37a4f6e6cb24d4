"""OffsetFetch."""

from typing import NamedTuple

from kafkasim_protocol.codec import tagged_from
from kafkasim_protocol.messages.offset_commit import CommittedOffset


@tagged_from("unstable")
class OffsetFetchResponse(NamedTuple):
    error: int
    partitions: tuple[CommittedOffset, ...] = ()
    unstable: tuple[str, ...] = ()  # The partitions that get UNSTABLE_OFFSET_COMMIT.


@tagged_from("require_stable")
class OffsetFetchRequest(NamedTuple):
    group: str
    wanted: tuple[str, ...] | None  # None asks for all.
    require_stable: bool = False  # Refuse an offset that an open transaction may replace.

    def refuse(self, error: int) -> OffsetFetchResponse:
        return OffsetFetchResponse(error)
