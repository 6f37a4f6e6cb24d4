"""What a controller measures of itself, as Kafka's JMX metrics do."""

from collections import deque
from dataclasses import dataclass
from math import nan

from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.snapshots import ControllerMetrics
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import LogRecord, PartitionRecord
from kafkasim_protocol.names import NO_LEADER

_WINDOW = 30 * SECOND  # metrics.sample.window.ms
_WINDOWS = 2  # metrics.num.samples


def controller_metrics(image: MetadataImage, unclean_elections: int) -> ControllerMetrics:
    """Kafka's ControllerMetadataMetrics."""
    states, active = image.partitions.values(), len(image.unfenced_brokers())
    return ControllerMetrics(
        active_brokers=active,
        fenced_brokers=len(image.brokers) - active,
        topics=len(image.topics),
        partitions=len(states),
        offline_partitions=sum(state.leader == NO_LEADER for state in states),
        not_on_preferred_leader=sum(state.leader != state.replicas[0] for state in states),
        unclean_elections=unclean_elections,
    )


def is_unclean_election(image: MetadataImage, record: LogRecord) -> bool:
    """Of a record that is about to be applied."""
    return (
        isinstance(record, PartitionRecord)
        and record.unclean
        and image.partitions[record.name].leader != record.leader
    )


@dataclass(slots=True)
class _Window:
    start: int
    total: float = 0
    count: int = 0


class Sensor:
    """Kafka's SampledStat: figures over the last 30 to 60 seconds."""

    def __init__(self) -> None:
        self._windows: deque[_Window] = deque(maxlen=_WINDOWS)

    def record(self, value: float, now: int) -> None:
        if not self._windows or now - self._windows[-1].start >= _WINDOW:
            self._windows.append(_Window(now))
        self._windows[-1].total += value
        self._windows[-1].count += 1

    def rate(self, now: int) -> float:
        """For each second."""
        windows = self._recent(now)
        elapsed = max(now - windows[0].start, _WINDOW) if windows else _WINDOW
        return sum(window.total for window in windows) * SECOND / elapsed

    def average(self, now: int) -> float:
        windows = self._recent(now)
        return sum(w.total for w in windows) / sum(w.count for w in windows) if windows else nan

    def _recent(self, now: int) -> list[_Window]:
        return [window for window in self._windows if now - window.start < _WINDOWS * _WINDOW]
