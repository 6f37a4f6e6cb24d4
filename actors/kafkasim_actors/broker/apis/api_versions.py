"""ApiVersions. Frames on the bus have no versions, so the answer shows only that it is alive."""

from kafkasim_actors.runtime.server import Call
from kafkasim_protocol.messages.api_versions import ApiVersionsRequest, ApiVersionsResponse


def api_versions(request: ApiVersionsRequest, call: Call) -> None:
    call.reply(ApiVersionsResponse(0))
