"""ApiVersions."""

from typing import NamedTuple

from kafkasim_protocol.codec import message, tagged_from


@tagged_from("transaction_version")
class ApiVersionsResponse(NamedTuple):
    error: int
    transaction_version: int = 0  # The feature's level. At 2, clients follow KIP-890.


@message
class ApiVersionsRequest(NamedTuple):
    """Messages on the bus have no versions, so the answer has only the cluster's features."""

    def refuse(self, error: int) -> ApiVersionsResponse:
        return ApiVersionsResponse(error)
