"""What ListOffsets and OffsetForLeaderEpoch share: only the current leader may answer."""

from collections.abc import Callable

from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_protocol.messages.common import OffsetAnswer, OffsetQuery, OffsetsResponse


def answer_offsets(
    replicas: ReplicaManager,
    queries: tuple[OffsetQuery, ...],
    rule: Callable[[Leadership, int], OffsetAnswer],
) -> OffsetsResponse:
    def answer(query: OffsetQuery) -> OffsetAnswer:
        partition = replicas.partitions.get(query.partition)
        if partition is None:
            return OffsetAnswer(query.partition, replicas.missing_error(query.partition))
        error = partition.check_leader(query.leader_epoch)
        if error or partition.leadership is None:
            return OffsetAnswer(query.partition, error)
        return rule(partition.leadership, query.target)

    return OffsetsResponse(tuple(map(answer, queries)))
