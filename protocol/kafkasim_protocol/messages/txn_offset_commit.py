"""TxnOffsetCommit: offsets that count only once the transaction has committed."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.offset_commit import CommittedOffset, OffsetCommitResponse


@message
class TxnOffsetCommitRequest(NamedTuple):
    """It goes to the group's coordinator, which fences a consumer that was replaced (KIP-447)."""

    transactional_id: str
    producer_id: int
    producer_epoch: int
    group: str
    member_id: str
    instance_id: str | None
    generation: int  # Or the member's epoch.
    partitions: tuple[CommittedOffset, ...]
    adds_partition: bool = False  # From version 5, no AddOffsetsToTxn comes first (KIP-890).

    def refuse(self, error: int) -> OffsetCommitResponse:
        return OffsetCommitResponse(error)
