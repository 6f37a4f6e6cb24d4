"""The producer actor: an application that sends its workload through a client."""

from collections import deque
from dataclasses import dataclass

from kafkasim_actors.apps.workload import Arrivals, Workload
from kafkasim_actors.clients.cluster_client import Bootstrap
from kafkasim_actors.clients.producer.client import ProducerClient
from kafkasim_actors.kernel.time import MS, NEVER
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_actors.snapshots import ProducerSnapshot
from kafkasim_protocol.records.batch import Value
from kafkasim_protocol.settings import producer_config

_POSITION = "records-generated"


@dataclass(frozen=True)
class ProducerSetup:
    workload: Workload
    config: dict[str, str]
    bootstrap: Bootstrap

    @property
    def topics(self) -> tuple[str, ...]:
        return self.workload.topics


class Producer:
    """A crash loses the buffered records. The next process carries on after the last one made."""

    def __init__(self, setup: ProducerSetup, process: Process) -> None:
        self._workload = setup.workload
        self._process = process
        self._clock = process.clock
        self._config = producer_config(setup.config)
        self._client = ProducerClient(process, self._config, setup.bootstrap, self._on_progress)
        self._progress = process.disk.root.checkpoints
        self._arrivals = Arrivals(setup.workload, self._clock.now, process.random)
        # What send() has yet to take. Plain tuples, as every keyed record passes through here.
        self._outbox: deque[tuple[str, int | None, bytes | None, Value]] = deque()
        self._gives_up_at = NEVER  # While send() blocks.
        self._next_send = Alarm(process, self._produce)
        self._flushed = Signal(process)

    async def run(self) -> None:
        self._produce()
        await self._process.stopping()
        self._client.begin_flush()
        while not self._client.flushed or self._outbox:
            await self._flushed.wait()
        self._process.exit("flushed and closed")

    def send(self, topic: str, partition: int | None, key: bytes | None, value: Value) -> None:
        """One record, on top of the workload."""
        self._outbox.append((topic, partition, key, value))
        self._produce()

    def snapshot(self) -> ProducerSnapshot:
        return self._client.snapshot(blocked=self._gives_up_at != NEVER)

    def change_workload(self, workload: Workload) -> None:
        self._workload = workload
        first_at = self._clock.now + int(workload.period or 0)
        self._arrivals = Arrivals(workload, first_at, self._process.random)
        self._produce()

    def _on_progress(self) -> None:
        if self._gives_up_at != NEVER:
            self._next_send.no_later_than(self._clock.now)
        self._flushed.notify()

    def _produce(self) -> None:
        workload, now = self._workload, self._clock.now
        while not self._outbox or self._empty_outbox():
            position = self._progress.get(_POSITION, 0)
            left = NEVER if workload.limit is None else workload.limit - position
            if left <= 0 or self._process.stop_requested:
                return
            due = min(self._arrivals.due(now), left)
            if not due:
                # Timestamps are whole milliseconds, so faster records go out together.
                self._next_send.set(max(self._arrivals.next_at, now - now % MS + MS))
                return
            key, value = workload.record(position, self._process.random)
            taken = 0
            if key is None and len(workload.topics) == 1:
                taken = self._client.send(workload.topics[0], workload.partition, None, value, due)
            if not taken:
                taken = 1
                self._outbox += [(t, workload.partition, key, value) for t in workload.topics]
            self._arrivals.take(taken)
            self._progress[_POSITION] = position + taken

    def _empty_outbox(self) -> bool:
        """False while send() blocks, which it does for `max.block.ms` at most."""
        client, now = self._client, self._clock.now
        while self._outbox:
            topic, partition, key, value = self._outbox[0]
            if not client.send(topic, partition, key, value):
                self._gives_up_at = min(self._gives_up_at, now + self._config.max_block_ms * MS)
                if now < self._gives_up_at:
                    self._next_send.set(self._gives_up_at)
                    return False
                client.give_up_blocking(topic)
                self._flushed.notify()
            self._gives_up_at = NEVER
            self._outbox.popleft()
        return True
