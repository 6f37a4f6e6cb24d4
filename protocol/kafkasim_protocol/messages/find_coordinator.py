"""FindCoordinator."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class FindCoordinatorResponse(NamedTuple):
    error: int
    broker: int = -1


@message
class FindCoordinatorRequest(NamedTuple):
    group: str

    def refuse(self, error: int) -> FindCoordinatorResponse:
        return FindCoordinatorResponse(error)
