"""EndTxn: a producer commits or aborts its transaction."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class EndTxnResponse(NamedTuple):
    error: int
    # What the next transaction is to use, if the request asked for that.
    producer_id: int = -1
    producer_epoch: int = -1


@message
class EndTxnRequest(NamedTuple):
    transactional_id: str
    producer_id: int
    producer_epoch: int
    commit: bool
    bumps_epoch: bool = False  # From version 5, each transaction has its own epoch (KIP-890).

    def refuse(self, error: int) -> EndTxnResponse:
        return EndTxnResponse(error)
