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
    # Refuse an offset that an open transaction may replace. Java's consumer always asks for that.
    require_stable: bool = True
    # A member of a consumer group says who it is, so that it can be fenced (KIP-848).
    member_id: str | None = None
    member_epoch: int = -1
    at_once: bool = False  # Take what is committed, and do not wait for the writes in flight.

    def refuse(self, error: int) -> OffsetFetchResponse:
        return OffsetFetchResponse(error)
