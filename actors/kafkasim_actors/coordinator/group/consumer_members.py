"""How a member that speaks the consumer protocol is served: ConsumerGroupHeartbeat."""

from kafkasim_actors.coordinator.group.consumer_group import ConsumerGroup, Timeout
from kafkasim_actors.events import StaticMemberLeft
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.consumer_group_heartbeat import (
    JOIN_EPOCH,
    LEAVE_EPOCH,
    STATIC_LEAVE_EPOCH,
    ConsumerGroupHeartbeatRequest,
    ConsumerGroupHeartbeatResponse,
)
from kafkasim_protocol.metadata.records import CurrentAssignmentRecord, SubscriptionRecord
from kafkasim_protocol.patterns import matching
from kafkasim_protocol.settings import BrokerConfig


def check_request(request: ConsumerGroupHeartbeatRequest, config: BrokerConfig) -> None:
    """GroupCoordinatorService.throwIfConsumerGroupHeartbeatRequestIsInvalid."""
    if problem := _problem(request):
        raise ApiError(Error.INVALID_REQUEST, problem)
    offered = config.group_consumer_assignors
    if request.assignor is not None and request.assignor not in offered:
        cause = f"there is no assignor {request.assignor}, only {' and '.join(offered)}"
        raise ApiError(Error.UNSUPPORTED_ASSIGNOR, cause)
    if request.regex:
        try:
            matching(request.regex, ())
        except ValueError as error:
            cause = f"the regular expression is not valid: {error}"
            raise ApiError(Error.INVALID_REGULAR_EXPRESSION, cause) from None


def _problem(request: ConsumerGroupHeartbeatRequest) -> str | None:
    epoch = request.member_epoch
    if not request.member_id.strip() and epoch not in (JOIN_EPOCH, STATIC_LEAVE_EPOCH):
        return "the member id is empty"
    for name, text in (
        ("group", request.group),
        ("instance", request.instance_id),
        ("rack", request.rack),
    ):
        if text is not None and not text.strip():
            return f"the {name} id is empty"
    if epoch == JOIN_EPOCH:
        if request.rebalance_timeout_ms == -1:
            return "a member that joins must give its rebalance timeout"
        if request.owned != ():
            return "a member that joins must say that it owns no partitions"
        if request.topics is None and request.regex is None:
            return "a member that joins must give its topics or a regular expression"
    if epoch == STATIC_LEAVE_EPOCH and request.instance_id is None:
        return "only a static member may leave with epoch -2"
    return f"there is no member epoch {epoch}" if epoch < STATIC_LEAVE_EPOCH else None


def heartbeat(
    group: ConsumerGroup, request: ConsumerGroupHeartbeatRequest
) -> ConsumerGroupHeartbeatResponse:
    """GroupMetadataManager.consumerGroupHeartbeat. Raises ApiError, having changed nothing."""
    if request.member_epoch in (LEAVE_EPOCH, STATIC_LEAVE_EPOCH):
        return _leave(group, request)
    group.check_room(request.member_id)
    old = _identify(group, request)
    member = _updated(old, request)
    member_id, config = member.member_id, group.config
    group.update_target(group.subscribe(old, member))
    before = group.image.current[member_id].assigned
    group.reconcile(member, request.owned)
    group.set_timeout(member_id, Timeout.SESSION, config.consumer_session_timeout_ms)
    group.refresh_regexes(member.regex)
    current = group.image.current[member_id]
    # A member says everything again after an error, when it may have missed an assignment.
    subscribes = request.topics is not None or request.regex is not None
    full = request.rebalance_timeout_ms != -1 and subscribes and request.owned is not None
    return ConsumerGroupHeartbeatResponse(
        error=0,
        member_id=member_id,
        member_epoch=current.epoch,
        heartbeat_interval_ms=config.consumer_heartbeat_interval_ms,
        assignment=current.assigned if full or current.assigned != before else None,
    )


def _identify(group: ConsumerGroup, request: ConsumerGroupHeartbeatRequest) -> SubscriptionRecord:
    """The member that sent this, as the group has known it so far."""
    member_id = request.member_id or group.shard.random_id()  # Version 0 leaves that to us.
    if request.member_epoch != JOIN_EPOCH:
        member = group.member(member_id, request.instance_id)
    elif request.instance_id is not None and (holder := group.static_member(request.instance_id)):
        # The reverse of the classic protocol, where the newer process fences the older.
        if not holder.classic and group.image.current[holder.member_id].epoch != STATIC_LEAVE_EPOCH:
            cause = f"member {holder.member_id} still has instance id {request.instance_id}"
            raise ApiError(Error.UNRELEASED_INSTANCE_ID, cause)
        return group.replace_static(holder, member_id)
    elif member_id in group.members:
        member = group.members[member_id]
    else:
        return SubscriptionRecord(group.name, member_id)
    _check_epoch(group.image.current[member_id], request)
    return member


def _check_epoch(current: CurrentAssignmentRecord, request: ConsumerGroupHeartbeatRequest) -> None:
    """GroupMetadataManager.throwIfConsumerGroupMemberEpochIsInvalid.

    The last epoch but one will do if only the answer was lost, so that nothing is wrongly owned.
    """
    epoch, owned = request.member_epoch, request.owned
    missed_answer = epoch == current.previous_epoch < current.epoch and owned is not None
    if epoch != current.epoch and not (missed_answer and set(owned or ()) <= set(current.assigned)):
        cause = f"its epoch is {current.epoch}, not {epoch}; it must give up everything and rejoin"
        raise ApiError(Error.FENCED_MEMBER_EPOCH, cause)


def _updated(old: SubscriptionRecord, request: ConsumerGroupHeartbeatRequest) -> SubscriptionRecord:
    timeout_ms = request.rebalance_timeout_ms
    return SubscriptionRecord(
        group=old.group,
        member_id=old.member_id,
        instance_id=request.instance_id or old.instance_id,
        rack=request.rack or old.rack,
        client_id=request.client_id,
        topics=old.topics if request.topics is None else tuple(sorted(set(request.topics))),
        regex=old.regex if request.regex is None else request.regex,
        rebalance_timeout_ms=old.rebalance_timeout_ms if timeout_ms == -1 else timeout_ms,
        assignor=request.assignor or old.assignor,
    )


def _leave(
    group: ConsumerGroup, request: ConsumerGroupHeartbeatRequest
) -> ConsumerGroupHeartbeatResponse:
    member = group.member(request.member_id, request.instance_id)
    if request.member_epoch == LEAVE_EPOCH:
        group.remove(member.member_id, "it left")
    else:
        # Its session runs on. What it was giving up is free, and the rest waits for its return.
        current = group.image.current[member.member_id]
        group.write(current._replace(epoch=STATIC_LEAVE_EPOCH, revoking=()))
        group.clear_timeout(member.member_id, Timeout.REVOCATION)
        group.shard.emit(StaticMemberLeft(group.name, member.client_id))
    return ConsumerGroupHeartbeatResponse(
        error=0, member_id=member.member_id, member_epoch=request.member_epoch
    )
