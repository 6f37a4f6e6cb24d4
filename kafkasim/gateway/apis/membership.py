"""The classic group protocol: JoinGroup, SyncGroup, Heartbeat and LeaveGroup."""

from contextlib import suppress

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.consumer_protocol import decode_assignment
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import GroupProtocol, JoinGroupRequest
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest

_MAX_REASON_LENGTH = 255


def identity(request: Struct) -> tuple[str, str, str | None]:
    return request["group_id"], request["member_id"], request.get("group_instance_id")


@api(11, "JoinGroup", 0, 9)
async def join_group(request: Struct, exchange: Exchange) -> Struct:
    session_timeout: int = request["session_timeout"]
    message = JoinGroupRequest(
        *identity(request),
        exchange.client.name,
        session_timeout,
        max(request.get("rebalance_timeout", session_timeout), 1),
        request["protocol_type"],
        tuple(GroupProtocol(each["name"], each["metadata"]) for each in request["protocols"]),
    )
    joined = await exchange.link.ask(message)
    if joined.error == Error.MEMBER_ID_REQUIRED and exchange.version < 4:  # Before KIP-394.
        joined = await exchange.link.ask(message._replace(member_id=joined.member_id))
    if not joined.error:
        exchange.client.joins(message.group)
    if joined.skip_assignment and exchange.version < 9 and joined.leader == joined.member_id:
        # Before KIP-814, a leader that must not assign is told that it does not lead.
        joined = joined._replace(leader="", members=())
    return {
        "error_code": joined.error,
        "generation_id": joined.generation,
        "protocol_type": None if joined.error else message.protocol_type,
        "protocol_name": joined.protocol,
        "leader": joined.leader,
        "skip_assignment": joined.skip_assignment,
        "member_id": joined.member_id,
        "members": [
            {"member_id": m.member_id, "group_instance_id": m.instance_id, "metadata": m.metadata}
            for m in joined.members
        ],
    }


@api(14, "SyncGroup", 0, 5)
async def sync_group(request: Struct, exchange: Exchange) -> Struct:
    protocol = request.get("protocol_type"), request.get("protocol_name")
    if exchange.version >= 5 and None in protocol:
        return {"error_code": Error.INCONSISTENT_GROUP_PROTOCOL}
    assignments = {each["member_id"]: each["assignment"] for each in request["assignments"]}
    synced = await exchange.link.ask(
        SyncGroupRequest(*identity(request), request["generation_id"], assignments, *protocol)
    )
    if not synced.error:
        with suppress(ValueError):  # Not every group is one of consumers.
            partitions = decode_assignment(synced.assignment)
            exchange.client.reads.assigned(request["group_id"], partitions)
    return {
        "error_code": synced.error,
        "protocol_type": request.get("protocol_type"),
        "protocol_name": request.get("protocol_name"),
        "assignment": synced.assignment,
    }


@api(12, "Heartbeat", 0, 4)
async def heartbeat(request: Struct, exchange: Exchange) -> Struct:
    message = HeartbeatRequest(*identity(request), request["generation_id"])
    return {"error_code": (await exchange.link.ask(message)).error}


@api(13, "LeaveGroup", 0, 5)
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


@api(68, "ConsumerGroupHeartbeat", 0, 1)
async def consumer_group_heartbeat(request: Struct, exchange: Exchange) -> Struct:
    """Refused as by a Kafka that has it switched off. Were it unlisted, librdkafka would hang."""
    advice = "the KIP-848 protocol, which is not supported; use group.protocol=classic"
    exchange.warn(f"it asked for {advice}")
    return outcome(Error.UNSUPPORTED_VERSION, f"kafkasim was asked for {advice}")


async def _leave(request: Struct, exchange: Exchange) -> int:
    reason = (request.get("reason") or "")[:_MAX_REASON_LENGTH]
    return (await exchange.link.ask(LeaveGroupRequest(*identity(request), reason))).error
