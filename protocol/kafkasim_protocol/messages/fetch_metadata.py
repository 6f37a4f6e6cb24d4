"""FetchMetadata, which in Kafka is a Fetch of the metadata log."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class FetchMetadataResponse(NamedTuple):
    error: int
    snapshot: bool = False  # The records replace all that the broker knows.
    records: tuple[bytes, ...] = ()


@message
class FetchMetadataRequest(NamedTuple):
    """A broker's long poll of the committed metadata log."""

    offset: int
    max_wait_ms: int

    def refuse(self, error: int) -> FetchMetadataResponse:
        return FetchMetadataResponse(error)
