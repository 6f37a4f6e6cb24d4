"""Kafka's GroupCoordinatorShard: it holds the groups, and routes each request to its group."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial

from kafkasim_actors.coordinator.group import classic_members, consumer_members
from kafkasim_actors.coordinator.group.classic_group import ClassicGroup, GroupState
from kafkasim_actors.coordinator.group.consumer_group import ConsumerGroup
from kafkasim_actors.coordinator.group.migration import downgraded, upgraded
from kafkasim_actors.coordinator.group.offsets import OffsetManager
from kafkasim_actors.coordinator.runtime import CoordinatorRuntime, OnWritten
from kafkasim_actors.events import Event, GroupConverted
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.seams import Rule
from kafkasim_actors.snapshots import GroupSnapshot
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import GroupResponse
from kafkasim_protocol.messages.consumer_group_describe import (
    ConsumerGroupDescribeRequest,
    ConsumerGroupDescribeResponse,
)
from kafkasim_protocol.messages.consumer_group_heartbeat import (
    JOIN_EPOCH,
    ConsumerGroupHeartbeatRequest,
    ConsumerGroupHeartbeatResponse,
)
from kafkasim_protocol.messages.delete_groups import DeleteGroupsRequest
from kafkasim_protocol.messages.describe_groups import DescribeGroupsRequest
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import JoinGroupRequest
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.list_groups import (
    ListedGroup,
    ListGroupsRequest,
    ListGroupsResponse,
)
from kafkasim_protocol.messages.offset_commit import OffsetCommitRequest
from kafkasim_protocol.messages.offset_delete import OffsetDeleteRequest
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest
from kafkasim_protocol.metadata.consumer_group_image import ConsumerGroupState
from kafkasim_protocol.metadata.image import GroupImage, MetadataImage
from kafkasim_protocol.metadata.records import (
    CoordinatorRecord,
    GroupLogRecord,
    GroupRecord,
    RemoveClassicGroupRecord,
    RemoveGroupRecord,
)
from kafkasim_protocol.names import random_uuid
from kafkasim_protocol.settings import BrokerConfig

GroupRequest = (
    JoinGroupRequest
    | SyncGroupRequest
    | HeartbeatRequest
    | LeaveGroupRequest
    | OffsetCommitRequest
    | TxnOffsetCommitRequest
    | OffsetFetchRequest
    | OffsetDeleteRequest
    | DescribeGroupsRequest
    | DeleteGroupsRequest
    | ListGroupsRequest
    | ConsumerGroupHeartbeatRequest
    | ConsumerGroupDescribeRequest
)


Group = ClassicGroup | ConsumerGroup
ClassicMemberRequest = JoinGroupRequest | SyncGroupRequest | HeartbeatRequest | LeaveGroupRequest
Respond = Callable[[object], None]


class GroupCoordinatorShard:
    """A classic group stores only settled generations, and a consumer group every step.

    Sessions and other timeouts start afresh with each coordinator.
    """

    def __init__(self, runtime: CoordinatorRuntime) -> None:
        self._runtime = runtime
        self._stored = GroupImage()
        self.offsets = OffsetManager(runtime, self._stored)
        self._classic_group = runtime.seam(ClassicGroup)
        self._consumer_group = runtime.seam(ConsumerGroup)
        self._alarms: dict[str, Alarm] = {}
        self.groups: dict[str, Group] = {}

    def handle(self, request: GroupRequest, respond: Respond) -> None:
        if isinstance(request, ListGroupsRequest):
            listed = (
                ListedGroup(group.name, group.protocol_type, group.state, group.snapshot().protocol)
                for group in self.groups.values()
            )
            respond(ListGroupsResponse(0, tuple(listed)))
            return
        group = self.groups.get(request.group)
        match request:
            case HeartbeatRequest() if isinstance(group, ClassicGroup) and request.group:
                respond(GroupResponse(group.heartbeat(request)))
            case ConsumerGroupHeartbeatRequest():
                self._consumer_heartbeat(request, respond)
            case OffsetCommitRequest():
                self.offsets.commit(request, self._check_commit, respond)
            case TxnOffsetCommitRequest():
                self.offsets.commit(request, self._check_transactional_commit, respond)
            case OffsetFetchRequest() if isinstance(group, ConsumerGroup) and (
                error := group.check_fetch(request)
            ):
                respond(request.refuse(error))
            case OffsetFetchRequest():
                self.offsets.fetch(request, respond)
            case DescribeGroupsRequest() if isinstance(group, ClassicGroup):
                respond(group.describe())
            case ConsumerGroupDescribeRequest() if request.group:
                respond(self._describe_consumer_group(request.group))
            case DeleteGroupsRequest() if group and _is_empty(group):
                records = self._remove(group)
                self._runtime.write_and_reply(records, request, GroupResponse(0), respond)
            case DeleteGroupsRequest() if group:
                respond(request.refuse(Error.NON_EMPTY_GROUP))
            case DescribeGroupsRequest() | DeleteGroupsRequest():
                respond(request.refuse(Error.GROUP_ID_NOT_FOUND))
            case _ if not request.group:  # Only the requests above may name the group "".
                respond(request.refuse(Error.INVALID_GROUP_ID))
            case OffsetDeleteRequest() if group:
                self.offsets.delete(group, request, respond)
            case OffsetDeleteRequest() | ConsumerGroupDescribeRequest():
                respond(request.refuse(Error.GROUP_ID_NOT_FOUND))
            case JoinGroupRequest() if not self._allows_session(request.session_timeout_ms):
                respond(request.refuse(Error.INVALID_SESSION_TIMEOUT))
            case _ if isinstance(group, ConsumerGroup) and group.members:
                self._serve_classic_member(group, request, respond)
            case JoinGroupRequest() if isinstance(group, ClassicGroup):
                group.join(request, respond)
            case JoinGroupRequest() if not request.member_id:
                if isinstance(group, ConsumerGroup):  # An empty group takes either protocol.
                    self._runtime.write(group.tombstones())
                self._new_classic_group(GroupRecord(request.group)).join(request, respond)
            case SyncGroupRequest() if isinstance(group, ClassicGroup):
                group.sync(request, respond)
            case LeaveGroupRequest() if isinstance(group, ClassicGroup):
                respond(GroupResponse(group.leave(request)))
            case _:
                respond(request.refuse(Error.UNKNOWN_MEMBER_ID))

    def snapshot(self) -> dict[str, GroupSnapshot]:
        return {name: group.snapshot() for name, group in self.groups.items()}

    # What the runtime calls.

    def replay(self, record: GroupLogRecord) -> None:
        self._stored.apply(record)

    def on_loaded(self) -> None:
        self.offsets.on_loaded()
        stored = self._stored
        names = (*stored.groups, *stored.consumer_groups, *stored.offsets, *stored.pending.groups)
        for name in dict.fromkeys(names):
            self._load(name)
        self._runtime.every(self.config.offsets_retention_check_interval_ms * MS, self._clean_up)

    def on_unloaded(self) -> None:
        """GroupMetadataManager.onUnloaded: those who wait are sent to find the new coordinator."""
        for group in self.groups.values():
            if isinstance(group, ClassicGroup):
                for member in group.members.values():
                    member.refuse_what_it_awaits(Error.NOT_COORDINATOR)

    def on_topic_deleted(self, topic: str) -> Sequence[CoordinatorRecord]:
        return self.offsets.forget_topic(topic)

    # What a group calls.

    @property
    def config(self) -> BrokerConfig:
        return self._runtime.config

    @property
    def metadata(self) -> MetadataImage:
        return self._runtime.metadata

    def seam(self, rule: Rule) -> Rule:
        return self._runtime.seam(rule)

    def now(self) -> int:
        return self._runtime.clock.monotonic

    def timestamp(self) -> int:
        return self._runtime.timestamp

    def new_member_id(self, prefix: str) -> str:
        return f"{prefix}-{uuid.UUID(int=self._runtime.random.getrandbits(128), version=4)}"

    def random_id(self) -> str:
        return random_uuid(self._runtime.random)

    def emit(self, event: Event) -> None:
        self._runtime.emit(event)

    def store(self, record: GroupRecord, then: OnWritten | None) -> None:
        self._runtime.write([record], then)

    def wake(self, group: str, when: int) -> None:
        if group not in self._alarms:
            self._alarms[group] = self._runtime.alarm(partial(self._expire, group), monotonic=True)
        self._alarms[group].no_later_than(when)

    # Consumer groups

    def _consumer_heartbeat(self, request: ConsumerGroupHeartbeatRequest, respond: Respond) -> None:
        old = self.groups.get(request.group)
        try:
            consumer_members.check_request(request, self.config)
            group = old if isinstance(old, ConsumerGroup) else self._take_over(old, request)
            response = consumer_members.heartbeat(group, request)
        except ApiError as error:
            respond(ConsumerGroupHeartbeatResponse(error.code, error.message))
            return
        self.groups[group.name] = group
        tombstone: list[CoordinatorRecord] = []
        if isinstance(old, ClassicGroup):
            tombstone = [RemoveClassicGroupRecord(old.name)]
            for member in old.members.values():
                member.refuse_what_it_awaits(Error.REBALANCE_IN_PROGRESS)
        self._store_changes(
            group, lambda e: respond(request.refuse(e) if e else response), tombstone
        )

    def _take_over(
        self, old: ClassicGroup | None, request: ConsumerGroupHeartbeatRequest
    ) -> ConsumerGroup:
        """GroupMetadataManager.getOrMaybeCreateConsumerGroup. It is not yet the shard's own."""
        if request.member_epoch != JOIN_EPOCH:
            raise ApiError(Error.GROUP_ID_NOT_FOUND, self._why_not_found(request.group))
        group = self._consumer_group(self, request.group)
        if old and old.state is not GroupState.EMPTY:
            group.adopt(upgraded(old, self.config, self.metadata))
            group.check_room(request.member_id)
            self.emit(GroupConverted(old.name, "consumer"))
        return group

    def _serve_classic_member(
        self, group: ConsumerGroup, request: ClassicMemberRequest, respond: Respond
    ) -> None:
        response: object
        try:
            match request:
                case JoinGroupRequest():
                    response = classic_members.join(group, request)
                case SyncGroupRequest():
                    response = classic_members.sync(group, request)
                case HeartbeatRequest():
                    response = classic_members.heartbeat(group, request)
                case LeaveGroupRequest():
                    response = classic_members.leave(group, request)
        except ApiError as error:
            respond(request.refuse(error.code))
            return
        self._store_changes(group, lambda e: respond(request.refuse(e) if e else response))

    def _store_changes(
        self, group: ConsumerGroup, then: OnWritten, first: Sequence[CoordinatorRecord] = ()
    ) -> None:
        """Write what the group has just done, and downgrade it if only classic members are left."""
        records = [*first, *group.take_records()]
        if (reason := group.leaving_for_classic) is not None:
            record = downgraded(group, self.metadata, self.timestamp())
            records += [*group.tombstones(), record]
            self.emit(GroupConverted(group.name, "classic"))
            classic = self._new_classic_group(record)
            if reason:
                classic.rebalance(reason)

        def on_written(error: int) -> None:
            if error == Error.UNKNOWN_SERVER_ERROR:  # The log refused them, so they never happened.
                self._load(group.name)
            then(error)

        self._runtime.write(records, on_written)

    def _describe_consumer_group(self, name: str) -> ConsumerGroupDescribeResponse:
        if isinstance(group := self.groups.get(name), ConsumerGroup):
            return group.describe()
        return ConsumerGroupDescribeResponse(Error.GROUP_ID_NOT_FOUND, self._why_not_found(name))

    def _why_not_found(self, name: str) -> str:
        return f"group {name} {'is a classic group' if name in self.groups else 'does not exist'}"

    # Either kind

    def _allows_session(self, timeout_ms: int) -> bool:
        config = self.config
        return (
            config.group_min_session_timeout_ms <= timeout_ms <= config.group_max_session_timeout_ms
        )

    def _load(self, name: str) -> None:
        if stored := self._stored.consumer_groups.get(name):
            self.groups[name] = self._consumer_group(self, name, stored.snapshot())
        else:
            self._new_classic_group(self._stored.groups.get(name) or GroupRecord(name))

    def _new_classic_group(self, record: GroupRecord) -> ClassicGroup:
        self.groups[record.group] = group = self._classic_group(self, record)
        return group

    def _expire(self, name: str) -> None:
        if group := self.groups.get(name):
            group.expire()
        if isinstance(group, ConsumerGroup):
            self._store_changes(group, lambda error: None)

    def _check_commit(self, request: OffsetCommitRequest) -> int:
        # OffsetMetadataManager.validateOffsetCommit. A client that assigns partitions to itself
        # gets a group made for its offsets. One with a generation has outlived its group.
        if request.group not in self.groups:
            if request.generation >= 0:
                return Error.GROUP_ID_NOT_FOUND
            self._load(request.group)
        return self.groups[request.group].check_commit(request)

    def _check_transactional_commit(self, request: TxnOffsetCommitRequest) -> int:
        """KIP-447: a consumer that has been replaced cannot commit, even by a valid producer."""
        if request.group not in self.groups:
            if request.generation >= 0:
                return Error.ILLEGAL_GENERATION
            self._load(request.group)
        group = self.groups[request.group]
        anonymous = not request.member_id and request.instance_id is None
        if request.generation < 0 and (anonymous or _is_empty(group)):
            return 0  # Before KIP-447, a producer said nothing of the consumer.
        if isinstance(group, ClassicGroup):
            return group.check_member(request)
        error = group.check_epoch(request.member_id, request.generation)
        return Error.ILLEGAL_GENERATION if error == Error.STALE_MEMBER_EPOCH else error

    def _remove(self, group: Group) -> list[CoordinatorRecord]:
        """Drop a group, and return the records that make that last."""
        if alarm := self._alarms.pop(group.name, None):
            alarm.clear()
        del self.groups[group.name]
        epochs = group.tombstones() if isinstance(group, ConsumerGroup) else []
        return [*self.offsets.forget_group(group.name), *epochs, RemoveGroupRecord(group.name)]

    def _clean_up(self) -> None:
        """GroupCoordinatorShard.cleanupGroupMetadata: an empty group goes with its last offset."""
        for group in list(self.groups.values()):
            self.offsets.expire(group)
            if _is_empty(group) and not self.offsets.partitions(group.name):
                self._runtime.write(self._remove(group))


def _is_empty(group: Group) -> bool:
    """A classic group that has just lost its last member may still be waiting for a new one."""
    return group.state in (GroupState.EMPTY, ConsumerGroupState.EMPTY)
