"""What a replica remembers of each idempotent producer: Kafka's ProducerStateManager (KIP-98)."""

from kafkasim_protocol.errors import Error
from kafkasim_protocol.records.batch import SEQUENCE_LIMIT, Batch

# As many as an idempotent producer may have in flight, so that any retry is among them.
BATCHES_RETAINED = 5

Snapshot = dict[int, tuple[Batch, ...]]


class ProducerState:
    __slots__ = ("_recent",)

    def __init__(self, snapshot: Snapshot) -> None:
        self._recent = dict(snapshot)

    def snapshot(self) -> Snapshot:
        return dict(self._recent)

    def find_duplicate(self, batch: Batch) -> Batch | None:
        """A retry of a stored batch gets the first one's offset, and is not stored again."""
        for stored in self._recent.get(batch.producer_id, ()):
            if (
                stored.base_sequence == batch.base_sequence
                and stored.span == batch.span
                and stored.producer_epoch == batch.producer_epoch
            ):
                return stored
        return None

    def check_sequence(self, batch: Batch) -> int:
        """ProducerAppendInfo. A batch stored after a gap would overtake the retry that fills it."""
        recent = self._recent.get(batch.producer_id)
        if not recent:
            return 0  # An unknown producer may start anywhere: its past may have been deleted.
        last = recent[-1]
        if batch.producer_epoch < last.producer_epoch:
            # It was delayed from before the producer renumbered its batches (KIP-360).
            return Error.INVALID_PRODUCER_EPOCH
        expected = 0
        if batch.producer_epoch == last.producer_epoch:
            expected = (last.base_sequence + last.span) % SEQUENCE_LIMIT
        return 0 if batch.base_sequence == expected else Error.OUT_OF_ORDER_SEQUENCE_NUMBER

    def update(self, batch: Batch) -> None:
        recent = self._recent.get(batch.producer_id, ())
        if recent and recent[-1].producer_epoch != batch.producer_epoch:
            recent = ()
        self._recent[batch.producer_id] = (*recent[1 - BATCHES_RETAINED :], batch)

    def expire(self, last_write_before: int) -> None:
        """`producer.id.expiration.ms`: without it, every restart of a producer would add up."""
        self._recent = {
            producer: recent
            for producer, recent in self._recent.items()
            if recent[-1].max_timestamp > last_write_before
        }
