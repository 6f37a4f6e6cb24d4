"""What brokers ask of the controller."""

from typing import NamedTuple

from kafkasim_protocol.codec import message

PRODUCER_ID_BLOCK = 1000


@message
class BrokerRegistrationResponse(NamedTuple):
    error: int
    broker_epoch: int = -1


@message
class BrokerRegistrationRequest(NamedTuple):
    broker_id: int
    incarnation: int
    rack: str | None
    previous_broker_epoch: int  # From the clean-shutdown markers, or -1.

    def refuse(self, error: int) -> BrokerRegistrationResponse:
        return BrokerRegistrationResponse(error)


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

    def refuse(self, error: int) -> BrokerHeartbeatResponse:
        return BrokerHeartbeatResponse(error)


class IsrProposal(NamedTuple):
    partition: str
    topic_id: int
    leader_epoch: int
    partition_epoch: int
    isr: tuple[int, ...]
    broker_epochs: tuple[int, ...]  # Of each member, or -1 where the leader has not heard it.


class IsrDecision(NamedTuple):
    error: int
    isr: tuple[int, ...] = ()
    partition_epoch: int = -1


@message
class AlterPartitionResponse(NamedTuple):
    error: int
    partitions: tuple[IsrDecision, ...] = ()


@message
class AlterPartitionRequest(NamedTuple):
    broker_id: int
    broker_epoch: int
    partitions: tuple[IsrProposal, ...]

    def refuse(self, error: int) -> AlterPartitionResponse:
        return AlterPartitionResponse(error)


@message
class AllocateProducerIdsResponse(NamedTuple):
    error: int
    first: int = -1


@message
class AllocateProducerIdsRequest(NamedTuple):
    broker_id: int
    broker_epoch: int

    def refuse(self, error: int) -> AllocateProducerIdsResponse:
        return AllocateProducerIdsResponse(error)


@message
class FetchMetadataResponse(NamedTuple):
    error: int
    snapshot: bool = False  # The records replace all that the broker knows.
    records: tuple[bytes, ...] = ()


@message
class FetchMetadataRequest(NamedTuple):
    """A broker's long poll of the committed metadata log."""

    offset: int
    max_wait_ms: int

    def refuse(self, error: int) -> FetchMetadataResponse:
        return FetchMetadataResponse(error)


@message
class ControlResponse(NamedTuple):
    error: int


@message
class ControlledShutdownRequest(NamedTuple):
    """Under ZooKeeper, where there is no heartbeat to carry the wish."""

    broker_id: int
    broker_epoch: int

    def refuse(self, error: int) -> ControlResponse:
        return ControlResponse(error)


@message
class UpdateMetadataRequest(NamedTuple):
    """Under ZooKeeper the controller pushes. This stands for LeaderAndIsr and StopReplica too."""

    controller: str
    controller_epoch: int
    broker_epoch: int
    end_offset: int
    snapshot: bool
    records: tuple[bytes, ...]

    def refuse(self, error: int) -> ControlResponse:
        return ControlResponse(error)
