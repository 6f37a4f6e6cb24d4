"""Tells each live broker who leads. One whose node is gone is told nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from kafkasim_actors.controller.metadata_feed import MetadataFeed
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.channel import CONTROL_PLANE_PORT, Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.messages.common import ControlResponse
from kafkasim_protocol.messages.update_metadata import UpdateMetadataRequest
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import LogRecord
from kafkasim_protocol.names import broker_name
from kafkasim_protocol.settings import ClientConfig

_TIMEOUT_MS = 30_000
_RETRY_AFTER = 100 * MS


@dataclass
class _Recipient:
    thread: Process
    channel: Channel
    broker_epoch: int
    offset: int = 0
    busy: bool = False


class MetadataPusher:
    def __init__(self, thread: Process, committed: MetadataImage) -> None:
        self._thread = thread
        self._image = committed
        self._feed = MetadataFeed(committed)
        self._recipients: dict[tuple[int, int], _Recipient] = {}  # By broker id and epoch.

    def publish(self, records: Sequence[LogRecord]) -> None:
        if not self._feed.add(records) and self._recipients:
            return
        live = [(b.broker_id, b.epoch) for b in self._image.brokers.values() if not b.fenced]
        for gone in [key for key in self._recipients if key not in live]:
            self._recipients.pop(gone).thread.end()
        for broker_id, epoch in live:
            if (broker_id, epoch) not in self._recipients:
                thread = self._thread.fork()
                channel = Channel(
                    thread, broker_name(broker_id), CONTROL_PLANE_PORT, ClientConfig()
                )
                self._recipients[broker_id, epoch] = _Recipient(thread, channel, epoch)
            self._push(self._recipients[broker_id, epoch])

    def _push(self, recipient: _Recipient) -> None:
        end = self._image.offset
        if not recipient.busy and recipient.offset < end:
            recipient.busy = True
            snapshot, records = self._feed.since(recipient.offset)
            # With the epochs a broker can refuse a deposed controller, and what was meant for an
            # earlier life of its own (KIP-380).
            request = UpdateMetadataRequest(
                controller=self._thread.name,
                controller_epoch=self._image.controller.epoch,
                broker_epoch=recipient.broker_epoch,
                end_offset=end,
                snapshot=snapshot,
                records=records,
            )
            recipient.channel.send(request, _TIMEOUT_MS, partial(self._on_reply, recipient, end))

    def _on_reply(self, recipient: _Recipient, end: int, response: ControlResponse) -> None:
        def go_on() -> None:
            recipient.busy = False
            self._push(recipient)

        # After a failure there is no knowing what it has, so it gets everything.
        recipient.offset = 0 if response.error else end
        recipient.thread.call_later(_RETRY_AFTER if response.error else 0, go_on)
