"""BrokerHeartbeat."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


@message
class BrokerHeartbeatResponse(NamedTuple):
    error: int
    fenced: bool = True
    should_shut_down: bool = False


@message
class BrokerHeartbeatRequest(NamedTuple):
    broker_id: int
    broker_epoch: int
    metadata_offset: int
    want_shut_down: bool
    offline_partitions: tuple[str, ...]
    assigned_partitions: tuple[str, ...] = ()  # AssignReplicasToDirs: on a new disk, and online.

    def refuse(self, error: int) -> BrokerHeartbeatResponse:
        return BrokerHeartbeatResponse(error)
