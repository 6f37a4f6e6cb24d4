"""ElectLeaders."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import AdminResponse


@message
class ElectLeadersRequest(NamedTuple):
    partition: str | None  # None elects wherever it would change something.
    unclean: bool

    def refuse(self, error: int) -> AdminResponse:
        return AdminResponse(error)
