"""ApiVersions."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class ApiVersionsResponse(NamedTuple):
    error: int


@message
class ApiVersionsRequest(NamedTuple):
    """Messages on the bus have no versions, so the answer only shows that the broker is there."""

    def refuse(self, error: int) -> ApiVersionsResponse:
        return ApiVersionsResponse(error)
