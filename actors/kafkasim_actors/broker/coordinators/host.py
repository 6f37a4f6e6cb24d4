"""A broker as the host of coordinators: one shard for each partition of a topic that it leads.

It knows nothing of groups. A `ShardKind` says what the shards are and how their records look.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Generic, TypeVar

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.replication.partition import Partition, WaitingWrite
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.coordinator.runtime import CoordinatorRuntime, CoordinatorShard
from kafkasim_actors.kernel.time import LONG_AGO, MICROSECOND, MS
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.sensor import Sensor
from kafkasim_actors.runtime.volume import NoSpaceError
from kafkasim_protocol.errors import Error
from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import (
    PendingOffsetsRecord,
    ShardRecord,
    TransactionEndRecord,
)
from kafkasim_protocol.names import partition_name, topic_of
from kafkasim_protocol.records.batch import (
    NO_PRODUCER_ID,
    Batch,
    Run,
    batch_size,
    marker,
    pack_runs,
)
from kafkasim_protocol.records.record_format import TRANSACTIONAL
from kafkasim_protocol.settings import BrokerConfig

Shard = TypeVar("Shard", bound=CoordinatorShard)

# Nominal costs of loading, as in io_threads.py: 50 MB a second.
LOAD_COST = 500 * MICROSECOND
LOAD_COST_PER_BYTE = 20


class ShardKind(ABC, Generic[Shard]):
    creation: CreateTopicsRequest  # Of its topic, on first use.
    linger_ms: int
    write_timeout_ms: int
    needs_min_isr = False  # Whether too few replicas in sync refuse a write, as with acks=all.

    @abstractmethod
    def new_shard(self, runtime: CoordinatorRuntime, epoch: int) -> Shard: ...

    @abstractmethod
    def to_log(self, record: Any) -> Iterable[tuple[bytes, bytes | None]]:
        """Its keys and values. Raises ValueError if the format cannot hold it."""

    @abstractmethod
    def records_in(self, batches: Iterable[Batch]) -> Iterable[ShardRecord]: ...

    @abstractmethod
    def on_loaded(self, partition: str, shard: Shard, took: int) -> None: ...


class PartitionHost(Generic[Shard]):
    """Kafka's CoordinatorContext: one shard, for as long as this broker leads its partition."""

    def __init__(
        self,
        kind: ShardKind[Shard],
        context: BrokerContext,
        replicas: ReplicaManager,
        partition: Partition,
    ) -> None:
        self._kind = kind
        self._context = context
        self._replicas = replicas
        self.partition = partition
        self.thread = context.process.fork()
        # After a long pause its members' sessions can expire while their heartbeats wait unread.
        self.thread.may_wake_first = True
        timeout = kind.write_timeout_ms * MS
        self.runtime = CoordinatorRuntime(self, self.thread, partition.name, timeout)
        self.shard: Shard | None = None  # Until it is loaded.
        self._batch: list[Run] = []  # Written, and not yet in the log.
        self._batch_size = 0
        self._batch_waiters: list[Callable[[], object]] = []
        self._linger = Alarm(self.thread, self._wait_for_disk)
        self._written = Alarm(self.thread, self._flush)

    def load(self) -> Shard:
        """CoordinatorLoaderImpl reads to the log's end, and not only to the high watermark.

        A new leader's high watermark may lag behind commits that its predecessor acknowledged.
        """
        self.shard = self._kind.new_shard(self.runtime, self.partition.state.leader_epoch)
        self.runtime.load(self.shard, self._kind.records_in(self.batches_to_load()))
        return self.shard

    def batches_to_load(self) -> Iterable[Batch]:
        log = self.partition.log
        return log.batches_from(log.start_offset)

    def unload(self) -> None:
        if self.shard:
            self.runtime.unload()
        self.thread.end()

    # What the runtime calls.

    @property
    def config(self) -> BrokerConfig:
        return self._context.config

    @property
    def image(self) -> MetadataImage:
        return self._context.image

    def check(self, records: Sequence[ShardRecord]) -> int:
        """One write is one batch. A group too large for a batch can never finish a rebalance."""
        leadership = self.partition.leadership
        if records and self._kind.needs_min_isr and leadership and leadership.under_min_isr:
            return Error.COORDINATOR_NOT_AVAILABLE
        if records and isinstance(records[0], TransactionEndRecord):
            return 0
        try:
            fits = not records or batch_size(self._runs(records, 0)) <= self._largest_batch
        except ValueError:
            fits = False
        return 0 if fits else Error.UNKNOWN_SERVER_ERROR

    def append(self, records: Sequence[ShardRecord], then: Callable[[], object]) -> None:
        first = records[0] if records else None
        if isinstance(first, TransactionEndRecord | PendingOffsetsRecord):
            if self._batch:
                self._flush()
            self._write(self._batch_of_its_own(first), [then])
            return
        runs = self._runs(records, len(self._batch))
        if self._batch and self._batch_size + batch_size(runs) > self._largest_batch:
            self._flush()
            runs = self._runs(records, 0)
        if not runs and not self._batch:
            self.when_committed(then)
            return
        if not self._batch:
            self._linger.set(self._context.clock.now + self._kind.linger_ms * MS)
        self._batch += runs
        self._batch_size += batch_size(runs) if runs else 0
        self._batch_waiters.append(then)

    def when_committed(self, then: Callable[[], object]) -> None:
        """Answered sooner, a commit would be lost if this broker failed before others had it.

        Too few replicas in sync refuse no write, as they would a producer's with acks=all. They
        hold the high watermark still, so the write times out.
        """
        log = self.partition.log
        if log.end_offset <= log.high_watermark:
            then()
            return

        def settle(error: int) -> None:
            if error != Error.NOT_LEADER_OR_FOLLOWER:  # Then the shard is about to be unloaded.
                then()

        self.partition.delayed_produces.append(WaitingWrite(log.end_offset, settle))

    @property
    def _largest_batch(self) -> int:
        config = self.partition.log.config
        return min(config.max_message_bytes, config.segment_bytes)

    def _runs(self, records: Sequence[ShardRecord], first: int) -> list[Run]:
        entries = (entry for record in records for entry in self._kind.to_log(record))
        now = self.thread.timestamp
        return [Run(delta, 1, now, key, value) for delta, (key, value) in enumerate(entries, first)]

    def _wait_for_disk(self) -> None:
        if delay := self.thread.disk.write_delay(self._batch_size):
            self._written.set(self._context.clock.now + delay)
        else:
            self._flush()

    def _flush(self) -> None:
        """CoordinatorRuntime.flushCurrentBatch."""
        runs, waiters = self._batch, self._batch_waiters
        self._batch, self._batch_size, self._batch_waiters = [], 0, []
        self._linger.clear()
        self._written.clear()
        self._write(self._batch_of(runs), waiters)

    def _batch_of_its_own(self, record: TransactionEndRecord | PendingOffsetsRecord) -> Batch:
        """What belongs to a transaction is written under its producer's id."""
        if isinstance(record, TransactionEndRecord):
            return marker(**record._asdict(), timestamp=self.thread.timestamp)
        return self._batch_of(self._runs([record], 0))._replace(
            producer_id=record.offsets[0].producer_id,
            producer_epoch=record.offsets[0].producer_epoch,
            base_sequence=0,
            flags=TRANSACTIONAL,
        )

    def _batch_of(self, runs: list[Run]) -> Batch:
        return Batch(
            base_offset=0,
            leader_epoch=-1,
            span=len(runs),
            records=len(runs),
            size=batch_size(runs),
            max_timestamp=runs[-1].timestamp,
            producer_id=NO_PRODUCER_ID,
            producer_epoch=-1,
            base_sequence=-1,
            origin=self.thread.name,
            serial=self.partition.log.end_offset,
            keyed=True,
            payload=pack_runs(runs),
        )

    def _write(self, batch: Batch, waiters: list[Callable[[], object]]) -> None:
        leadership = self.partition.leadership
        assert leadership
        try:
            self._replicas.append(self.partition, leadership, batch)
        except NoSpaceError:
            return  # The shard is about to be unloaded, which fails its writes.
        for then in waiters:
            self.when_committed(then)
        self._replicas.complete_delayed_fetches()


