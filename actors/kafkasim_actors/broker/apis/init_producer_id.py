"""InitProducerId: hands out ids from blocks that the controller allocates."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.channel import Channel
from kafkasim_actors.runtime.server import Call, Handler
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.allocate_producer_ids import (
    PRODUCER_ID_BLOCK,
    AllocateProducerIdsRequest,
    AllocateProducerIdsResponse,
)
from kafkasim_protocol.messages.init_producer_id import (
    InitProducerIdRequest,
    InitProducerIdResponse,
)


class ProducerIdManager:
    """KIP-730. The controller logs each block before it answers, so no id is given out twice."""

    def __init__(self, context: BrokerContext, controller: Channel) -> None:
        self._context = context
        self._controller = controller
        self._block = range(0)
        self._allocating = False

    def new_producer_id(self) -> int:
        """Raises ApiError while it waits for a block."""
        if self._block:
            producer_id, self._block = self._block[0], self._block[1:]
            return producer_id
        if not self._allocating:
            self._allocating = True
            context = self._context
            allocate = AllocateProducerIdsRequest(context.broker_id, context.epoch)
            self._controller.send(allocate, context.config.request_timeout_ms, self._on_block)
        raise ApiError(Error.COORDINATOR_LOAD_IN_PROGRESS)

    def _on_block(self, response: AllocateProducerIdsResponse) -> None:
        self._allocating = False
        if not response.error:
            self._block = range(response.first, response.first + PRODUCER_ID_BLOCK)


def init_producer_id(
    context: BrokerContext,
    ids: ProducerIdManager,
    coordinator: Handler,
    request: InitProducerIdRequest,
    call: Call,
) -> None:
    """Any broker serves a producer that is only idempotent, and always with a new id."""
    if request.transactional_id is None:
        try:
            call.reply(InitProducerIdResponse(0, ids.new_producer_id()))
        except ApiError as error:
            call.reply(request.refuse(error.code))
    elif not request.transactional_id:
        call.reply(request.refuse(Error.INVALID_REQUEST))
    elif not 0 < request.transaction_timeout_ms <= context.config.transaction_max_timeout_ms:
        call.reply(request.refuse(Error.INVALID_TRANSACTION_TIMEOUT))
    else:
        coordinator(request, call)
