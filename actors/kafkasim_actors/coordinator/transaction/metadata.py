"""Kafka's TransactionMetadata: one transactional id, and the step that each request asks of it.

A rule returns the step to store, or None if nothing need change. It raises ApiError to refuse.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from kafkasim_actors.states import Moves
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.end_txn import EndTxnRequest
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest
from kafkasim_protocol.metadata.records import TransactionRecord

MAX_EPOCH = 32_767
_LAST_USABLE_EPOCH = MAX_EPOCH - 1  # One is kept back, to fence the producer that has this one.
KIP_890 = 2  # The transaction version in which each transaction has an epoch of its own.

NewProducerId = Callable[[], int]  # Raises ApiError if it has none yet.


class State(StrEnum):
    EMPTY = "Empty"
    ONGOING = "Ongoing"
    PREPARE_COMMIT = "PrepareCommit"
    PREPARE_ABORT = "PrepareAbort"
    COMPLETE_COMMIT = "CompleteCommit"
    COMPLETE_ABORT = "CompleteAbort"
    DEAD = "Dead"


PREPARED = (State.PREPARE_COMMIT, State.PREPARE_ABORT)
IDLE = (State.EMPTY, State.COMPLETE_COMMIT, State.COMPLETE_ABORT)

# Once a Prepare state is stored the outcome is final, whoever goes on to write the markers.
MOVES = Moves(
    {
        **dict.fromkeys(IDLE, (State.EMPTY, State.ONGOING, State.PREPARE_ABORT, State.DEAD)),
        State.ONGOING: (State.ONGOING, *PREPARED),
        State.PREPARE_COMMIT: (State.COMPLETE_COMMIT,),
        State.PREPARE_ABORT: (State.COMPLETE_ABORT,),
        State.DEAD: (),
    }
)


class Step(NamedTuple):
    """Kafka's TxnTransitMetadata."""

    record: TransactionRecord
    last_epoch: int  # The one before, if a retry may still use it. It is never stored.


