"""WriteTxnMarkers, by which an operator aborts a hanging transaction (KIP-664)."""

from kafkasim.gateway.apis.common import (
    errors_by_topic,
    partition_names,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.write_txn_markers import TxnMarker, WriteTxnMarkersRequest

_MARKERS_IN_A_TURN = 200  # Appending takes time, and others are waiting.


@api("WriteTxnMarkers", key=27, oldest=1, newest=1)
async def write_txn_markers(request: Struct, exchange: Exchange) -> Struct:
    markers = tuple(
        TxnMarker(
            producer_id=marker["producer_id"],
            producer_epoch=marker["producer_epoch"],
            commit=marker["transaction_result"],
            coordinator_epoch=marker["coordinator_epoch"],
            partitions=partition_names(marker["topics"], "name", "partition_indexes"),
        )
        for marker in request["markers"]
    )
    for marker in markers:
        exchange.client.observer.marker_forced(marker.producer_id)
    answers: list[tuple[int, ...]] = []
    for first in range(0, len(markers), _MARKERS_IN_A_TURN):
        some = markers[first : first + _MARKERS_IN_A_TURN]
        answers += (await exchange.link.ask(WriteTxnMarkersRequest(some))).errors
    errors: dict[int, dict[str, int]] = {}  # By producer id.
    for marker, codes in zip(markers, answers, strict=True):
        errors.setdefault(marker.producer_id, {}).update(zip(marker.partitions, codes, strict=True))
    return {
        "markers": [{"producer_id": n, "topics": errors_by_topic(e)} for n, e in errors.items()]
    }
