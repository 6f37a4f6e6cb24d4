"""Kafka's GroupCoordinatorService: takes each group request to the shard that holds its group."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.coordinators.host import CoordinatorHosts, ShardKind
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.coordinator.group.shard import GroupCoordinatorShard
from kafkasim_actors.coordinator.runtime import CoordinatorRuntime, OnWritten
from kafkasim_actors.events import CoordinatorLoaded
from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.runtime.server import Call
from kafkasim_actors.snapshots import CoordinatorSnapshot
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import GroupResponse
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import JoinGroupRequest
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.list_groups import ListGroupsRequest, ListGroupsResponse
from kafkasim_protocol.messages.offset_commit import OffsetCommitRequest, OffsetCommitResponse
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest
from kafkasim_protocol.metadata import offsets_topic
from kafkasim_protocol.metadata.records import (
    CoordinatorRecord,
    GroupLogRecord,
    TransactionEndRecord,
)
from kafkasim_protocol.names import OFFSETS_TOPIC
from kafkasim_protocol.records.batch import Batch

_NEED_A_GROUP_ID = (JoinGroupRequest, SyncGroupRequest, HeartbeatRequest, LeaveGroupRequest)


class GroupShards(ShardKind[GroupCoordinatorShard]):
    def __init__(self, context: BrokerContext) -> None:
        config = context.config
        self._emit = context.process.emit
        self._epoch_ms = context.process.loop.epoch_ms
        self.linger_ms = config.group_coordinator_append_linger_ms
        self.write_timeout_ms = config.offsets_commit_timeout_ms
        # All else comes from the brokers' defaults, min.insync.replicas among it.
        self.creation = CreateTopicsRequest(
            topic=OFFSETS_TOPIC,
            num_partitions=config.offsets_topic_num_partitions,
            replication_factor=config.offsets_topic_replication_factor,
            assignment=None,
            configs={
                "cleanup.policy": "compact",
                "compression.type": "producer",
                "segment.bytes": str(config.offsets_topic_segment_bytes),
            },
        )

    def new_shard(self, runtime: CoordinatorRuntime, epoch: int) -> GroupCoordinatorShard:
        return GroupCoordinatorShard(runtime)

    def to_log(self, record: CoordinatorRecord) -> Iterable[offsets_topic.KeyValue]:
        return offsets_topic.to_log(record, self._epoch_ms)

    def records_in(self, batches: Iterable[Batch]) -> Iterable[GroupLogRecord]:
        return offsets_topic.records_in(batches)

    def on_loaded(self, partition: str, shard: GroupCoordinatorShard, took: int) -> None:
        for group in shard.groups:
            self._emit(CoordinatorLoaded(group, partition, took / SECOND))


class GroupCoordinatorService:
    def __init__(self, context: BrokerContext, replicas: ReplicaManager) -> None:
        self._context = context
        self.shards = CoordinatorHosts(GroupShards(context), context, replicas)

    def handle(self, request: Any, call: Call) -> None:
        host = self.shards.hosts.get(self.shards.partition_for(request.group))
        if isinstance(request, _NEED_A_GROUP_ID) and not request.group:
            call.reply(request.refuse(Error.INVALID_GROUP_ID))
        elif host is None:
            call.reply(self._refusal(request, Error.NOT_COORDINATOR))
        elif host.shard is None:
            call.reply(self._refusal(request, Error.COORDINATOR_LOAD_IN_PROGRESS))
        elif isinstance(request, HeartbeatRequest | LeaveGroupRequest):
            host.shard.handle(request, partial(_reply_after_writes, host.runtime, request, call))
        elif isinstance(request, OffsetFetchRequest):
            host.shard.handle(request, partial(_reply_to_offset_fetch, request, call))
        else:
            host.shard.handle(request, call.reply)

    def end_transaction(
        self, partition: str, marker: TransactionEndRecord, then: OnWritten
    ) -> None:
        """completeTransaction. The marker goes by way of the shard, whose offsets it decides."""
        host = self.shards.hosts.get(partition)
        if host and host.shard:
            offsets = host.shard.offsets
            offsets.end_transaction(marker, lambda e: then(e and Error.NOT_LEADER_OR_FOLLOWER))
        else:
            then(Error.NOT_LEADER_OR_FOLLOWER)

    def list_groups(self, request: ListGroupsRequest, call: Call) -> None:
        parts: list[Any] = []
        for host in self.shards.hosts.values():
            if host.shard is None:  # A partial list would pass for a whole one.
                call.reply(request.refuse(Error.COORDINATOR_LOAD_IN_PROGRESS))
                return
            host.shard.handle(request, parts.append)
        call.reply(ListGroupsResponse(0, tuple(group for part in parts for group in part.groups)))

    def snapshot(self) -> CoordinatorSnapshot:
        shards, now = self.shards, self._context.clock.now
        return CoordinatorSnapshot(
            shards={n: h.shard.snapshot() if h.shard else None for n, h in shards.hosts.items()},
            load_time_avg_ms=shards.load_times_ms.average(now),
            load_time_max_ms=shards.load_times_ms.maximum(now),
        )

    def _refusal(self, request: Any, error: int) -> object:
        if isinstance(request, HeartbeatRequest) and error == Error.COORDINATOR_LOAD_IN_PROGRESS:
            return GroupResponse(0)  # Sessions start afresh once it has loaded, so all is well.
        if isinstance(request, OffsetCommitRequest):  # KafkaApis has looked at the topics by now.
            existing = self._context.image.partitions
            unknown = (o.partition for o in request.partitions if o.partition not in existing)
            return OffsetCommitResponse(error, unknown_partitions=tuple(unknown))
        return request.refuse(error)


def _reply_after_writes(
    runtime: CoordinatorRuntime, request: Any, call: Call, response: Any
) -> None:
    """Kafka runs these as writes, so they time out along with commits that are stuck."""
    if response.error in (0, Error.REBALANCE_IN_PROGRESS):
        runtime.write_and_reply((), request, response, call.reply)
    else:
        call.reply(response)


def _reply_to_offset_fetch(request: OffsetFetchRequest, call: Call, response: Any) -> None:
    """handleOffsetFetchException: old clients do not expect COORDINATOR_NOT_AVAILABLE here."""
    timed_out = response.error == Error.COORDINATOR_NOT_AVAILABLE
    call.reply(request.refuse(Error.NOT_COORDINATOR) if timed_out else response)
