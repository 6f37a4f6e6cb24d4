"""ConsumerGroupHeartbeat: with this one request a member joins, stays and leaves (KIP-848)."""

from typing import NamedTuple

from kafkasim_protocol.codec import message
from kafkasim_protocol.messages.common import TopicIdPartitions

JOIN_EPOCH = 0
LEAVE_EPOCH = -1
STATIC_LEAVE_EPOCH = -2  # It means to come back, so its partitions are kept for it.


@message
class ConsumerGroupHeartbeatResponse(NamedTuple):
    error: int
    message: str = ""
    member_id: str | None = None
    member_epoch: int = 0
    heartbeat_interval_ms: int = 0
    assignment: TopicIdPartitions | None = None  # None if it has not changed.


@message
class ConsumerGroupHeartbeatRequest(NamedTuple):
    """A field that has its default is unchanged since the member's last heartbeat."""

    group: str
    member_id: str
    instance_id: str | None
    client_id: str
    member_epoch: int
    rebalance_timeout_ms: int = -1
    topics: tuple[str, ...] | None = None
    regex: str | None = None
    assignor: str | None = None
    owned: TopicIdPartitions | None = None
    rack: str | None = None

    def refuse(self, error: int) -> ConsumerGroupHeartbeatResponse:
        return ConsumerGroupHeartbeatResponse(error)
