"""Fetch: a consumer or a follower reads records."""

from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from kafkasim_protocol.codec import decoder, native_message
from kafkasim_protocol.native import Message, Native, fields_of_each
from kafkasim_protocol.records.batch import Batch

CONSUMER: Final = -1  # The replica id of anyone who is not a follower.


@mypyc_attr(acyclic=True)
class FetchPartition(Native):
    __slots__ = (
        "last_fetched_epoch",
        "leader_epoch",
        "max_bytes",
        "offset",
        "partition",
        "topic_id",
    )

    def __init__(
        self,
        partition: str,
        topic_id: int,  # -1 skips the check, as does a leader epoch of -1.
        leader_epoch: int,
        offset: int,
        last_fetched_epoch: int,
        max_bytes: int,
    ) -> None:
        self.partition: Final = partition
        self.topic_id: Final = topic_id
        self.leader_epoch: Final = leader_epoch
        self.offset: Final = offset
        self.last_fetched_epoch: Final = last_fetched_epoch
        self.max_bytes: Final = max_bytes

    def fields(self) -> Message:
        return (
            self.partition,
            self.topic_id,
            self.leader_epoch,
            self.offset,
            self.last_fetched_epoch,
            self.max_bytes,
        )

    @staticmethod
    def read(f: Message) -> "FetchPartition":
        return FetchPartition(f[0], f[1], f[2], f[3], f[4], f[5])


@mypyc_attr(acyclic=True)
class FetchedPartition(Native):
    __slots__ = (
        "batches",
        "diverging_epoch",
        "end_offset",
        "error",
        "high_watermark",
        "leader",
        "leader_epoch",
        "log_start_offset",
        "partition",
    )

    def __init__(
        self,
        partition: str,
        error: int,
        high_watermark: int = -1,
        log_start_offset: int = -1,
        batches: tuple[Batch, ...] = (),
        # Where the diverging epoch ends or, with OFFSET_OUT_OF_RANGE, where the log does.
        end_offset: int = -1,
        diverging_epoch: int = -1,
        leader: int = -1,
        leader_epoch: int = -1,
    ) -> None:
        self.partition: Final = partition
        self.error: Final = error
        self.high_watermark: Final = high_watermark
        self.log_start_offset: Final = log_start_offset
        self.batches: Final = batches
        self.end_offset: Final = end_offset
        self.diverging_epoch: Final = diverging_epoch
        self.leader: Final = leader
        self.leader_epoch: Final = leader_epoch

    def fields(self) -> Message:
        return (
            self.partition,
            self.error,
            self.high_watermark,
            self.log_start_offset,
            fields_of_each(self.batches),
            self.end_offset,
            self.diverging_epoch,
            self.leader,
            self.leader_epoch,
        )

    @staticmethod
    def read(f: Message) -> "FetchedPartition":
        raw: Message = f[4]
        batches = (Batch.read(raw[0]),) if len(raw) == 1 else tuple([Batch.read(b) for b in raw])
        return FetchedPartition(f[0], f[1], f[2], f[3], batches, f[5], f[6], f[7], f[8])


class AbortedTransaction(NamedTuple):
    """This producer's records from this offset up to its next marker are to be skipped."""

    producer_id: int
    first_offset: int


class FetchedTransactions(NamedTuple):
    partition: str
    last_stable_offset: int
    aborted: tuple[AbortedTransaction, ...] = ()  # Only for a read_committed fetch.


class PreferredReplica(NamedTuple):
    """The leader sends a consumer to this follower, in place of any records (KIP-392)."""

    partition: str
    broker: int


