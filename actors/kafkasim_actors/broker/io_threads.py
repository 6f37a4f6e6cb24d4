"""A broker's finite capacity: `num.io.threads` threads, and one append at a time to each log."""

from heapq import heappush, heapreplace
from typing import Final

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.kernel.time import LONG_AGO, MICROSECOND
from kafkasim_protocol.messages.produce import ProduceRequest

# Nominal costs: the right order of magnitude for a server, not a measurement of one.
REQUEST_COST: Final = 50 * MICROSECOND
APPEND_COST: Final = 30 * MICROSECOND
APPEND_COST_PER_BYTE: Final = 2


class IoThreads:
    """Work that finds a free thread is done at once, and its cost delays only those behind it.

    It stands for Kafka's KafkaRequestHandlerPool.
    """

    def __init__(self, context: BrokerContext, replicas: ReplicaManager) -> None:
        self._clock = context.clock
        self._disk = context.process.disk
        self._replicas = replicas
        self._threads = context.config.num_io_threads
        self._free_at = [LONG_AGO]  # A heap, of as many threads as have been busy at once.

    def admit(self, request: object) -> int:
        """How long this request waits for a thread, for its logs and for the disk."""
        now = self._clock.now
        done = now
        if self._free_at[0] > now:
            if len(self._free_at) < self._threads:
                heappush(self._free_at, now)
            done = self._free_at[0]
        work = REQUEST_COST
        if type(request) is ProduceRequest:
            for entry in request.partitions:
                partition, batch = self._replicas.partitions.get(entry.partition), entry.batch
                if partition and partition.leadership:
                    cost = APPEND_COST + batch.size * APPEND_COST_PER_BYTE
                    delay = self._disk.write_delay(batch.size)
                    if delay or partition.locked_until > done:
                        done = max(done, partition.locked_until, now + delay)
                    partition.locked_until = done + cost
                    work += cost
                elif partition:  # It may be stepping down.
                    done = max(done, partition.locked_until)
        heapreplace(self._free_at, done + work)
        return done - now
