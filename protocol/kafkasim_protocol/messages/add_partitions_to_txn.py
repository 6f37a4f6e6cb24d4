"""AddPartitionsToTxn: names the partitions that will need a marker when the transaction ends."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class AddPartitionsToTxnResponse(NamedTuple):
    error: int
    # With OPERATION_NOT_ATTEMPTED, those that do not exist. With TRANSACTION_ABORTABLE, those
    # that a verification did not find in the transaction, while it did find the others.
    at_fault: tuple[str, ...] = ()


@message
class AddPartitionsToTxnRequest(NamedTuple):
    transactional_id: str
    producer_id: int
    producer_epoch: int
    partitions: tuple[str, ...]
    # Only a partition's leader sets these, when a producer first writes to it (KIP-890).
    from_broker: bool = False
    verify_only: bool = False

    def refuse(self, error: int) -> AddPartitionsToTxnResponse:
        return AddPartitionsToTxnResponse(error)