@mypyc_attr(acyclic=True)
class FetchResponse(Native):
    __slots__ = ("error", "partitions", "preferred", "throttle_ms", "transactions")

    def __init__(
        self,
        error: int,
        partitions: tuple[FetchedPartition, ...] = (),
        # A partition that is not here is stable up to its high watermark, and has nothing aborted.
        transactions: tuple[FetchedTransactions, ...] = (),
        preferred: tuple[PreferredReplica, ...] = (),
        throttle_ms: int = 0,
    ) -> None:
        self.error: Final = error
        self.partitions: Final = partitions
        self.transactions: Final = transactions
        self.preferred: Final = preferred
        self.throttle_ms: Final = throttle_ms

    def fields(self) -> Message:
        partitions = fields_of_each(self.partitions)
        # The rest are tagged fields, as with `tagged_from`.
        if self.transactions or self.preferred or self.throttle_ms:
            return self.error, partitions, self.transactions, self.preferred, self.throttle_ms
        return self.error, partitions

    @staticmethod
    def read(f: Message) -> "FetchResponse":
        raw: Message = f[1]
        partitions = (
            (FetchedPartition.read(raw[0]),)
            if len(raw) == 1
            else tuple([FetchedPartition.read(p) for p in raw])
        )
        if len(f) == 2:
            return FetchResponse(f[0], partitions)
        transactions = tuple(map(decoder(FetchedTransactions), f[2]))
        preferred = tuple(map(decoder(PreferredReplica), f[3]))
        return FetchResponse(f[0], partitions, transactions, preferred, f[4])


@mypyc_attr(acyclic=True)
class FetchRequest(Native):
    """Unless it is `full`, this lists only what changed since the connection's last fetch."""

    __slots__ = (
        "bulk_bytes",
        "caller",
        "forgotten",
        "full",
        "max_bytes",
        "max_wait_ms",
        "min_bytes",
        "partitions",
        "rack",
        "read_committed",
        "replica_epoch",
        "replica_id",
    )

    def __init__(
        self,
        replica_id: int,
        replica_epoch: int,
        max_wait_ms: int,
        min_bytes: int,
        max_bytes: int,
        full: bool,
        partitions: tuple[FetchPartition, ...],
        forgotten: tuple[str, ...],
        read_committed: bool = False,
        # A consumer's client.rack, which may be empty. With None, only a leader answers.
        rack: str | None = None,
        # How many bytes of preloaded records a follower would take in place of one fetch's worth.
        bulk_bytes: int = 0,
        # The user and the client id, unless those are ANONYMOUS and the name of its node.
        caller: tuple[str, str] | None = None,
    ) -> None:
        self.replica_id: Final = replica_id
        self.replica_epoch: Final = replica_epoch
        self.max_wait_ms: Final = max_wait_ms
        self.min_bytes: Final = min_bytes
        self.max_bytes: Final = max_bytes
        self.full: Final = full
        self.partitions: Final = partitions
        self.forgotten: Final = forgotten
        self.read_committed: Final = read_committed
        self.rack: Final = rack
        self.bulk_bytes: Final = bulk_bytes
        self.caller: Final = caller

    def fields(self) -> Message:
        usual: Message = (
            self.replica_id,
            self.replica_epoch,
            self.max_wait_ms,
            self.min_bytes,
            self.max_bytes,
            self.full,
            fields_of_each(self.partitions),
            self.forgotten,
        )
        # The rest are tagged fields, as with `tagged_from`.
        if self.read_committed or self.rack is not None or self.bulk_bytes or self.caller:
            return (*usual, self.read_committed, self.rack, self.bulk_bytes, self.caller)
        return usual

    @staticmethod
    def read(f: Message) -> "FetchRequest":
        raw: Message = f[6]
        asked = (
            (FetchPartition.read(raw[0]),)
            if len(raw) == 1
            else tuple([FetchPartition.read(p) for p in raw])
        )
        if len(f) == 8:
            return FetchRequest(f[0], f[1], f[2], f[3], f[4], f[5], asked, f[7])
        return FetchRequest(f[0], f[1], f[2], f[3], f[4], f[5], asked, *f[7:])

    def refuse(self, error: int) -> FetchResponse:
        return FetchResponse(error)


native_message(FetchRequest)
native_message(FetchResponse)
