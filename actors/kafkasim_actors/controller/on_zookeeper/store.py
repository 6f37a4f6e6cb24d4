"""The controller's records as writes to ZooKeeper, each fenced by the controller epoch."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from kafkasim_actors.clients.zookeeper_session import ZooKeeperSession
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.messages.zookeeper import Op, Verb, ZooKeeperResponse
from kafkasim_protocol.metadata.image import ClusterImage, MetadataImage
from kafkasim_protocol.metadata.records import LogRecord, MetadataRecord
from kafkasim_protocol.metadata.zpaths import CONTROLLER_EPOCH, Layout


class _Write(NamedTuple):
    records: Sequence[LogRecord]
    ops: list[Op]
    then: Callable[[], object]


class ZooKeeperStore:
    def __init__(
        self, thread: Process, session: ZooKeeperSession, epoch_version: int, latest: ClusterImage
    ) -> None:
        self._thread = thread
        self._session = session
        # KafkaZkClient makes every write of a controller's depend on this version, or one that
        # woke from a long pause would overwrite its successor's decisions.
        self._still_in_charge = Op(Verb.CHECK, CONTROLLER_EPOCH, version=epoch_version)
        self._layout = Layout(latest.metadata, latest.groups.pending.snapshot())
        self._writes: deque[_Write] = deque()
        self.committed = MetadataImage()
        for record in latest.metadata.snapshot():
            self.committed.apply(record)
        self.on_commit: Callable[[Sequence[LogRecord]], None] = lambda records: None
        self.on_deposed: Callable[[], None] = lambda: None

    def append(self, records: Sequence[LogRecord], then: Callable[[], object]) -> None:
        if not records and not self._writes:
            then()
            return
        self._writes.append(_Write(records, self._layout.write_ops(records), then))
        if len(self._writes) == 1:
            self._write()

    def _write(self) -> None:
        """Everything that queued up behind the last write goes in one."""
        ops = [op for write in self._writes for op in write.ops]
        self._session.multi(
            [self._still_in_charge, *ops], partial(self._on_written, len(self._writes))
        )

    def _on_written(self, count: int, response: ZooKeeperResponse) -> None:
        if response.error:
            self._thread.end()  # Another controller has raised the epoch.
            self.on_deposed()
        if not self._thread.alive:
            return
        done = [self._writes.popleft() for _ in range(count)]
        if self._writes:
            self._write()
        records = [record for write in done for record in write.records]
        for record in records:
            if isinstance(record, MetadataRecord):
                self.committed.apply(record)
        self.on_commit(records)
        for write in done:
            write.then()
