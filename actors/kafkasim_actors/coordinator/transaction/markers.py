"""Kafka's TransactionMarkerChannelManager: gets a marker into each partition of a transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.channel import BROKER_PORT, Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.write_txn_markers import (
    TxnMarker,
    WriteTxnMarkersRequest,
    WriteTxnMarkersResponse,
)
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.names import NO_LEADER, broker_name
from kafkasim_protocol.settings import BrokerConfig, ClientConfig

# Kafka tries again at once, which would only fill a run with frames.
RETRY_BACKOFF = 50 * MS
_SUPERSEDED = (Error.INVALID_PRODUCER_EPOCH, Error.TRANSACTION_COORDINATOR_FENCED)


class Cluster(Protocol):
    @property
    def config(self) -> BrokerConfig: ...

    @property
    def image(self) -> MetadataImage: ...


@dataclass(eq=False)
class Delivery:
    """One transaction's markers on their way."""

    marker: TxnMarker
    unmarked: dict[str, None]
    then: Callable[[], object]
    cancelled: bool = False


_Parts = dict[Delivery, list[str]]


class MarkerChannels:
    """One for a node. Each broker has one request in flight, and the next takes all that waits."""

    def __init__(self, process: Process, cluster: Cluster) -> None:
        self._process = process
        self._cluster = cluster
        self._channels: dict[int, Channel] = {}
        self._queues: dict[int, _Parts] = {}

    def deliver(self, delivery: Delivery) -> None:
        self._route(delivery, list(delivery.unmarked))

    def _route(self, delivery: Delivery, partitions: list[str]) -> None:
        if delivery.cancelled:
            return
        image, leaderless = self._cluster.image, []
        for name in partitions:
            state = image.partitions.get(name)
            if state is None:  # Its topic has been deleted.
                del delivery.unmarked[name]
            elif state.leader == NO_LEADER:
                leaderless.append(name)
            else:
                self._queues.setdefault(state.leader, {}).setdefault(delivery, []).append(name)
        self._go_on(delivery, leaderless)
        for broker in list(self._queues):
            self._send(broker)

    def _go_on(self, delivery: Delivery, again: list[str]) -> None:
        """There is no giving up: readers of these partitions wait for as long as this takes."""
        if again:
            self._process.call_later(RETRY_BACKOFF, self._route, delivery, again)
        elif not delivery.unmarked and not delivery.cancelled:
            delivery.then()

    def _send(self, broker: int) -> None:
        if broker not in self._channels:
            name = broker_name(broker)
            self._channels[broker] = Channel(self._process, name, BROKER_PORT, ClientConfig())
        channel = self._channels[broker]
        if channel.pending:
            return
        parts = {d: names for d, names in self._queues.pop(broker, {}).items() if not d.cancelled}
        if parts:
            markers = (d.marker._replace(partitions=tuple(names)) for d, names in parts.items())
            request = WriteTxnMarkersRequest(tuple(markers))
            timeout_ms = self._cluster.config.request_timeout_ms
            channel.send(request, timeout_ms, partial(self._on_answer, broker, parts))

    def _on_answer(self, broker: int, parts: _Parts, response: WriteTxnMarkersResponse) -> None:
        for (delivery, names), errors in zip(parts.items(), response.errors, strict=True):
            again = []
            for name, error in zip(names, errors, strict=True):
                if error in _SUPERSEDED:  # A later coordinator has taken it from here.
                    delivery.cancelled = True
                elif error:
                    again.append(name)
                else:
                    del delivery.unmarked[name]
            self._go_on(delivery, again)
        self._send(broker)
