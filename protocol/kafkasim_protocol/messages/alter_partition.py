"""AlterPartition: a leader proposes a new ISR."""

from typing import NamedTuple

from kafkasim_protocol.codec import message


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
