"""Replication throttles (KIP-73): a limit on the rate at which replicas catch up."""

from collections import deque
from dataclasses import dataclass

from kafkasim_actors.kernel.clock import VirtualClock
from kafkasim_actors.kernel.time import NEVER, SECOND
from kafkasim_protocol.names import split_partition
from kafkasim_protocol.settings import BrokerConfig
from kafkasim_protocol.settings.values import LONG_MAX


def is_listed(replicas: tuple[str, ...], partition: str, broker: int) -> bool:
    """TopicConfigHandler.parseThrottledPartitions. A broker looks only for its own id."""
    if not replicas:
        return False
    return replicas == ("*",) or f"{split_partition(partition)[1]}:{broker}" in replicas


@dataclass(slots=True)
class _Sample:
    start: int
    last: int
    size: int


class ReplicationQuota:
    """Kafka's ReplicationQuotaManager, for one side of one broker, over a SimpleRate.

    All of a listed replica's traffic counts, in sync or not, so that the total keeps to the bound.
    A new replica therefore gets only what the producers' own records leave of it.
    """

    def __init__(self, clock: VirtualClock, config: BrokerConfig) -> None:
        self.bound = LONG_MAX  # Bytes a second.
        self.reserved = 0  # For copies that are under way, and not yet recorded.
        # A leader records every answer to a follower, even one with nothing that is throttled.
        # That fills its window with empty samples, which this stands for at no cost.
        self.in_use_since = NEVER
        self._clock = clock
        self._window = config.replication_quota_window_size_seconds * SECOND
        self._memory = config.replication_quota_window_num * self._window
        self._samples: deque[_Sample] = deque(maxlen=config.replication_quota_window_num + 1)

    def record(self, size: int) -> None:
        now, samples = self._clock.now, self._samples
        if not samples or now - samples[-1].start >= self._window:
            samples.append(_Sample(now, now, size))
        else:
            samples[-1].last = now
            samples[-1].size += size

    @property
    def rate(self) -> float:
        size, elapsed = self._measure()
        return size * SECOND / elapsed

    @property
    def headroom(self) -> int:
        """How many bytes would bring it up to its bound."""
        size, elapsed = self._measure()
        return self.bound * elapsed // SECOND - size - self.reserved

    @property
    def exceeded(self) -> bool:
        """It is asked before a fetch, so one fetch of any size always gets through."""
        return self.bound < LONG_MAX and self.headroom < 0

    def _measure(self) -> tuple[int, int]:
        now = self._clock.now
        recent = [sample for sample in self._samples if now - sample.last < self._memory]
        elapsed = now - recent[0].start if recent else 0
        if elapsed < self._memory:
            # An empty sample is the oldest, and is kept until even its end is too old.
            in_use = now - self.in_use_since
            elapsed = max(elapsed, min(in_use, self._memory + in_use % self._window))
        return sum(sample.size for sample in recent), max(elapsed, self._window)