class TransactionMetadata:
    def __init__(self, record: TransactionRecord) -> None:
        self.record = record  # As it is committed.
        self.state = State(record.state)
        self.last_epoch = -1
        self.pending = False  # A step is being written, and no other may start.

    def take(self, step: Step) -> None:
        self.state = MOVES.check(self.state, State(step.record.state))
        self.record, self.last_epoch = step

    def init_producer_id(
        self, request: InitProducerIdRequest, new_id: NewProducerId, version: int, now: int
    ) -> Step:
        """A new epoch, which fences every older one. An open transaction is aborted first."""
        old, expected = self.record, request.producer_epoch
        self._check_not_pending()
        rotated = request.producer_id == old.previous_producer_id and expected >= _LAST_USABLE_EPOCH
        known = request.producer_id in (-1, old.producer_id) or old.producer_epoch < 0
        if not known and not rotated:
            raise ApiError(Error.PRODUCER_FENCED)
        if self.state in PREPARED:
            raise ApiError(Error.CONCURRENT_TRANSACTIONS)
        if self.state is State.ONGOING:
            return self.fence(version, now)
        empty = self._next(State.EMPTY, now)._replace(
            timeout_ms=request.transaction_timeout_ms, start_timestamp=-1
        )
        if expected in (-1, old.producer_epoch) or old.producer_epoch < 0:
            last = -1 if expected < 0 else old.producer_epoch
            if old.producer_epoch < _LAST_USABLE_EPOCH:
                return Step(empty._replace(producer_epoch=old.producer_epoch + 1), last)
            renewed = empty._replace(producer_id=new_id(), previous_producer_id=old.producer_id)
            return Step(renewed._replace(producer_epoch=0), last)
        if expected == self.last_epoch and old.producer_epoch < MAX_EPOCH:
            return Step(empty, expected)  # Its last try was stored, and the answer got lost.
        raise ApiError(Error.PRODUCER_FENCED)

    def add_partitions(
        self, producer_id: int, epoch: int, partitions: Sequence[str], version: int, now: int
    ) -> Step | None:
        self._check_not_pending()
        missing = self.verify(producer_id, epoch, partitions)
        ongoing = self.state is State.ONGOING
        if ongoing and not missing:
            return None
        record = self._next(State.ONGOING, now)._replace(
            partitions=(*self.record.partitions, *missing),
            start_timestamp=self.record.start_timestamp if ongoing else now,
            client_version=version,
        )
        return Step(record, self.last_epoch)

    def verify(self, producer_id: int, epoch: int, partitions: Sequence[str]) -> tuple[str, ...]:
        """Those of these partitions that are not in the producer's transaction."""
        self._check_producer(producer_id, epoch)
        if self.state in PREPARED:
            raise ApiError(Error.CONCURRENT_TRANSACTIONS)
        added = set(self.record.partitions)
        return tuple(name for name in dict.fromkeys(partitions) if name not in added)

    def end(self, request: EndTxnRequest, now: int) -> Step | None:
        """TransactionCoordinator.endTransactionWithTV1: the epoch stays as it is."""
        self._check_producer(request.producer_id, request.producer_epoch)
        self._check_not_pending()
        if self.state is not State.ONGOING:
            self._check_retry(request.commit)
            return None
        record = self._next(_prepared(request.commit), now)
        return Step(record._replace(client_version=0), self.last_epoch)

    def end_and_bump(self, request: EndTxnRequest, new_id: NewProducerId, now: int) -> Step | None:
        """KIP-890. The markers carry the next epoch, so no late write can follow them."""
        old, epoch = self.record, request.producer_epoch
        self._check_not_pending()
        rotated = (request.producer_id, epoch) == (old.previous_producer_id, _LAST_USABLE_EPOCH)
        if request.producer_id != old.producer_id and not rotated:
            raise ApiError(Error.INVALID_PRODUCER_ID_MAPPING)
        ended = self.state not in (State.EMPTY, State.ONGOING)
        if ended and (rotated or epoch + 1 == old.producer_epoch):
            self._check_retry(request.commit)
            return None
        if epoch != old.producer_epoch or epoch == MAX_EPOCH or self.state in PREPARED:
            raise ApiError(Error.PRODUCER_FENCED)
        ongoing = self.state is State.ONGOING
        # A producer cannot know whether its writes began a transaction, so it may always abort.
        if request.commit and not ongoing:
            raise ApiError(Error.INVALID_TXN_STATE)
        record = self._next(_prepared(request.commit), now)._replace(
            producer_epoch=epoch + 1,
            next_producer_id=new_id() if epoch == _LAST_USABLE_EPOCH else -1,
            start_timestamp=old.start_timestamp if ongoing else now,
            client_version=KIP_890,
        )
        return Step(record, epoch)

    def fence(self, version: int, now: int) -> Step:
        """Abort in a higher epoch, so that the markers shut the producer out of each partition."""
        epoch = self.record.producer_epoch
        record = self._next(State.PREPARE_ABORT, now)._replace(
            producer_epoch=min(epoch + 1, MAX_EPOCH), client_version=version
        )
        return Step(record, epoch if version == KIP_890 else -1)

    def complete(self, now: int) -> Step:
        old, commit = self.record, self.state is State.PREPARE_COMMIT
        state = State.COMPLETE_COMMIT if commit else State.COMPLETE_ABORT
        record = self._next(state, now)._replace(partitions=(), next_producer_id=-1)
        if old.next_producer_id >= 0:
            record = record._replace(
                producer_id=old.next_producer_id,
                producer_epoch=0,
                previous_producer_id=old.producer_id,
            )
        return Step(record, self.last_epoch)

    def has_timed_out(self, now: int) -> bool:
        deadline = self.record.start_timestamp + self.record.timeout_ms
        return self.state is State.ONGOING and deadline < now

    def _next(self, state: State, now: int) -> TransactionRecord:
        MOVES.check(self.state, state)
        return self.record._replace(
            state=state.value, update_timestamp=now, previous_producer_id=-1
        )

    def _check_not_pending(self) -> None:
        if self.pending:
            raise ApiError(Error.CONCURRENT_TRANSACTIONS)

    def _check_producer(self, producer_id: int, epoch: int) -> None:
        if producer_id != self.record.producer_id:
            raise ApiError(Error.INVALID_PRODUCER_ID_MAPPING)
        if epoch != self.record.producer_epoch:
            raise ApiError(Error.PRODUCER_FENCED)

    def _check_retry(self, commit: bool) -> None:
        """A repeated EndTxn succeeds once the transaction has ended in the way that it asks."""
        if self.state is _prepared(commit):
            raise ApiError(Error.CONCURRENT_TRANSACTIONS)
        if self.state is not (State.COMPLETE_COMMIT if commit else State.COMPLETE_ABORT):
            raise ApiError(Error.INVALID_TXN_STATE)


def _prepared(commit: bool) -> State:
    return State.PREPARE_COMMIT if commit else State.PREPARE_ABORT
