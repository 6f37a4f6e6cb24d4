"""Followers pull: one fetcher for each leader, whatever the number of partitions."""

from collections.abc import Callable
from functools import lru_cache

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.replication.partition import Partition
from kafkasim_actors.broker.replication.throttle import ReplicationQuota
from kafkasim_actors.clients.fetch_session import FetchSessionHandler
from kafkasim_actors.events import LogRestarted, LogTruncated
from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.volume import NoSpaceError
from kafkasim_actors.storage.epoch_cache import UNDEFINED
from kafkasim_actors.storage.log import Log
from kafkasim_protocol.codec import Packed
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages import Request
from kafkasim_protocol.messages.fetch import (
    FetchedPartition,
    FetchPartition,
    FetchRequest,
    FetchResponse,
)
from kafkasim_protocol.names import NO_LEADER
from kafkasim_protocol.settings.values import LONG_MAX


def truncation_offset(log: Log, diverging_epoch: int, leader_end: int) -> int:
    """Where a follower's log stops agreeing with a leader whose epoch ends at `leader_end`.

    Kafka's AbstractFetcherThread.getOffsetTruncationState. The follower's own end of that epoch
    counts too (KIP-279), or it would keep records of a later epoch that the leader never saw.
    """
    epoch, own_end = log.epochs.end_offset_for(diverging_epoch, log.end_offset)
    return min(leader_end, log.end_offset if (epoch, own_end) == UNDEFINED else own_end)


@lru_cache(maxsize=256)
def _packed(request: FetchRequest) -> Packed:
    """One for all of a broker's idle fetchers, which keeps it in the CPU's cache."""
    return Packed(request)


class ReplicaFetchers:
    def __init__(
        self, context: BrokerContext, quota: ReplicationQuota, wake_consumers: Callable[[], None]
    ) -> None:
        self._quota = quota
        self._wake_consumers = wake_consumers
        self._context = context
        self._by_leader: dict[int, ReplicaFetcher] = {}
        self._by_partition: dict[str, ReplicaFetcher] = {}

    def follow(self, partition: Partition) -> None:
        self.unfollow(partition.name)
        leader = partition.state.leader
        if leader != NO_LEADER:
            if leader not in self._by_leader:
                self._by_leader[leader] = ReplicaFetcher(
                    self._context, leader, self._quota, self._share_of_quota, self._wake_consumers
                )
            self._by_partition[partition.name] = self._by_leader[leader]
            self._by_leader[leader].add(partition)

    def unfollow(self, name: str) -> None:
        if fetcher := self._by_partition.pop(name, None):
            fetcher.remove(name)

    def throttle_changed(self, partition: Partition) -> None:
        if fetcher := self._by_partition.get(partition.name):
            fetcher.set_lagging(partition, self._context.broker_id not in partition.state.isr)

    def _share_of_quota(self) -> int:
        """What one fetcher may take in bulk, so that together they keep to the throttle."""
        return self._quota.headroom // sum(bool(f.lagging) for f in self._by_leader.values())

    def fetch(self) -> None:
        for leader, fetcher in list(self._by_leader.items()):
            if fetcher.partitions:
                fetcher.fetch()
            else:
                del self._by_leader[leader]
                fetcher.close()


