"""FindCoordinator."""

from typing import NamedTuple

from kafkasim_protocol.codec import message, tagged_from


@message
class FindCoordinatorResponse(NamedTuple):
    error: int
    broker: int = -1


@tagged_from("transactional")
class FindCoordinatorRequest(NamedTuple):
    group: str
    transactional: bool = False  # Then `group` is a transactional id.

    def refuse(self, error: int) -> FindCoordinatorResponse:
        return FindCoordinatorResponse(error)
