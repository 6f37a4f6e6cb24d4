"""Passes admin and group requests on to the controller, and its answers back."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.errors import NO_REPLY, Error
from kafkasim_protocol.messages import Request
from kafkasim_protocol.messages.join_group import JoinGroupRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest

# A join or sync rightly waits on other members. Its client's own timeout bounds it.
_AS_LONG_AS_IT_TAKES_MS = 1 << 40
_UNAVAILABLE = NO_REPLY | {Error.NOT_CONTROLLER}


class _Outcome(Protocol):
    @property
    def error(self) -> int: ...


R = TypeVar("R", bound=_Outcome)


class Forwarder:
    """For admin requests this is Kafka's ForwardingManager (KIP-590)."""

    def __init__(self, context: BrokerContext) -> None:
        self._context = context
        self._admin = context.controller_channel()
        self._groups = context.controller_channel()

    def admin(self, request: Request[object], call: Call) -> None:
        self._admin.send(request, self._context.config.request_timeout_ms, call.reply)

    def group(self, request: Request[_Outcome], call: Call) -> None:
        self.ask_coordinator(request, call.reply)

    def ask_coordinator(self, request: Request[R], on_reply: Callable[[R], None]) -> None:
        def answer(response: R) -> None:
            if response.error in _UNAVAILABLE:
                response = request.refuse(Error.COORDINATOR_NOT_AVAILABLE)
            on_reply(response)

        waits = isinstance(request, JoinGroupRequest | SyncGroupRequest)
        timeout_ms = self._context.config.offsets_commit_timeout_ms
        self._groups.send(request, _AS_LONG_AS_IT_TAKES_MS if waits else timeout_ms, answer)

    def on_controller_lost(self) -> None:
        """Fail the joins that would otherwise wait for ever on a controller out of reach."""
        self._groups.close()
