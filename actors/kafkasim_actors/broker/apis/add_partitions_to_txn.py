"""AddPartitionsToTxn: the coordinator hears of it only if every partition exists."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call, Handler
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.add_partitions_to_txn import (
    AddPartitionsToTxnRequest,
    AddPartitionsToTxnResponse,
)


def add_partitions_to_txn(
    context: BrokerContext, coordinator: Handler, request: AddPartitionsToTxnRequest, call: Call
) -> None:
    if unknown := tuple(
        name for name in request.partitions if name not in context.image.partitions
    ):
        call.reply(AddPartitionsToTxnResponse(Error.OPERATION_NOT_ATTEMPTED, unknown))
    else:
        coordinator(request, call)
