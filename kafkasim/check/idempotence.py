"""An idempotent producer's batches are stored once each, and in order (KIP-98)."""

from kafkasim.check.partition import Partition
from kafkasim_protocol.records.batch import Batch

_SEQUENCES = 1 << 31


def misplacement(last: Batch, batch: Batch) -> str | None:
    """Why a batch must not follow the last one of its producer, if it must not."""
    if batch.producer_epoch < last.producer_epoch:
        return "from a fenced epoch"
    if batch.producer_epoch > last.producer_epoch:
        return "in a new epoch that does not start at 0" if batch.base_sequence else None
    # Serials go by the records themselves, so they also show a producer that renumbers wrongly.
    if batch.serial < last.serial + last.span:
        return "twice or late"
    if batch.base_sequence != (last.base_sequence + last.span) % _SEQUENCES:
        return "out of sequence"
    return None


def could_have_missed(partition: Partition, last: Batch) -> bool:
    """Whether the leader may have copied the log only after this batch was deleted from it."""
    return last.leader_epoch != partition.epoch and last.base_offset < partition.history.exact_from
