"""ListGroups, by way of the controller. A client asks every broker, so each lists its share."""

from kafkasim_actors.broker.apis.find_coordinator import forwarder_for
from kafkasim_actors.broker.apis.forwarding import Forwarder
from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.list_groups import ListGroupsRequest, ListGroupsResponse


def list_groups(
    context: BrokerContext, forwarder: Forwarder, request: ListGroupsRequest, call: Call
) -> None:
    def answer(response: ListGroupsResponse) -> None:
        image, here = context.image, context.broker_id
        own = (each for each in response.groups if forwarder_for(image, each.group) == here)
        call.reply(response._replace(groups=tuple(own)))

    forwarder.ask_coordinator(request, answer)
