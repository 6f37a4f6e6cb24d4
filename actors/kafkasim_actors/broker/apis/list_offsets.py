"""ListOffsets: the offset at a time, or at either end of a log."""

from functools import partial

from kafkasim_actors.broker.apis.offset_queries import answer_offsets
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import OffsetAnswer
from kafkasim_protocol.messages.list_offsets import (
    EARLIEST,
    LATEST,
    MAX_TIMESTAMP,
    ListOffsetsRequest,
)


def list_offsets(replicas: ReplicaManager, request: ListOffsetsRequest, call: Call) -> None:
    rule = partial(list_offset, read_committed=request.read_committed)
    call.reply(answer_offsets(replicas, request.partitions, rule))


def list_offset(leadership: Leadership, target: int, read_committed: bool = False) -> OffsetAnswer:
    """Kafka's Partition.fetchOffsetForTimestamp. It names no offset that is not yet committed."""
    log = leadership.log
    end = log.last_stable_offset if read_committed else log.high_watermark
    if target == EARLIEST:
        return OffsetAnswer(
            log.partition, 0, log.start_offset, log.epochs.epoch_at(log.start_offset)
        )
    if target == MAX_TIMESTAMP:
        target = max(0, *(segment.max_timestamp for segment in log.segments))
    if target != LATEST:
        offset, timestamp = log.offset_for_timestamp(target)
        if offset < end:
            return OffsetAnswer(
                log.partition, 0, offset, epoch=log.epochs.epoch_at(offset), timestamp=timestamp
            )
    # KIP-207. A new leader's high watermark may be behind what its predecessor told clients, and
    # an answer now would make the end of the log seem to move back.
    if log.high_watermark < leadership.epoch_start_offset:
        return OffsetAnswer(log.partition, Error.OFFSET_NOT_AVAILABLE)
    if target == LATEST:
        return OffsetAnswer(log.partition, 0, end, leadership.epoch)
    return OffsetAnswer(log.partition, 0)
