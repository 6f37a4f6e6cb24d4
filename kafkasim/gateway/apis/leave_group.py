"""LeaveGroup. On the bus, each request names one member."""

from kafkasim.gateway.apis.common import identity
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest

_MAX_REASON_LENGTH = 255


@api("LeaveGroup", key=13, oldest=0, newest=5)
async def leave_group(request: Struct, exchange: Exchange) -> Struct:
    if exchange.version < 3:
        return {"error_code": await _leave(request, exchange)}
    members = []
    # With no members there may still be an error about the group.
    for member in request["members"] or [{"member_id": ""}]:
        error = await _leave(request | member, exchange)
        if error not in (0, Error.UNKNOWN_MEMBER_ID, Error.FENCED_INSTANCE_ID):
            return {"error_code": error}
        members.append(member | {"error_code": error})
    return {"members": members if request["members"] else []}


async def _leave(request: Struct, exchange: Exchange) -> int:
    reason = (request.get("reason") or "")[:_MAX_REASON_LENGTH]
    return (await exchange.link.ask(LeaveGroupRequest(**identity(request), reason=reason))).error
