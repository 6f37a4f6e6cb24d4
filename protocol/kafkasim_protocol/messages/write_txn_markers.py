"""WriteTxnMarkers: a coordinator, or an operator, ends a transaction in its partitions."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


class TxnMarker(NamedTuple):
    producer_id: int
    producer_epoch: int
    commit: bool
    coordinator_epoch: int
    partitions: tuple[str, ...]


@message
class WriteTxnMarkersResponse(NamedTuple):
    errors: tuple[tuple[int, ...], ...]  # For each marker, one for each of its partitions.


@message
class WriteTxnMarkersRequest(NamedTuple):
    markers: tuple[TxnMarker, ...]

    def refuse(self, error: int) -> WriteTxnMarkersResponse:
        return WriteTxnMarkersResponse(tuple((error,) * len(m.partitions) for m in self.markers))
