"""ListTransactions: those that one broker coordinates (KIP-664)."""

from typing import NamedTuple

from kafkasim_protocol.codec import message

# In the order of their numbers in `__transaction_state`. The last two are never stored.
STATES = (
    "Empty",
    "Ongoing",
    "PrepareCommit",
    "PrepareAbort",
    "CompleteCommit",
    "CompleteAbort",
    "Dead",
    "PrepareEpochFence",
)


class ListedTransaction(NamedTuple):
    transactional_id: str
    producer_id: int
    state: str


@message
class ListTransactionsResponse(NamedTuple):
    error: int
    transactions: tuple[ListedTransaction, ...] = ()


@message
class ListTransactionsRequest(NamedTuple):
    """An empty filter lets all through."""

    states: tuple[str, ...] = ()
    producer_ids: tuple[int, ...] = ()
    longer_than_ms: int = -1

    def refuse(self, error: int) -> ListTransactionsResponse:
        return ListTransactionsResponse(error)
