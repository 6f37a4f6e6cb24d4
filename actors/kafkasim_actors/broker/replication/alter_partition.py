"""Carries leaders' ISR proposals to the controller, one request at a time."""

from collections.abc import Callable
from functools import partial

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol.messages.alter_partition import (
    AlterPartitionRequest,
    AlterPartitionResponse,
    IsrDecision,
    IsrProposal,
)

_RETRY_AFTER = 50 * MS


class AlterPartitionManager:
    """KIP-497: only the controller changes an ISR, so a deposed leader cannot shrink it."""

    def __init__(
        self, context: BrokerContext, on_decision: Callable[[IsrProposal, IsrDecision], None]
    ) -> None:
        self._context = context
        self._on_decision = on_decision
        self._channel = context.controller_channel()
        self._unsent: dict[str, IsrProposal] = {}
        self._busy = False

    def submit(self, proposal: IsrProposal) -> None:
        self._context.process.observer.proposed(proposal)
        self._unsent[proposal.partition] = proposal
        if not self._busy:
            self._busy = True
            self._context.process.call_later(0, self._send)

    def _send(self) -> None:
        context = self._context
        proposals, self._unsent = self._unsent, {}
        self._busy = bool(proposals)
        if proposals:
            request = AlterPartitionRequest(
                context.broker_id, context.epoch, (*proposals.values(),)
            )
            timeout_ms = context.config.request_timeout_ms
            self._channel.send(request, timeout_ms, partial(self._on_response, proposals))

    def _on_response(self, sent: dict[str, IsrProposal], response: AlterPartitionResponse) -> None:
        if response.error:
            self._unsent = sent | self._unsent
            self._context.process.call_later(_RETRY_AFTER, self._send)
            return
        for proposal, decision in zip(sent.values(), response.partitions, strict=True):
            self._on_decision(proposal, decision)
        self._send()
