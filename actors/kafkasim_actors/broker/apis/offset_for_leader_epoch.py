"""OffsetForLeaderEpoch: where an epoch ends in the leader's log."""

from kafkasim_actors.broker.apis.offset_queries import answer_offsets
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.common import OffsetAnswer
from kafkasim_protocol.messages.offset_for_leader_epoch import OffsetForLeaderEpochRequest


def offset_for_leader_epoch(
    replicas: ReplicaManager, request: OffsetForLeaderEpochRequest, call: Call
) -> None:
    call.reply(answer_offsets(replicas, request.partitions, end_of_epoch))


def end_of_epoch(leadership: Leadership, target: int) -> OffsetAnswer:
    """Kafka's Partition.lastOffsetForLeaderEpoch. By it a consumer learns that records which it
    has read are gone, where it would otherwise skip those written in their place (KIP-320).
    """
    log = leadership.log
    epoch, offset = log.epochs.end_offset_for(target, log.end_offset)
    return OffsetAnswer(log.partition, 0, offset, epoch)
