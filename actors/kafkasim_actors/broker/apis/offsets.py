"""ListOffsets and OffsetForLeaderEpoch."""

from collections.abc import Callable

from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import OffsetAnswer, OffsetQuery, OffsetsResponse
from kafkasim_protocol.messages.list_offsets import (
    EARLIEST,
    LATEST,
    MAX_TIMESTAMP,
    ListOffsetsRequest,
)
from kafkasim_protocol.messages.offset_for_leader_epoch import OffsetForLeaderEpochRequest


def list_offset(leadership: Leadership, target: int) -> OffsetAnswer:
    log = leadership.log
    if target == EARLIEST:
        return OffsetAnswer(
            log.partition, 0, log.start_offset, log.epochs.epoch_at(log.start_offset)
        )
    if target == MAX_TIMESTAMP:
        target = max(0, *(segment.max_timestamp for segment in log.segments))
    if target != LATEST:
        offset, timestamp = log.offset_for_timestamp(target)
        if offset < log.high_watermark:
            return OffsetAnswer(log.partition, 0, offset, log.epochs.epoch_at(offset), timestamp)
    # A new leader's high watermark may be behind what its predecessor told clients (KIP-207).
    if log.high_watermark < leadership.epoch_start_offset:
        return OffsetAnswer(log.partition, Error.OFFSET_NOT_AVAILABLE)
    if target == LATEST:
        return OffsetAnswer(log.partition, 0, log.high_watermark, leadership.epoch)
    return OffsetAnswer(log.partition, 0)


def end_of_epoch(leadership: Leadership, target: int) -> OffsetAnswer:
    log = leadership.log
    epoch, offset = log.epochs.end_offset_for(target, log.end_offset)
    return OffsetAnswer(log.partition, 0, offset, epoch)


def answer_offsets(
    replicas: ReplicaManager,
    rule: Callable[[Leadership, int], OffsetAnswer],
    request: ListOffsetsRequest | OffsetForLeaderEpochRequest,
    call: Call,
) -> None:
    def answer(query: OffsetQuery) -> OffsetAnswer:
        partition = replicas.partitions.get(query.partition)
        if partition is None:
            return OffsetAnswer(query.partition, replicas.missing_error(query.partition))
        error = partition.check_leader(query.leader_epoch)
        if error or partition.leadership is None:
            return OffsetAnswer(query.partition, error)
        return rule(partition.leadership, query.target)

    call.reply(OffsetsResponse(tuple(map(answer, request.partitions))))
