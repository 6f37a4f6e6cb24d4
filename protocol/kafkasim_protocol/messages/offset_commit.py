"""OffsetCommit."""

from typing import NamedTuple

from kafkasim_protocol.codec import message, tagged_from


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


@tagged_from("knows_member_epochs")
class OffsetCommitRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    generation: int
    partitions: tuple[CommittedOffset, ...]
    knows_member_epochs: bool = True  # From version 9.

    def refuse(self, error: int) -> OffsetCommitResponse:
        return OffsetCommitResponse(error)
