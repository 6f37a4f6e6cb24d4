"""What a member of a group does under either protocol: take turns with poll(), and commit."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from mypy_extensions import mypyc_attr

from kafkasim_actors.clients.cluster_client import ClusterClient
from kafkasim_actors.clients.consumer.subscriptions import Subscriptions
from kafkasim_actors.clients.coordinator_link import CoordinatorLink, GroupMetadata
from kafkasim_actors.clients.error_table import Handling
from kafkasim_actors.kernel.time import LONG_AGO, MS, NEVER
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.offset_commit import (
    CommittedOffset,
    OffsetCommitRequest,
    OffsetCommitResponse,
)
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest
from kafkasim_protocol.settings import ConsumerConfig


class ConsumerParts(NamedTuple):
    """The rest of the consumer that a membership belongs to."""

    process: Process
    config: ConsumerConfig
    group: str
    topics: tuple[str, ...]
    pattern: str | None
    cluster: ClusterClient
    coordinator: CoordinatorLink
    subscriptions: Subscriptions
    wake_poll: Callable[[], None]


@mypyc_attr(allow_interpreted_subclasses=True)
class Membership(ABC):
    def __init__(self, parts: ConsumerParts) -> None:
        self._process = process = parts.process
        self._config = parts.config
        self._group = parts.group
        self._instance_id = parts.config.group_instance_id
        self._cluster = parts.cluster
        self._coordinator = parts.coordinator
        self._subscriptions = parts.subscriptions
        self._wake_poll = parts.wake_poll
        self._next_step = Signal(process)
        self._next_heartbeat = Signal(process, monotonic=True)
        self._poll_timeout = Alarm(process, self._on_poll_timeout)
        self.polling = False
        self.failure = ""  # What the next poll() throws, which ends the application.
        self.holds_poll = False  # poll() must not return records until a step has been taken.
        # It stays as it is when the member drops out, so that its transaction is refused.
        self.metadata = GroupMetadata(parts.group)
        # A ConsumerRebalanceListener, called before partitions go. It is told if they are lost,
        # which means that another member may have them already.
        self.on_revoke: Callable[[bool], Awaitable[None]] | None = None
        self._last_committed: tuple[CommittedOffset, ...] = ()
        self._left_out_at = LONG_AGO
        self.next_auto_commit = NEVER
        self._schedule_auto_commit()

    @property
    @abstractmethod
    def in_group(self) -> bool: ...

    @abstractmethod
    async def keep_joined(self) -> None:
        """Take and give up partitions, for as long as the consumer runs."""

    @abstractmethod
    async def keep_heartbeating(self) -> None: ...

    @abstractmethod
    def on_metadata(self) -> None: ...

    @abstractmethod
    def offset_fetch_request(self, partitions: tuple[str, ...]) -> OffsetFetchRequest: ...

    @abstractmethod
    def auto_commit(self) -> None: ...

    @abstractmethod
    async def commit_sync(self, offsets: tuple[CommittedOffset, ...], timeout_ms: int) -> int:
        """Returns the error if the call throws one that an application does not expect."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def _on_poll_timeout(self) -> None: ...

    def fail(self, reason: str) -> None:
        self.failure = self.failure or reason
        self._wake_poll()

    def refused(self, request: str, error: int, detail: str = "") -> None:
        self.fail(f"{request} was answered with {Error(error).name}{detail}")

    def _throws(self, handling: Handling) -> bool:
        """Whether a commit's error ends the application's call, and not only its next poll."""
        return handling is Handling.THROW or (handling is Handling.FATAL and bool(self.failure))

    def enter_poll(self) -> None:
        self.polling = True
        self._poll_timeout.clear()
        if self.holds_poll:
            self._next_step.notify()

    def leave_poll(self) -> None:
        self.polling = False
        self._poll_timeout.set(self._process.clock.now + self._config.max_poll_interval_ms * MS)

    async def _wait_for_poll(self) -> None:
        self.holds_poll = True
        while not self.polling:
            await self._next_step.wait()

    async def _tell_listener(self, lost: bool) -> None:
        if self.on_revoke:
            await self.on_revoke(lost)

    def _release_poll(self) -> None:
        self.holds_poll = False
        self._wake_poll()

    def _outcome(
        self, request: OffsetCommitRequest, response: OffsetCommitResponse, handling: Handling
    ) -> tuple[int, Handling]:
        """One partition's error fails a commit, although the others' offsets are stored."""
        if response.error:
            return response.error, handling
        self._subscriptions.on_committed(request.partitions)
        self._last_committed = () if response.unknown_partitions else request.partitions
        error = Error.UNKNOWN_TOPIC_OR_PARTITION if response.unknown_partitions else 0
        return error, self._cluster.handling("OffsetCommit", error)

    def _schedule_auto_commit(self) -> None:
        config = self._config
        if config.enable_auto_commit and config.profile == "java":  # librdkafka has a timer.
            self._auto_commit_after(config.auto_commit_interval_ms)

    def _retry_auto_commit(self) -> None:
        self._auto_commit_after(self._config.retry_backoff_ms)

    def _auto_commit_after(self, delay_ms: int) -> None:
        delay = max(delay_ms, 1) * MS
        self.next_auto_commit = self._process.clock.now + delay
        self._process.call_chore(delay, self._on_auto_commit_due)

    def _on_auto_commit_due(self) -> None:
        clock = self._process.clock
        if clock.now < self.next_auto_commit or not self.polling:
            return
        if clock.skipping and (
            self._left_out_at > clock.resumed_at  # Nothing moves within one skip.
            or self._subscriptions.all_consumed() == self._last_committed
        ):
            self._left_out_at = clock.now
            self._leave_out_auto_commit()
        else:
            clock.resume()
            self._wake_poll()

    def _leave_out_auto_commit(self) -> None:
        """It would repeat the last, in time that is skipped. The next keeps its place."""
        self._schedule_auto_commit()
