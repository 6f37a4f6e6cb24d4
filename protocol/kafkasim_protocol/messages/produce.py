"""Produce: a producer writes records."""

from typing import Final

from mypy_extensions import mypyc_attr

from kafkasim_protocol.codec import native_message
from kafkasim_protocol.native import Message, Native, fields_of_each
from kafkasim_protocol.records.batch import Batch

ACKS_ALL: Final = -1


@mypyc_attr(acyclic=True)
class ProducePartition(Native):
    __slots__ = ("batch", "partition")

    def __init__(
        self,
        partition: str,
        batch: Batch,
    ) -> None:
        self.partition: Final = partition
        self.batch: Final = batch

    def fields(self) -> Message:
        return self.partition, self.batch.fields()

    @staticmethod
    def read(f: Message) -> "ProducePartition":
        return ProducePartition(f[0], Batch.read(f[1]))


@mypyc_attr(acyclic=True)
class ProduceResult(Native):
    __slots__ = ("base_offset", "error", "leader", "leader_epoch", "partition")

    def __init__(
        self,
        partition: str,
        error: int,
        base_offset: int = -1,
        # With NOT_LEADER_OR_FOLLOWER, whom this broker believes to lead (KIP-951).
        leader: int = -1,
        leader_epoch: int = -1,
    ) -> None:
        self.partition: Final = partition
        self.error: Final = error
        self.base_offset: Final = base_offset
        self.leader: Final = leader
        self.leader_epoch: Final = leader_epoch

    def fields(self) -> Message:
        return (self.partition, self.error, self.base_offset, self.leader, self.leader_epoch)

    @staticmethod
    def read(f: Message) -> "ProduceResult":
        return ProduceResult(f[0], f[1], f[2], f[3], f[4])


@mypyc_attr(acyclic=True)
class ProduceResponse(Native):
    __slots__ = ("append_times", "partitions", "throttle_ms")

    def __init__(
        self,
        partitions: tuple[ProduceResult, ...],
        throttle_ms: int = 0,
        append_times: dict[str, int] | None = None,  # Of the partitions that have LogAppendTime.
    ) -> None:
        self.partitions: Final = partitions
        self.throttle_ms: Final = throttle_ms
        self.append_times: Final = append_times

    def fields(self) -> Message:
        partitions = fields_of_each(self.partitions)
        # The rest are tagged fields, as with `tagged_from`.
        if self.throttle_ms or self.append_times is not None:
            return partitions, self.throttle_ms, self.append_times
        return (partitions,)

    @staticmethod
    def read(f: Message) -> "ProduceResponse":
        raw: Message = f[0]
        results = tuple([ProduceResult.read(result) for result in raw])
        return ProduceResponse(results) if len(f) == 1 else ProduceResponse(results, f[1], f[2])


@mypyc_attr(acyclic=True)
class ProduceRequest(Native):
    __slots__ = (
        "acks",
        "adds_partitions",
        "caller",
        "partitions",
        "timeout_ms",
        "transactional_id",
    )

    def __init__(
        self,
        acks: int,
        timeout_ms: int,
        partitions: tuple[ProducePartition, ...],
        transactional_id: str | None = None,
        # From version 12 (KIP-890) the broker adds each partition to the transaction. Before, the
        # client has sent AddPartitionsToTxn, and the broker only verifies that.
        adds_partitions: bool = False,
        # The user and the client id, unless those are ANONYMOUS and the name of its node.
        caller: tuple[str, str] | None = None,
    ) -> None:
        self.acks: Final = acks
        self.timeout_ms: Final = timeout_ms
        self.partitions: Final = partitions
        self.transactional_id: Final = transactional_id
        self.adds_partitions: Final = adds_partitions
        self.caller: Final = caller

    def fields(self) -> Message:
        usual: Message = (self.acks, self.timeout_ms, fields_of_each(self.partitions))
        # The rest are tagged fields, as with `tagged_from`.
        if self.transactional_id is not None or self.adds_partitions or self.caller:
            return (*usual, self.transactional_id, self.adds_partitions, self.caller)
        return usual

    @staticmethod
    def read(f: Message) -> "ProduceRequest":
        raw: Message = f[2]
        partitions = tuple([ProducePartition.read(partition) for partition in raw])
        if len(f) == 3:
            return ProduceRequest(f[0], f[1], partitions)
        return ProduceRequest(f[0], f[1], partitions, f[3], f[4], f[5])

    def refuse(self, error: int) -> ProduceResponse:
        return ProduceResponse(tuple(ProduceResult(p.partition, error) for p in self.partitions))


native_message(ProduceRequest)
native_message(ProduceResponse)
