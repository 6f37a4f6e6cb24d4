"""ListGroups."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class ListedGroup(NamedTuple):
    group: str
    protocol_type: str
    state: str
    type: str  # classic or consumer.


@message
class ListGroupsResponse(NamedTuple):
    error: int
    groups: tuple[ListedGroup, ...] = ()


@message
class ListGroupsRequest(NamedTuple):
    def refuse(self, error: int) -> ListGroupsResponse:
        return ListGroupsResponse(error)
