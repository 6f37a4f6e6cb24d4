"""Kafka's CoordinatorRuntime: all that stands between a shard and the actor that hosts it.

A shard is a state machine over records. What it writes takes effect at once, and whoever asked
for the write is answered only when the host says that it is committed.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from kafkasim_actors.kernel.time import NEVER
from kafkasim_actors.kernel.timers import Alarm, every
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages import Request
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import CoordinatorRecord, ShardRecord
from kafkasim_protocol.settings import BrokerConfig

Response = TypeVar("Response")
OnWritten = Callable[[int], object]  # Takes the write's error, or 0 once it is committed.


class CoordinatorHost(Protocol):
    """An actor that keeps a shard's records in a log."""

    @property
    def config(self) -> BrokerConfig: ...

    @property
    def image(self) -> MetadataImage: ...

    def check(self, records: Sequence[ShardRecord]) -> int:
        """The error that keeps these records out of the log, or 0."""

    def append(self, records: Sequence[ShardRecord], then: Callable[[], object]) -> None:
        """Call `then` once these records, and all before them, are committed.

        A host that can no longer commit them unloads the shard instead.
        """


class CoordinatorShard(Protocol):
    def replay(self, record: Any) -> None:
        """Take in a record, whether it comes from the log or has just been written."""

    def on_loaded(self) -> None:
        """All of the log has been replayed."""

    def on_unloaded(self) -> None:
        """Refuse the requests that are still held."""

    def on_topic_deleted(self, topic: str) -> Sequence[CoordinatorRecord]:
        """The records that forget a topic."""


class _Write(NamedTuple):
    then: OnWritten
    deadline: int


class CoordinatorRuntime:
    """One shard's stay with one host. Its timers run in `thread`, which the host ends."""

    _shard: CoordinatorShard

    def __init__(
        self, host: CoordinatorHost, thread: Process, name: str = "", write_timeout: int = NEVER
    ) -> None:
        self._host = host
        self._thread = thread
        self.writes = self.committed_writes = 0  # How many, so far.
        self._write_timeout = write_timeout
        self._uncommitted: dict[int, _Write] = {}  # By its number.
        self._timeout = Alarm(thread, self._time_out)
        self.name = name  # Of its partition, if it has one.
        self.node = thread.name
        self.clock = thread.clock
        self.random = thread.random
        self.seam = thread.seam
        self.emit = thread.emit

    # What the host calls.

    def load(self, shard: CoordinatorShard, records: Iterable[ShardRecord]) -> None:
        self._shard = shard
        self._replay(records)
        shard.on_loaded()

    def unload(self) -> None:
        """The host has lost the log, so the writes in flight fail, though they may yet commit.

        The shard is ahead of the log by those writes, and must not be used again.
        """
        failed, self._uncommitted = self._uncommitted, {}
        for write in failed.values():
            write.then(Error.NOT_COORDINATOR)
        self._shard.on_unloaded()

    def on_topic_deleted(self, topic: str) -> Sequence[CoordinatorRecord]:
        """Records for the host to append, which lets it commit them along with the deletion."""
        records = self._shard.on_topic_deleted(topic)
        self._replay(records)
        self.observer.coordinator_wrote(self.node, self.name, records)
        return records

    def forget_topic(self, topic: str) -> None:
        """For a host that hears of a deletion only after it has been committed."""
        for record in self._shard.on_topic_deleted(topic):
            self.write([record])

    # What the shard calls.

    @property
    def config(self) -> BrokerConfig:
        return self._host.config

    @property
    def metadata(self) -> MetadataImage:
        return self._host.image

    @property
    def timestamp(self) -> int:
        return self._thread.timestamp

    @property
    def observer(self) -> Observer:
        return self._thread.observer

    def alarm(self, callback: Callable[[], object], *, monotonic: bool = False) -> Alarm:
        return Alarm(self._thread, callback, monotonic=monotonic)

    def every(self, period: int, job: Callable[[], object]) -> None:
        every(self._thread, period, job)

    def write(self, records: Sequence[ShardRecord], then: OnWritten | None = None) -> None:
        """Records that the log refuses take no effect, and `then` has the error at once."""
        if error := self._host.check(records):
            if then:
                then(error)
            return
        self._replay(records)
        of_groups = [record for record in records if isinstance(record, CoordinatorRecord)]
        if of_groups:
            self.observer.coordinator_wrote(self.node, self.name, of_groups)
        self.writes += 1
        if then:
            deadline = min(self.clock.now + self._write_timeout, NEVER)
            self._uncommitted[self.writes] = _Write(then, deadline)
            self._timeout.no_later_than(deadline)
        self._host.append(records, partial(self._on_committed, self.writes, of_groups))

    def write_and_reply(
        self,
        records: Sequence[ShardRecord],
        request: Request[Response],
        response: Response,
        respond: Callable[[Response], object],
    ) -> None:
        """CoordinatorRuntime.scheduleWriteOperation.

        With no records it still waits for the writes in flight, so that no reply shows a client
        something that a failover could take back.
        """
        self.write(records, lambda error: respond(request.refuse(error) if error else response))

    def _replay(self, records: Iterable[ShardRecord]) -> None:
        for record in records:
            self._shard.replay(record)

    def _on_committed(self, number: int, records: Sequence[CoordinatorRecord]) -> None:
        self.committed_writes = max(self.committed_writes, number)
        if records:
            self.observer.coordinator_acknowledged(self.node, self.name, records)
        if write := self._uncommitted.pop(number, None):
            write.then(0)

    def _time_out(self) -> None:
        """OperationTimeout. Nothing is taken back: the records are in the log, and may commit."""
        for number, write in list(self._uncommitted.items()):
            if write.deadline > self.clock.now:
                self._timeout.no_later_than(write.deadline)
                return
            if self._uncommitted.pop(number, None):
                write.then(Error.COORDINATOR_NOT_AVAILABLE)