class CoordinatorHosts(Generic[Shard]):
    """Loads and unloads shards as leaderships come and go, and finds the one for a key."""

    def __init__(
        self, kind: ShardKind[Shard], context: BrokerContext, replicas: ReplicaManager
    ) -> None:
        self._kind = kind
        self._context = context
        self._replicas = replicas
        self._new_host = context.process.seam(PartitionHost)
        self._loader_free_at = LONG_AGO
        self._partitions = 0
        self.topic = kind.creation.topic
        self.hosts: dict[str, PartitionHost[Shard]] = {}
        self.load_times_ms = Sensor()
        context.internal_topics[self.topic] = kind.creation
        replicas.listeners.append(self._on_metadata)

    def partition_for(self, key: str) -> str:
        """As in Kafka, a running broker takes no notice of partitions that are added later."""
        count = self._partitions or self._kind.creation.num_partitions
        return partition_name(self.topic, offsets_partition_for(key, count))

    def _on_metadata(self, changed: Collection[str], deleted_topics: Collection[str]) -> None:
        """BrokerMetadataPublisher.updateCoordinator."""
        if self.topic in deleted_topics:
            self._partitions = 0
        if not self._partitions and (topic := self._context.image.topics.get(self.topic)):
            self._partitions = topic.partitions
        for name in changed:
            if topic_of(name) == self.topic:
                self._follow_leadership(name)
        for deleted in deleted_topics:
            for host in self.hosts.values():
                if host.shard:
                    host.runtime.forget_topic(deleted)

    def _follow_leadership(self, name: str) -> None:
        partition, host = self._replicas.partitions.get(name), self.hosts.get(name)
        leadership = partition.leadership if partition else None
        if host and not (leadership and host.partition is partition):
            self.hosts.pop(name).unload()
        if partition and leadership and name not in self.hosts:
            self._schedule_load(partition)

    def _schedule_load(self, partition: Partition) -> None:
        """One thread loads them all, so a large partition keeps those behind it waiting too."""
        host = self._new_host(self._kind, self._context, self._replicas, partition)
        self.hosts[partition.name] = host
        now = self._context.clock.now
        cost = LOAD_COST + partition.log.size * LOAD_COST_PER_BYTE
        self._loader_free_at = max(self._loader_free_at, now) + cost
        took = self._loader_free_at - now
        host.thread.call_later(took, self._load, host, took)

    def _load(self, host: PartitionHost[Shard], took: int) -> None:
        self.load_times_ms.record(took / MS, self._context.clock.now)
        self._kind.on_loaded(host.partition.name, host.load(), took)
