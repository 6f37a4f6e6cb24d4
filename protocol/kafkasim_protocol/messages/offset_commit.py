"""OffsetCommit."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class CommittedOffset(NamedTuple):
    partition: str
    offset: int
    leader_epoch: int = -1
    metadata: str = ""


@message
class OffsetCommitResponse(NamedTuple):
    error: int
    unknown_partitions: tuple[str, ...] = ()
    metadata_too_large: tuple[str, ...] = ()


@message
class OffsetCommitRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    generation: int
    partitions: tuple[CommittedOffset, ...]

    def refuse(self, error: int) -> OffsetCommitResponse:
        return OffsetCommitResponse(error)
