"""A voter's time as a follower: it pulls from the leader."""

from collections.abc import Callable

from kafkasim_actors.controller.kraft.raft_log import RaftLog, Snapshot
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.runtime.channel import Channel
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.messages.quorum import (
    ObserverFetchRequest,
    QuorumFetchRequest,
    QuorumFetchResponse,
)

MAX_WAIT_MS = 500
REQUEST_TIMEOUT_MS = 2000
_RETRY_AFTER = 20 * MS


class QuorumFollower:
    def __init__(
        self,
        thread: Process,
        log: RaftLog,
        epoch: int,
        channel: Channel,
        max_wait_ms: int,
        on_response: Callable[[QuorumFetchResponse], None],
        observing: bool,
    ) -> None:
        self._observing = observing
        self._thread = thread
        self._log = log
        self._epoch = epoch
        self._channel = channel
        self._max_wait_ms = max_wait_ms
        self._tell_voter = on_response

    def fetch(self) -> None:
        """Its offset is a promise that all before it is durable, so it syncs first."""
        self._log.sync(self._thread, self._send)

    def _send(self) -> None:
        log = self._log
        request = QuorumFetchRequest(
            self._thread.name, self._epoch, log.end_offset, log.last_epoch, self._max_wait_ms
        )
        sent = ObserverFetchRequest(request) if self._observing else request
        self._channel.send(sent, REQUEST_TIMEOUT_MS, self._on_response)

    def _on_response(self, response: QuorumFetchResponse) -> None:
        self._tell_voter(response)
        if not self._thread.alive:
            return
        log = self._log
        if response.error:
            self._thread.call_later(_RETRY_AFTER, self.fetch)
            return
        if response.position is None:
            for entry in response.entries:
                log.append(entry)
                log.fetched.record(len(entry.records), self._thread.clock.now)
            log.commit_until(min(response.high_watermark, log.end_offset))
        elif response.snapshot is not None:
            epoch, end = response.position
            log.install_snapshot(Snapshot(epoch, end, response.snapshot))
        else:
            # ReplicatedLog.truncateToEndOffset: drop what a deposed leader never committed.
            epoch, leaders_end = response.position
            _, own_end = log.end_of_epoch(epoch)
            log.truncate(min(leaders_end, own_end))
        self.fetch()
