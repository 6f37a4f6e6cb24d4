"""IncrementalAlterConfigs."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import AdminResponse


@message
class IncrementalAlterConfigsRequest(NamedTuple):
    resource: str
    configs: dict[str, str | None]  # None removes an override.
    validate_only: bool = False

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
