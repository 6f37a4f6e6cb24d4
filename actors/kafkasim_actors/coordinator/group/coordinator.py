"""Routes group requests to their groups, and keeps committed offsets."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from kafkasim_actors.coordinator.group.administration import describe_group, topics_in_use
from kafkasim_actors.coordinator.group.group import ClassicGroup, GroupState
from kafkasim_actors.coordinator.group.offset_expiry import expired_offsets
from kafkasim_actors.events import Event, OffsetsExpired
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm, every
from kafkasim_actors.runtime.node import Process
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
from kafkasim_protocol.messages.offset_commit import OffsetCommitRequest, OffsetCommitResponse
from kafkasim_protocol.messages.offset_delete import OffsetDeleteRequest, OffsetDeleteResponse
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest, OffsetFetchResponse
from kafkasim_protocol.messages.sync_group import SyncGroupRequest
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import (
    GroupRecord,
    LogRecord,
    OffsetCommitRecord,
    RemoveGroupRecord,
    RemoveOffsetsRecord,
)
from kafkasim_protocol.names import topic_of
from kafkasim_protocol.settings import BrokerConfig

OFFSET_METADATA_MAX_BYTES = 4096

Respond = Callable[[Any], None]
Write = Callable[[Sequence[LogRecord], Callable[[], object]], None]


class GroupCoordinator:
    def __init__(
        self, process: Process, config: BrokerConfig, image: ClusterImage, write: Write
    ) -> None:
        self.config = config
        self._process = process
        self._image = image
        self._write = write
        self._new_group = process.seam(ClassicGroup)
        self._alarms: dict[str, Alarm] = {}
        self.groups: dict[str, ClassicGroup] = {}
        for name in (*image.groups.groups, *image.groups.offsets):
            self._get_or_create(name)
        every(process, config.offsets_retention_check_interval_ms * MS, self._expire_offsets)

    def handle(self, request: Any, respond: Respond) -> None:
        if isinstance(request, ListGroupsRequest):
            listed = (ListedGroup(g.name, g.protocol_type, g.state) for g in self.groups.values())
            respond(ListGroupsResponse(0, tuple(listed)))
            return
        group = self.groups.get(request.group)
        match request:
            case HeartbeatRequest() if group and request.group:
                respond(GroupResponse(group.heartbeat(request)))
            case OffsetCommitRequest():
                self._commit(request, respond)
            case OffsetFetchRequest():
                self._fetch_offsets(request, respond)
            case DescribeGroupsRequest() if group:
                respond(describe_group(group))
            case DeleteGroupsRequest() if group and group.state is GroupState.EMPTY:
                self._remove(group.name, partial(respond, GroupResponse(0)))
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
                self._delete_offsets(group, request, respond)
            case OffsetDeleteRequest():
                respond(request.refuse(Error.GROUP_ID_NOT_FOUND))
            case _:
                respond(request.refuse(Error.UNKNOWN_MEMBER_ID))

    def forget_topic(self, topic: str) -> list[LogRecord]:
        return [
            RemoveOffsetsRecord(group, partitions)
            for group, offsets in self._image.groups.offsets.items()
            if (partitions := tuple(name for name in offsets if topic_of(name) == topic))
        ]

    def now(self) -> int:
        return self._process.loop.now

    def new_member_id(self, prefix: str) -> str:
        return f"{prefix}-{uuid.UUID(int=self._process.random.getrandbits(128), version=4)}"

    def emit(self, event: Event) -> None:
        self._process.emit(event)

    def write(self, records: Sequence[LogRecord], then: Callable[[], object]) -> None:
        self._write(records, then)

    def wake(self, group: str, when: int) -> None:
        self._alarms[group].no_later_than(when)

    def _allows_session(self, timeout_ms: int) -> bool:
        config = self.config
        return (
            config.group_min_session_timeout_ms <= timeout_ms <= config.group_max_session_timeout_ms
        )

    def _get_or_create(self, name: str) -> ClassicGroup:
        if name not in self.groups:
            self._alarms[name] = Alarm(self._process, lambda: self.groups[name].expire())
            stored = self._image.groups.groups.get(name) or GroupRecord(name, 0, "", "", "", (), 0)
            self.groups[name] = self._new_group(self, stored, self._process.loop.epoch_ms)
        return self.groups[name]

    def _commit(self, request: OffsetCommitRequest, respond: Respond) -> None:
        existing = self._image.metadata.partitions
        known = tuple(offset for offset in request.partitions if offset.partition in existing)
        unknown = tuple(o.partition for o in request.partitions if o.partition not in existing)
        if not known:  # Kafka's broker answers this without the coordinator.
            respond(OffsetCommitResponse(0, unknown))
        elif request.group not in self.groups and request.generation >= 0:
            respond(OffsetCommitResponse(Error.ILLEGAL_GENERATION, unknown))
        elif error := self._get_or_create(request.group).check_commit(request):
            respond(OffsetCommitResponse(error, unknown))
        else:
            large = tuple(o.partition for o in known if len(o.metadata) > OFFSET_METADATA_MAX_BYTES)
            known = tuple(o for o in known if len(o.metadata) <= OFFSET_METADATA_MAX_BYTES)
            record = OffsetCommitRecord(
                request.group, known, self._process.timestamp, request.generation
            )
            self._write([record], partial(respond, OffsetCommitResponse(0, unknown, large)))

    def _fetch_offsets(self, request: OffsetFetchRequest, respond: Respond) -> None:
        stored = self._image.groups.offsets.get(request.group, {})
        wanted = stored if request.wanted is None else request.wanted
        offsets = tuple(stored[name][0] for name in wanted if name in stored)
        # Behind the writes in flight, so that nobody sees an offset that is not yet durable.
        self._write((), partial(respond, OffsetFetchResponse(0, offsets)))

    def _delete_offsets(
        self, group: ClassicGroup, request: OffsetDeleteRequest, respond: Respond
    ) -> None:
        in_use = topics_in_use(group)
        if in_use is None:
            respond(request.refuse(Error.NON_EMPTY_GROUP))
            return
        refused = {}
        for name in request.unwanted:
            if name not in self._image.metadata.partitions:
                refused[name] = Error.UNKNOWN_TOPIC_OR_PARTITION
            elif topic_of(name) in in_use:
                refused[name] = Error.GROUP_SUBSCRIBED_TO_TOPIC
        unwanted = set(request.unwanted).difference(refused)
        gone = tuple(p for p in self._image.groups.offsets.get(group.name, ()) if p in unwanted)
        response = OffsetDeleteResponse(0, tuple(refused.items()))
        records = [RemoveOffsetsRecord(group.name, gone)] if gone else []
        self._write(records, partial(respond, response))

    def _remove(self, name: str, then: Callable[[], object]) -> None:
        self._write([RemoveGroupRecord(name)], then)
        self._alarms.pop(name).clear()
        del self.groups[name]

    def _expire_offsets(self) -> None:
        cutoff = self._process.timestamp - self.config.offsets_retention_minutes * 60_000
        for name, group in list(self.groups.items()):
            if expired := expired_offsets(group, self._image.groups, cutoff):
                self._write([RemoveOffsetsRecord(name, expired)], lambda: None)
                self.emit(OffsetsExpired(name, expired))
            if group.state is GroupState.EMPTY and not self._image.groups.offsets.get(name):
                self._remove(name, lambda: None)
