"""The classic group protocol, and committed offsets."""

from typing import NamedTuple

from kafkasim_protocol.codec import message

NO_GENERATION = -1


class GroupProtocol(NamedTuple):
    name: str
    metadata: bytes  # Opaque to the coordinator.


class JoinedMember(NamedTuple):
    member_id: str
    instance_id: str | None
    metadata: bytes


@message
class JoinGroupResponse(NamedTuple):
    error: int
    member_id: str = ""
    generation: int = NO_GENERATION
    protocol: str = ""
    leader: str = ""
    members: tuple[JoinedMember, ...] = ()
    skip_assignment: bool = False


@message
class JoinGroupRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    client_id: str
    session_timeout_ms: int
    rebalance_timeout_ms: int
    protocol_type: str
    protocols: tuple[GroupProtocol, ...]

    def refuse(self, error: int) -> JoinGroupResponse:
        return JoinGroupResponse(error, self.member_id)


@message
class SyncGroupResponse(NamedTuple):
    error: int
    assignment: bytes = b""


@message
class SyncGroupRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    generation: int
    assignments: dict[str, bytes]
    protocol_type: str | None = None
    protocol: str | None = None

    def refuse(self, error: int) -> SyncGroupResponse:
        return SyncGroupResponse(error)


@message
class GroupResponse(NamedTuple):
    error: int


@message
class HeartbeatRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    generation: int

    def refuse(self, error: int) -> GroupResponse:
        return GroupResponse(error)


@message
class LeaveGroupRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    reason: str

    def refuse(self, error: int) -> GroupResponse:
        return GroupResponse(error)


class CommittedOffset(NamedTuple):
    partition: str
    offset: int
    leader_epoch: int = -1
    metadata: str = ""


@message
class OffsetCommitResponse(NamedTuple):
    error: int
    unknown_partitions: tuple[str, ...] = ()
    metadata_too_large: tuple[str, ...] = ()


@message
class OffsetCommitRequest(NamedTuple):
    group: str
    member_id: str
    instance_id: str | None
    generation: int
    partitions: tuple[CommittedOffset, ...]

    def refuse(self, error: int) -> OffsetCommitResponse:
        return OffsetCommitResponse(error)


@message
class OffsetFetchResponse(NamedTuple):
    error: int
    partitions: tuple[CommittedOffset, ...] = ()


@message
class OffsetFetchRequest(NamedTuple):
    group: str
    wanted: tuple[str, ...] | None  # None asks for all.

    def refuse(self, error: int) -> OffsetFetchResponse:
        return OffsetFetchResponse(error)


@message
class OffsetDeleteResponse(NamedTuple):
    error: int
    refused: tuple[tuple[str, int], ...] = ()  # Partitions, each with its error.


@message
class OffsetDeleteRequest(NamedTuple):
    group: str
    unwanted: tuple[str, ...]

    def refuse(self, error: int) -> OffsetDeleteResponse:
        return OffsetDeleteResponse(error)


class ListedGroup(NamedTuple):
    group: str
    protocol_type: str
    state: str


@message
class ListGroupsResponse(NamedTuple):
    error: int
    groups: tuple[ListedGroup, ...] = ()


@message
class ListGroupsRequest(NamedTuple):
    def refuse(self, error: int) -> ListGroupsResponse:
        return ListGroupsResponse(error)


class DescribedMember(NamedTuple):
    member_id: str
    instance_id: str | None
    client_id: str
    metadata: bytes
    assignment: bytes


@message
class DescribeGroupsResponse(NamedTuple):
    error: int
    state: str = ""
    protocol_type: str = ""
    protocol: str = ""
    members: tuple[DescribedMember, ...] = ()


@message
class DescribeGroupsRequest(NamedTuple):
    group: str

    def refuse(self, error: int) -> DescribeGroupsResponse:
        return DescribeGroupsResponse(error)


@message
class DeleteGroupsRequest(NamedTuple):
    group: str

    def refuse(self, error: int) -> GroupResponse:
        return GroupResponse(error)


GROUP_REQUESTS = (
    JoinGroupRequest,
    SyncGroupRequest,
    HeartbeatRequest,
    LeaveGroupRequest,
    OffsetCommitRequest,
    OffsetFetchRequest,
    OffsetDeleteRequest,
    DescribeGroupsRequest,
    DeleteGroupsRequest,
)
