"""Figures over the recent past, as Kafka's metrics library keeps them."""

from collections import deque
from dataclasses import dataclass
from math import inf, nan

from kafkasim_actors.kernel.time import SECOND

_WINDOW = 30 * SECOND  # metrics.sample.window.ms
_WINDOWS = 2  # metrics.num.samples


@dataclass(slots=True)
class _Window:
    start: int
    total: float = 0
    count: int = 0
    most: float = -inf


class Sensor:
    """Kafka's SampledStat: figures over the last 30 to 60 seconds."""

    def __init__(self) -> None:
        self._windows: deque[_Window] = deque(maxlen=_WINDOWS)

    def record(self, value: float, now: int) -> None:
        if not self._windows or now - self._windows[-1].start >= _WINDOW:
            self._windows.append(_Window(now))
        self._windows[-1].total += value
        self._windows[-1].count += 1
        self._windows[-1].most = max(self._windows[-1].most, value)

    def rate(self, now: int) -> float:
        """For each second."""
        windows = self._recent(now)
        elapsed = max(now - windows[0].start, _WINDOW) if windows else _WINDOW
        return sum(window.total for window in windows) * SECOND / elapsed

    def average(self, now: int) -> float:
        windows = self._recent(now)
        return sum(w.total for w in windows) / sum(w.count for w in windows) if windows else nan

    def maximum(self, now: int) -> float:
        return max((window.most for window in self._recent(now)), default=nan)

    def _recent(self, now: int) -> list[_Window]:
        return [window for window in self._windows if now - window.start < _WINDOWS * _WINDOW]
