"""DescribeGroups."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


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
