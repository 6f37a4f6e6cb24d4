"""How a consumer group serves members that still speak the classic protocol (KIP-848).

None of them leads, and none waits for another. A join is one step of that member's
reconciliation, its member epoch stands in for the generation, and a sync fetches the result.
Each function raises ApiError, having changed nothing, where Kafka refuses the request.
"""

from kafkasim_actors.coordinator.group.consumer_group import ConsumerGroup, Timeout
from kafkasim_protocol.consumer_protocol import (
    PROTOCOL_TYPE,
    decode_subscription,
    encode_assignment,
)
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import GroupResponse
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import JoinGroupRequest, JoinGroupResponse
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest, SyncGroupResponse
from kafkasim_protocol.metadata.records import MemberState, SubscriptionRecord


def join(group: ConsumerGroup, request: JoinGroupRequest) -> JoinGroupResponse:
    """GroupMetadataManager.classicGroupJoinToConsumerGroup."""
    group.check_room(request.member_id)
    _check_protocols(group, request)
    member_id = request.member_id or group.shard.random_id()
    if not request.member_id and request.instance_id is None:
        return JoinGroupResponse(Error.MEMBER_ID_REQUIRED, member_id)
    try:
        subscription = decode_subscription(request.protocols[0].metadata)
    except ValueError:
        raise ApiError(Error.UNKNOWN_SERVER_ERROR) from None
    old = _identify(group, request, member_id)
    member = old._replace(
        instance_id=request.instance_id or old.instance_id,
        client_id=request.client_id,
        topics=tuple(sorted(set(subscription.topics))),
        rebalance_timeout_ms=request.rebalance_timeout_ms,
        session_timeout_ms=request.session_timeout_ms,
        protocols=request.protocols,
    )
    replaces_a_consumer = member_id in group.members and not old.classic
    reason = group.subscribe(old, member)
    if replaces_a_consumer and group.may_downgrade():
        group.leaving_for_classic = reason or ""
    else:
        group.update_target(reason)
    group.reconcile(member, group.shard.metadata.with_ids(subscription.owned))
    group.clear_timeout(member_id, Timeout.JOIN)
    group.set_timeout(member_id, Timeout.SESSION, member.session_timeout_ms)
    group.set_timeout(member_id, Timeout.SYNC, member.rebalance_timeout_ms)
    return JoinGroupResponse(
        error=0,
        member_id=member_id,
        generation=group.image.current[member_id].epoch,
        protocol=request.protocols[0].name,
    )


def sync(group: ConsumerGroup, request: SyncGroupRequest) -> SyncGroupResponse:
    """GroupMetadataManager.classicGroupSyncToConsumerGroup."""
    member = _member(group, request)
    agreed = request.protocol_type in (None, PROTOCOL_TYPE)
    if not (agreed and request.protocol in (None, member.protocols[0].name)):
        raise ApiError(Error.INCONSISTENT_GROUP_PROTOCOL)
    current = group.image.current[member.member_id]
    # One that has partitions to give up is behind the group's epoch, and must be told which.
    if current.epoch < group.image.epoch and current.state != MemberState.UNREVOKED_PARTITIONS:
        return SyncGroupResponse(_ask_to_rejoin(group, member))
    group.clear_timeout(member.member_id, Timeout.SYNC)
    group.set_timeout(member.member_id, Timeout.SESSION, member.session_timeout_ms)
    return SyncGroupResponse(
        0, encode_assignment(group.shard.metadata.with_names(current.assigned))
    )


def heartbeat(group: ConsumerGroup, request: HeartbeatRequest) -> GroupResponse:
    """GroupMetadataManager.classicGroupHeartbeatToConsumerGroup."""
    member = _member(group, request)
    group.set_timeout(member.member_id, Timeout.SESSION, member.session_timeout_ms)
    image, current = group.image, group.image.current[member.member_id]
    if current.state == MemberState.UNRELEASED_PARTITIONS:
        # It is left alone until all that it waits for is free, as each join may cost it a pause.
        awaited = set(image.targets[member.member_id]).difference(current.assigned)
        can_move = awaited.isdisjoint(image.owners)
    else:
        can_move = current.state == MemberState.UNREVOKED_PARTITIONS
    if can_move or current.epoch < image.epoch:
        return GroupResponse(_ask_to_rejoin(group, member))
    return GroupResponse(0)


def leave(group: ConsumerGroup, request: LeaveGroupRequest) -> GroupResponse:
    """GroupMetadataManager.classicGroupLeaveToConsumerGroup. It serves for any kind of member."""
    member_id = request.member_id
    if not member_id and request.instance_id:  # An operator removes a static member so.
        static = group.static_member(request.instance_id)
        member_id = static.member_id if static else ""
    group.remove(
        group.member(member_id, request.instance_id).member_id, request.reason or "it left"
    )
    return GroupResponse(0)


def _check_protocols(group: ConsumerGroup, request: JoinGroupRequest) -> None:
    """ConsumerGroup.supportsClassicProtocols, so that the group could go back to being classic."""
    common = {protocol.name for protocol in request.protocols}
    for member in group.members.values():
        if member.classic:
            common &= {protocol.name for protocol in member.protocols}
    if request.protocol_type != PROTOCOL_TYPE or not common:
        raise ApiError(Error.INCONSISTENT_GROUP_PROTOCOL)


def _identify(
    group: ConsumerGroup, request: JoinGroupRequest, member_id: str
) -> SubscriptionRecord:
    if request.instance_id is not None:
        if request.member_id:
            return group.member(member_id, request.instance_id)
        if holder := group.static_member(request.instance_id):
            return group.replace_static(holder, member_id)
    return group.members.get(member_id) or SubscriptionRecord(group.name, member_id)


def _member(
    group: ConsumerGroup, request: SyncGroupRequest | HeartbeatRequest
) -> SubscriptionRecord:
    member = group.member(request.member_id, request.instance_id)
    if not member.classic:
        raise ApiError(Error.UNKNOWN_MEMBER_ID)
    if error := group.check_epoch(member.member_id, request.generation):
        raise ApiError(error)
    return member


def _ask_to_rejoin(group: ConsumerGroup, member: SubscriptionRecord) -> int:
    if not group.has_timeout(member.member_id, Timeout.JOIN):
        group.set_timeout(member.member_id, Timeout.JOIN, member.rebalance_timeout_ms)
    return Error.REBALANCE_IN_PROGRESS
