"""Passes admin and group requests on to the controller, and its answers back."""

from typing import Any

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import NO_REPLY, Error
from kafkasim_protocol.messages.join_group import JoinGroupRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest

# A join or sync rightly waits on other members. Its client's own timeout bounds it.
_AS_LONG_AS_IT_TAKES_MS = 1 << 40
_UNAVAILABLE = NO_REPLY | {Error.NOT_CONTROLLER}


class Forwarder:
    def __init__(self, context: BrokerContext) -> None:
        self._context = context
        self._admin = context.controller_channel()
        self._groups = context.controller_channel()

    def admin(self, request: Any, call: Call) -> None:
        self._admin.send(request, self._context.config.request_timeout_ms, call.reply)

    def group(self, request: Any, call: Call) -> None:
        def answer(response: Any) -> None:
            if response.error in _UNAVAILABLE:
                response = request.refuse(Error.COORDINATOR_NOT_AVAILABLE)
            call.reply(response)

        waits = isinstance(request, JoinGroupRequest | SyncGroupRequest)
        timeout_ms = self._context.config.offsets_commit_timeout_ms
        self._groups.send(request, _AS_LONG_AS_IT_TAKES_MS if waits else timeout_ms, answer)

    def on_controller_lost(self) -> None:
        """Fail the joins that would otherwise wait for ever on a controller out of reach."""
        self._groups.close()
