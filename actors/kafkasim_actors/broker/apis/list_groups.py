"""ListGroups. A client asks every broker, so each lists only the groups that it coordinates."""

from typing import Any

from kafkasim_actors.broker.apis.discovery import coordinator_for
from kafkasim_actors.broker.apis.forwarding import Forwarder
from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.list_groups import ListGroupsRequest


def list_groups(
    context: BrokerContext, forwarder: Forwarder, request: ListGroupsRequest, call: Call
) -> None:
    class OwnGroupsOnly(Call):
        def reply(self, response: Any, payload_size: int = 0) -> None:
            image, here = context.image, context.broker_id
            own = (each for each in response.groups if coordinator_for(image, each.group) == here)
            call.reply(response._replace(groups=tuple(own)))

    forwarder.group(request, OwnGroupsOnly(call.connection, call.correlation))
