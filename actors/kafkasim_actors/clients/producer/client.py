"""Kafka's KafkaProducer.send: choose a partition and put records in the accumulator."""

from collections.abc import Callable

from mypy_extensions import mypyc_attr

from kafkasim_actors.clients.cluster_client import Bootstrap, ClusterClient, KnownMetadata
from kafkasim_actors.clients.error_table import Handling
from kafkasim_actors.clients.producer.accumulator import size_upper_bound
from kafkasim_actors.clients.producer.partitioner import RoundRobinPartitioner, StickyPartitioner
from kafkasim_actors.clients.producer.sender import Sender
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_actors.snapshots import ProducerSnapshot
from kafkasim_protocol.errors import BUFFER_EXHAUSTED, METADATA_TIMEOUT, Error
from kafkasim_protocol.hashing import partition_for_key
from kafkasim_protocol.records.batch import Value, content_size
from kafkasim_protocol.settings import ProducerConfig


@mypyc_attr(allow_interpreted_subclasses=True)
class ProducerClient:
    def __init__(
        self,
        process: Process,
        config: ProducerConfig,
        bootstrap: Bootstrap,
        on_progress: Callable[[], None],
    ) -> None:
        self._process = process
        self._config = config
        self._on_progress = on_progress  # A send that blocked might now go through.
        self._cluster = ClusterClient(
            process,
            config,
            bootstrap,
            auto_create=self._creates_topics(),
            on_metadata=self._on_metadata,
            on_connected=lambda: self._sender.wake(),
            forgets=config.profile == "java",
        )
        self._sender = self._new_sender()
        self._accumulator = self._sender.accumulator
        self._sticky: dict[str, StickyPartitioner] = {}
        self._round_robin: dict[str, RoundRobinPartitioner] = {}
        self._blocked_on = METADATA_TIMEOUT  # The error if the last send that blocked times out.
        self._last_partition = ""
        self._flushed = Signal(process)
        self.transactions = self._sender.transactions

    def _creates_topics(self) -> bool:
        return True

    def _new_sender(self) -> Sender:
        return Sender(self._process, self._config, self._cluster, self._on_memory_freed)

    def compresses_to(self, ratio: float) -> None:
        """What the application's records shrink to, if there is a compression.type."""
        if self._accumulator.compression:
            self._accumulator.compression.ratio = ratio

    def expect_copies(self) -> None:
        """The application will ask `last_sent` after each send."""

    def send(
        self, topic: str, partition: int | None, key: bytes | None, value: Value, count: int = 1
    ) -> int:
        """Take up to `count` like records, and say how many. With 0, send() blocks."""
        config = self._config
        self._last_partition = ""
        if self.transactions and self.transactions.error:
            return self._reject(topic, count, self.transactions.error)
        if self._sender.fatal:
            return self._reject(topic, count, self._sender.fatal)
        partitions = self._cluster.partitions.get(topic)
        if partitions is None or (partition or 0) >= len(partitions):
            return self._wait_for_metadata(topic, count)
        largest = size_upper_bound(content_size(key, value))
        if largest > config.max_request_size:
            limit = f"the producer's max.request.size ({config.max_request_size})"
            return self._reject(topic, count, Error.MESSAGE_TOO_LARGE.name, limit)
        if largest > config.buffer_memory:
            limit = f"the producer's buffer.memory ({config.buffer_memory})"
            return self._reject(topic, count, Error.MESSAGE_TOO_LARGE.name, limit)
        if partition is not None:
            taken = self._append(partitions[partition], key, value, count)
        elif config.partitioner_class:
            taken = self._append_round_robin(topic, key, value)
        elif key is not None and not config.partitioner_ignore_keys:
            taken = self._append(
                partitions[partition_for_key(key, len(partitions))], key, value, count
            )
        else:
            taken = self._append_sticky(topic, key, value, count)
        if taken:
            self._process.observer.sent(self._process.name, taken)
            if self.transactions:
                self.transactions.add_partition(self._last_partition)
        else:
            self._blocked_on = BUFFER_EXHAUSTED
            self._sender.wake()
        return taken

    def last_sent(self) -> tuple[str, str, int] | None:
        """For observers: the partition, origin and next serial, if the last send was accepted."""
        name = self._last_partition
        return (name, self._sender.origin, self._accumulator.serials[name]) if name else None

    @property
    def failures(self) -> int:
        """It rises whenever a send fails."""
        return self._sender.failures

    async def flush(self) -> None:
        """Wait until every record has been acknowledged or has failed."""
        self.begin_flush()
        while not self.flushed:
            await self._flushed.wait()
        self._sender.flushing = False

    def begin_flush(self) -> None:
        """From now on no batch waits for `linger.ms`."""
        self._sender.flushing = True
        self._sender.wake()

    @property
    def flushed(self) -> bool:
        return not self._accumulator.incomplete

    def known(self) -> KnownMetadata:
        return self._cluster.known()

    def snapshot(self, blocked: bool) -> ProducerSnapshot:
        return self._sender.snapshot(blocked)

    def give_up_blocking(self, topic: str) -> None:
        """Fail the record that send() has been blocked on for `max.block.ms`."""
        limit = f"max.block.ms ({self._config.max_block_ms})"
        if self._blocked_on == BUFFER_EXHAUSTED:
            limit = f"buffer.memory ({self._config.buffer_memory}) for longer than {limit}"
        self._reject(topic, 1, self._blocked_on, limit)

    def _reject(self, topic: str, count: int, error: str, limit: str = "") -> int:
        self._accumulator.exhausted = False
        self._last_partition = ""
        self._process.observer.sent(self._process.name, count)
        self._report_failure(topic, count, error, limit)
        return count

    def _report_failure(self, topic: str, count: int, error: str, limit: str) -> None:
        self._sender.failures += 1
        if self.transactions:
            self.transactions.on_failed_batch(error)
        self._process.observer.failed(self._process.name, count, error, topic, limit)

    def _wait_for_metadata(self, topic: str, count: int) -> int:
        """KafkaProducer.waitOnMetadata. The topic or partition may be about to be created."""
        error = self._cluster.topics.get(topic)
        if error and self._cluster.handling("Metadata", error) is Handling.THROW:
            return self._reject(topic, count, Error(error).name)
        self._cluster.await_topic(topic)
        self._blocked_on = METADATA_TIMEOUT
        return 0

    def _append(self, name: str, key: bytes | None, value: Value, count: int) -> int:
        accumulator, now = self._accumulator, self._process.clock.now
        self._last_partition = name
        taken, _ = accumulator.append_to_open_batch(name, key, value, count, now)
        if not taken:
            taken, _ = accumulator.append_to_new_batch(name, key, value, count, now)
        return taken

    def _append_round_robin(self, topic: str, key: bytes | None, value: Value) -> int:
        if topic not in self._round_robin:
            self._round_robin[topic] = RoundRobinPartitioner(self._cluster, topic)
        partitioner = self._round_robin[topic]
        taken = self._append(partitioner.partition(), key, value, 1)
        partitioner.turn += taken
        return taken

    def _append_sticky(self, topic: str, key: bytes | None, value: Value, count: int) -> int:
        accumulator, now = self._accumulator, self._process.clock.now
        if (sticky := self._sticky.get(topic)) is None:
            sticky = self._sticky[topic] = StickyPartitioner(
                self._cluster, accumulator, self._config, topic, self._process.random
            )
        name = sticky.partition()
        taken, size = accumulator.append_to_open_batch(name, key, value, count, now)
        if not taken:
            # Asked again, because a batch that has just filled up is its cue to move on.
            name = sticky.partition()
            taken, size = accumulator.append_to_new_batch(name, key, value, count, now)
        self._last_partition = name
        sticky.produced += size
        return taken

    def _on_memory_freed(self) -> None:
        self._flushed.notify()
        self._on_progress()

    def _on_metadata(self) -> None:
        self._sender.wake()
        self._on_progress()
