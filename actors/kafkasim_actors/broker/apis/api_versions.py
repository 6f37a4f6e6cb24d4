"""ApiVersions. Frames on the bus have no versions, so the answer has only the features."""

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.api_versions import ApiVersionsRequest, ApiVersionsResponse


def api_versions(context: BrokerContext, request: ApiVersionsRequest, call: Call) -> None:
    call.reply(ApiVersionsResponse(0, context.transaction_version))
