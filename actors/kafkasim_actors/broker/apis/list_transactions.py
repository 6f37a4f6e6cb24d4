"""ListTransactions, by way of the controller. Each broker lists its share, as with groups."""

from kafkasim_actors.broker.apis.find_coordinator import forwarder_for
from kafkasim_actors.broker.apis.forwarding import Forwarder
from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.list_transactions import (
    ListTransactionsRequest,
    ListTransactionsResponse,
)


def list_transactions(
    context: BrokerContext, forwarder: Forwarder, request: ListTransactionsRequest, call: Call
) -> None:
    def answer(response: ListTransactionsResponse) -> None:
        image, here = context.image, context.broker_id
        own = (t for t in response.transactions if forwarder_for(image, t.transactional_id) == here)
        call.reply(response._replace(transactions=tuple(own)))

    forwarder.ask_coordinator(request, answer)
