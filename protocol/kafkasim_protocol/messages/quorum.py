"""KRaft: what controllers say to each other. Every answer tells what its sender knows."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class Entry(NamedTuple):
    """Records that commit together. An offset in the quorum's log counts entries."""

    epoch: int
    records: tuple[bytes, ...]


@message
class QuorumResponse(NamedTuple):
    error: int
    epoch: int = -1
    leader: str | None = None
    granted: bool = False


@message
class VoteRequest(NamedTuple):
    candidate: str
    epoch: int
    last_epoch: int
    end_offset: int
    pre_vote: bool

    def refuse(self, error: int) -> QuorumResponse:
        return QuorumResponse(error)


@message
class BeginQuorumEpochRequest(NamedTuple):
    leader: str
    epoch: int

    def refuse(self, error: int) -> QuorumResponse:
        return QuorumResponse(error)


@message
class EndQuorumEpochRequest(NamedTuple):
    leader: str
    epoch: int
    successors: tuple[str, ...]  # The most up to date first.

    def refuse(self, error: int) -> QuorumResponse:
        return QuorumResponse(error)


@message
class QuorumFetchResponse(NamedTuple):
    error: int
    epoch: int = -1
    leader: str | None = None
    high_watermark: int = 0
    entries: tuple[Entry, ...] = ()
    # An epoch and its end: where the logs diverge or, with a snapshot, how far that reaches.
    position: tuple[int, int] | None = None
    snapshot: tuple[bytes, ...] | None = None


@message
class QuorumFetchRequest(NamedTuple):
    follower: str
    epoch: int
    offset: int
    last_epoch: int
    max_wait_ms: int

    def refuse(self, error: int) -> QuorumFetchResponse:
        return QuorumFetchResponse(error)


@message
class ObserverFetchRequest(NamedTuple):
    """A fetch by a controller that has no vote. It counts towards no majority."""

    fetch: QuorumFetchRequest

    def refuse(self, error: int) -> QuorumFetchResponse:
        return QuorumFetchResponse(error)
