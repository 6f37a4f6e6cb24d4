"""DeleteRecords: raise the log start offset, and answer once the live followers have too."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import OffsetAnswer, OffsetQuery, OffsetsResponse
from kafkasim_protocol.messages.delete_records import DeleteRecordsRequest
from kafkasim_protocol.messages.list_offsets import LATEST
from kafkasim_protocol.names import topic_of

_LOOK_EVERY = 5 * MS


class DeleteRecordsHandler:
    def __init__(self, context: BrokerContext, replicas: ReplicaManager) -> None:
        self._context = context
        self._replicas = replicas

    def __call__(self, request: DeleteRecordsRequest, call: Call) -> None:
        deleted = [self._delete(query) for query in request.partitions]
        self._replicas.complete_delayed_fetches()
        self._try_complete(deleted, self._context.clock.now + request.timeout_ms * MS, call)

    def _delete(self, query: OffsetQuery) -> OffsetAnswer:
        """Kafka's Partition.deleteRecordsOnLeader (KIP-107). Only committed records may go."""
        name = query.partition
        if (
            topic_of(name) in self._context.internal_topics
            and name in self._context.image.partitions
        ):
            return OffsetAnswer(name, Error.INVALID_TOPIC_EXCEPTION)
        partition = self._replicas.partitions.get(name)
        if partition is None:
            return OffsetAnswer(name, self._replicas.missing_error(name))
        if partition.leadership is None:
            return OffsetAnswer(name, Error.NOT_LEADER_OR_FOLLOWER)
        log = partition.log
        self._context.process.observer.asked_to_delete(self._context.broker_id, log, query.target)
        if "delete" not in log.config.cleanup_policy:
            return OffsetAnswer(name, Error.POLICY_VIOLATION)
        offset = log.high_watermark if query.target == LATEST else query.target
        if not 0 <= offset <= log.high_watermark:
            return OffsetAnswer(name, Error.OFFSET_OUT_OF_RANGE)
        log.raise_start_offset(offset)
        partition.wake_everyone()
        return OffsetAnswer(name, 0, log.start_offset)

    def _try_complete(self, deleted: list[OffsetAnswer], deadline: int, call: Call) -> None:
        """Kafka's DelayedDeleteRecords. An earlier answer would let a follower take over, and
        serve records that the client was told are gone.
        """
        answers = tuple(map(self._as_of_now, deleted))
        waiting = any(answer.error == Error.REQUEST_TIMED_OUT for answer in answers)
        if waiting and self._context.clock.now < deadline and not call.connection.socket.closed:
            process = self._context.process
            process.call_later(_LOOK_EVERY, self._try_complete, deleted, deadline, call)
        else:
            call.reply(OffsetsResponse(answers))

    def _as_of_now(self, answer: OffsetAnswer) -> OffsetAnswer:
        if answer.error:
            return answer
        partition = self._replicas.partitions.get(answer.partition)
        if partition is None or partition.leadership is None:
            return OffsetAnswer(answer.partition, Error.NOT_LEADER_OR_FOLLOWER)
        if self._low_watermark(partition.leadership) < answer.offset:
            return OffsetAnswer(answer.partition, Error.REQUEST_TIMED_OUT)
        return answer

    def _low_watermark(self, leadership: Leadership) -> int:
        """Kafka's Partition.lowWatermarkIfLeader. A dead follower does not hold it back."""
        log, live = leadership.log, self._context.image.unfenced_brokers()
        starts = [
            follower.session.known_start_offset(log.partition) if follower.session else 0
            for follower in leadership.followers.values()
            if follower.broker_id in live
        ]
        return min([log.start_offset, *starts])
