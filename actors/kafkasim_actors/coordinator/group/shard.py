"""Kafka's GroupCoordinatorShard: it holds the groups, and routes each request to its group."""

import uuid
from collections.abc import Callable, Sequence

from kafkasim_actors.coordinator.group.classic_group import ClassicGroup, GroupState
from kafkasim_actors.coordinator.group.offsets import OffsetManager
from kafkasim_actors.coordinator.runtime import CoordinatorRuntime, OnWritten
from kafkasim_actors.events import Event
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.snapshots import GroupSnapshot
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import GroupResponse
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
from kafkasim_protocol.metadata.image import GroupImage
from kafkasim_protocol.metadata.records import CoordinatorRecord, GroupRecord, RemoveGroupRecord
from kafkasim_protocol.settings import BrokerConfig

GroupRequest = (
    JoinGroupRequest
    | SyncGroupRequest
    | HeartbeatRequest
    | LeaveGroupRequest
    | OffsetCommitRequest
    | OffsetFetchRequest
    | OffsetDeleteRequest
    | DescribeGroupsRequest
    | DeleteGroupsRequest
    | ListGroupsRequest
)


class GroupCoordinatorShard:
    """Only settled generations and offsets are stored. Sessions and rebalances start afresh."""

    def __init__(self, runtime: CoordinatorRuntime) -> None:
        self._runtime = runtime
        self._stored = GroupImage()
        self._offsets = OffsetManager(runtime, self._stored)
        self._new_group = runtime.seam(ClassicGroup)
        self._alarms: dict[str, Alarm] = {}
        self.groups: dict[str, ClassicGroup] = {}

    def handle(self, request: GroupRequest, respond: Callable[[object], None]) -> None:
        if isinstance(request, ListGroupsRequest):
            listed = (ListedGroup(g.name, g.protocol_type, g.state) for g in self.groups.values())
            respond(ListGroupsResponse(0, tuple(listed)))
            return
        group = self.groups.get(request.group)
        match request:
            case HeartbeatRequest() if group and request.group:
                respond(GroupResponse(group.heartbeat(request)))
            case OffsetCommitRequest():
                self._offsets.commit(request, self._check_commit, respond)
            case OffsetFetchRequest():
                self._offsets.fetch(request, respond)
            case DescribeGroupsRequest() if group:
                respond(group.describe())
            case DeleteGroupsRequest() if group and group.state is GroupState.EMPTY:
                records = self._remove(group)
                self._runtime.write_and_reply(records, request, GroupResponse(0), respond)
            case DeleteGroupsRequest() if group:
                respond(request.refuse(Error.NON_EMPTY_GROUP))
            case DescribeGroupsRequest() | DeleteGroupsRequest():
                respond(request.refuse(Error.GROUP_ID_NOT_FOUND))
            case _ if not request.group:  # Only the requests above may name the group "".
                respond(request.refuse(Error.INVALID_GROUP_ID))
            case JoinGroupRequest() if not self._allows_session(request.session_timeout_ms):
                respond(request.refuse(Error.INVALID_SESSION_TIMEOUT))
            case JoinGroupRequest() if group or not request.member_id:
                self._get_or_create(request.group).join(request, respond)
            case SyncGroupRequest() if group:
                group.sync(request, respond)
            case LeaveGroupRequest() if group:
                respond(GroupResponse(group.leave(request)))
            case OffsetDeleteRequest() if group:
                self._offsets.delete(group, request, respond)
            case OffsetDeleteRequest():
                respond(request.refuse(Error.GROUP_ID_NOT_FOUND))
            case _:
                respond(request.refuse(Error.UNKNOWN_MEMBER_ID))

    def snapshot(self) -> dict[str, GroupSnapshot]:
        return {
            name: GroupSnapshot(str(group.state), group.generation, len(group.members))
            for name, group in self.groups.items()
        }

    # What the runtime calls.

    def replay(self, record: CoordinatorRecord) -> None:
        self._stored.apply(record)

    def on_loaded(self) -> None:
        for name in (*self._stored.groups, *self._stored.offsets):
            self._get_or_create(name)
        self._runtime.every(self.config.offsets_retention_check_interval_ms * MS, self._clean_up)

    def on_unloaded(self) -> None:
        """GroupMetadataManager.onUnloaded: those who wait are sent to find the new coordinator."""
        for group in self.groups.values():
            for member in group.members.values():
                member.refuse_what_it_awaits(Error.NOT_COORDINATOR)

    def on_topic_deleted(self, topic: str) -> Sequence[CoordinatorRecord]:
        return self._offsets.forget_topic(topic)

    # What a group calls.

    @property
    def config(self) -> BrokerConfig:
        return self._runtime.config

    def now(self) -> int:
        return self._runtime.clock.now

    def timestamp(self) -> int:
        return self._runtime.timestamp

    def new_member_id(self, prefix: str) -> str:
        return f"{prefix}-{uuid.UUID(int=self._runtime.random.getrandbits(128), version=4)}"

    def emit(self, event: Event) -> None:
        self._runtime.emit(event)

    def store(self, record: GroupRecord, then: OnWritten | None) -> None:
        self._runtime.write([record], then)

    def wake(self, group: str, when: int) -> None:
        self._alarms[group].no_later_than(when)

    def _allows_session(self, timeout_ms: int) -> bool:
        config = self.config
        return (
            config.group_min_session_timeout_ms <= timeout_ms <= config.group_max_session_timeout_ms
        )

    def _get_or_create(self, name: str) -> ClassicGroup:
        if name not in self.groups:
            self._alarms[name] = self._runtime.alarm(lambda: self.groups[name].expire())
            stored = self._stored.groups.get(name) or GroupRecord(name)
            self.groups[name] = self._new_group(self, stored)
        return self.groups[name]

    def _check_commit(self, request: OffsetCommitRequest) -> int:
        # OffsetMetadataManager.validateOffsetCommit. A client that assigns partitions to itself
        # gets a group made for its offsets. One with a generation has outlived its group.
        if request.group not in self.groups and request.generation >= 0:
            return Error.ILLEGAL_GENERATION
        return self._get_or_create(request.group).check_commit(request)

    def _remove(self, group: ClassicGroup) -> list[CoordinatorRecord]:
        """Drop a group, and return the records that make that last."""
        self._alarms.pop(group.name).clear()
        del self.groups[group.name]
        return [*self._offsets.forget_group(group.name), RemoveGroupRecord(group.name)]

    def _clean_up(self) -> None:
        """GroupCoordinatorShard.cleanupGroupMetadata: an empty group goes with its last offset."""
        for group in list(self.groups.values()):
            self._offsets.expire(group)
            if group.state is GroupState.EMPTY and not self._stored.offsets.get(group.name):
                self._runtime.write(self._remove(group))
