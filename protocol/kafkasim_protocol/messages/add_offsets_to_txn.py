"""AddOffsetsToTxn: names a group whose offsets the transaction will commit."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.add_partitions_to_txn import AddPartitionsToTxnResponse


@message
class AddOffsetsToTxnRequest(NamedTuple):
    transactional_id: str
    producer_id: int
    producer_epoch: int
    group: str

    def refuse(self, error: int) -> AddPartitionsToTxnResponse:
        return AddPartitionsToTxnResponse(error)
