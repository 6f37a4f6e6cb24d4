"""IncrementalAlterConfigs."""

from typing import NamedTuple

from kafkasim_protocol.codec import tagged_from
from kafkasim_protocol.messages.common import AdminResponse


@tagged_from("replaces")
class IncrementalAlterConfigsRequest(NamedTuple):
    resource: str
    configs: dict[str, str | None]  # None removes an override.
    validate_only: bool = False
    replaces: bool = False  # As the older AlterConfigs does, remove every other override.

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