class ReplicaFetcher:
    __slots__ = (
        "_back_off",
        "_busy",
        "_channel",
        "_clock",
        "_context",
        "_empty",
        "_empty_epoch",
        "_empty_for",
        "_held_back",
        "_held_back_at",
        "_preloading",
        "_process",
        "_quota",
        "_session",
        "_share_of_quota",
        "_wake_consumers",
        "lagging",
        "partitions",
    )

    def __init__(
        self,
        context: BrokerContext,
        leader: int,
        quota: ReplicationQuota,
        share_of_quota: Callable[[], int],
        wake_consumers: Callable[[], None],
    ) -> None:
        self._quota = quota
        self._share_of_quota = share_of_quota
        self._wake_consumers = wake_consumers
        self._context = context
        self._process = context.process
        self._clock = context.clock
        self._channel = context.broker_channel(leader)
        self._session = FetchSessionHandler()
        self._busy = False
        # An idle follower asks the same again and again, while its epoch and settings last.
        self._empty: Packed
        self._empty_for: object = None
        self._empty_epoch = -1
        self.partitions: dict[str, Partition] = {}
        self.lagging: dict[str, Partition] = {}  # Throttled, and not known to have caught up.
        self._held_back: dict[str, Partition] = {}  # Those of them that the throttle leaves out.
        self._held_back_at = LONG_AGO
        self._back_off = Alarm(context.process, self.fetch)
        self._preloading: Log | None = None  # The last answer had preloaded records for this.

    def add(self, partition: Partition) -> None:
        self.partitions[partition.name] = partition
        self._want(partition)
        self.set_lagging(partition, True)

    def set_lagging(self, partition: Partition, lagging: bool) -> None:
        if lagging and partition.follower_throttled:
            self.lagging[partition.name] = partition
        elif self.lagging.pop(partition.name, None) and self._held_back.pop(partition.name, None):
            self._want(partition)

    def remove(self, name: str) -> None:
        del self.partitions[name]
        self.lagging.pop(name, None)
        self._held_back.pop(name, None)
        self._session.forget(name)

    def close(self) -> None:
        self._channel.close()

    def fetch(self) -> None:
        if self._busy:
            return
        if self.lagging:
            self._apply_throttle()
        if not self._session.wanted:
            return
        self._busy = True
        context = self._context
        config = context.config
        request: Request[FetchResponse]
        if not self._session.unchanged or self._preloading:
            request = self._request()
        elif config is self._empty_for and context.epoch == self._empty_epoch:
            request = self._empty
        else:
            self._empty_for, self._empty_epoch = config, context.epoch
            request = self._empty = _packed(self._request())
        self._channel.send(request, config.replica_socket_timeout_ms, self._on_response)

    def _request(self) -> FetchRequest:
        context = self._context
        config = context.config
        full, partitions, forgotten = self._session.next_request()
        # By position, as in `_want`: these are most of all frames, and keywords cost more.
        request = FetchRequest(
            context.broker_id,
            context.epoch,
            config.replica_fetch_wait_max_ms,
            config.replica_fetch_min_bytes,
            config.replica_fetch_response_max_bytes,
            full,
            partitions,
            forgotten,
        )
        if self._preloading:
            request = request._replace(bulk_bytes=self._room_for_bulk(self._preloading))
            self._preloading = None
        return request

    def _apply_throttle(self) -> None:
        """RemoteLeaderEndPoint.shouldFollowerThrottle. One that is in sync is never left out, or
        the throttle would push it out of the ISR.
        """
        now, broker = self._clock.now, self._context.broker_id
        if not self._quota.exceeded:
            while self._held_back:
                self._want(self._held_back.pop(next(iter(self._held_back))))
            return
        if len(self._held_back) < len(self.lagging) or now - self._held_back_at >= SECOND:
            self._held_back, self._held_back_at = self.lagging.copy(), now
            for name in self.lagging:
                self._session.forget(name)
                self._process.observer.throttled(name, broker, broker, self._quota.bound)
        if not self._session.wanted:
            self._back_off.set(now + max(self._context.config.replica_fetch_backoff_ms, 1) * MS)

    def _room_for_bulk(self, log: Log) -> int:
        """A slow disk, a disk that is nearly full and a throttle all need each fetch by itself."""
        if self._process.disk.slowdowns:
            return 0
        allowed = self._share_of_quota() if self.lagging else LONG_MAX
        return max(min(allowed, log.volume.limit - log.volume.used, LONG_MAX), 0)

    def _want(self, partition: Partition) -> None:
        log = partition.log
        self._session.want(
            FetchPartition(
                partition.name,
                log.topic_id,
                partition.state.leader_epoch,
                log.end_offset,
                log.epochs.latest,
                self._context.config.replica_fetch_max_bytes,
            )
        )

    def _on_response(self, response: FetchResponse) -> None:
        if response.error:
            self._session.reset()
            lost_session = response.error == Error.FETCH_SESSION_ID_NOT_FOUND
            backoff = 0 if lost_session else self._context.config.replica_fetch_backoff_ms * MS
            self._process.call_later(backoff, self._store, ())
        elif self._process.disk.slowdowns and any(p.batches for p in response.partitions):
            size = sum(batch.size for fetched in response.partitions for batch in fetched.batches)
            delay = self._process.disk.write_delay(size)
            self._process.call_later(delay, self._store, response.partitions)
        else:
            self._store(response.partitions)

    def _store(self, partitions: tuple[FetchedPartition, ...]) -> None:
        for fetched in partitions:
            # As in Kafka's AbstractFetcherThread.processFetchRequest: the answer to an earlier
            # offset or leader epoch no longer fits the log.
            name = fetched.partition
            if not self._session.still_wants(name):
                continue
            partition = self.partitions[name]
            if fetched.error:
                if fetched.error == Error.OFFSET_OUT_OF_RANGE and fetched.end_offset >= 0:
                    self._handle_out_of_range(partition, fetched)
                else:
                    self._delay(partition)
            elif fetched.end_offset >= 0:  # The logs have diverged.
                log = partition.log
                self._truncate(
                    partition, truncation_offset(log, fetched.diverging_epoch, fetched.end_offset)
                )
            else:
                self._append(partition, fetched)
            if partition.consumer_watchers:  # Those that read from this follower.
                for watcher in partition.consumer_watchers:
                    watcher.changed(name, True)
        self._wake_consumers()
        self._busy = False
        self.fetch()

    def _append(self, partition: Partition, fetched: FetchedPartition) -> None:
        """Kafka's ReplicaFetcherThread.processPartitionData."""
        log = partition.log
        if batches := fetched.batches:
            if log.start_offset == log.end_offset > batches[0].base_offset:
                # The leader's log starts in the middle of this batch.
                log.truncate_fully_and_start_at(batches[0].base_offset)
            try:
                for batch in batches:
                    log.append(batch, self._clock.now)
                    self._context.replication_bytes_in += batch.size
            except NoSpaceError:  # AbstractFetcherThread.markPartitionFailed
                self._session.forget(partition.name)
                self.lagging.pop(partition.name, None)
                return
            self._want(partition)
            if log.end_offset == log.preloaded_until:
                self._preloading = log
        if partition.follower_throttled:
            self._quota.record(sum(batch.size for batch in batches))
            self.set_lagging(partition, log.end_offset < fetched.high_watermark)
        log.set_high_watermark(fetched.high_watermark)
        if fetched.log_start_offset > log.start_offset:
            log.raise_start_offset(fetched.log_start_offset)

    def _truncate(self, partition: Partition, offset: int) -> None:
        log = partition.log
        end = log.end_offset
        log.truncate_to(offset)
        if log.end_offset < end:
            self._process.emit(LogTruncated(partition.name, log.end_offset, end))
        self._want(partition)

    def _handle_out_of_range(self, partition: Partition, fetched: FetchedPartition) -> None:
        """Kafka's AbstractFetcherThread.fetchOffsetAndTruncate.

        The follower is ahead of an uncleanly elected leader, or behind all that retention has
        left. Either way, asking for the same offset again would fail for ever.
        """
        log = partition.log
        if fetched.end_offset < log.end_offset:
            self._truncate(partition, fetched.end_offset)
        elif fetched.log_start_offset > log.end_offset:
            log.truncate_fully_and_start_at(fetched.log_start_offset)
            self._process.emit(LogRestarted(partition.name, log.start_offset))
            self._want(partition)
        else:
            self._delay(partition)

    def _delay(self, partition: Partition) -> None:
        """Kafka's delayPartitions. An error is answered at once, so the fetcher would spin."""
        self._session.forget(partition.name)
        backoff = self._context.config.replica_fetch_backoff_ms * MS
        self._process.call_later(backoff, self._resume, partition)

    def _resume(self, partition: Partition) -> None:
        name = partition.name
        waiting = name not in self._session.wanted and name not in self._held_back
        if self.partitions.get(name) is partition and waiting:
            self._want(partition)
            self.fetch()
