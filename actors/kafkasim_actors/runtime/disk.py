"""A disk that knows what is only written from what is flushed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Final, Generic, TypeVar

from kafkasim_actors.kernel.clock import VirtualClock
from kafkasim_actors.kernel.time import NEVER, SECOND
from kafkasim_actors.runtime.volume import Volume
from kafkasim_protocol.records.batch import Shape

T = TypeVar("T")

# Linux writes a file back once its oldest dirty page is this old (vm.dirty_expire_centisecs).
WRITE_BACK_AFTER: Final = 30 * SECOND


class File(Generic[T]):
    """Items appended to the page cache, the first `flushed` of which are on the platter."""

    __slots__ = ("flushed", "items", "write_back_at")

    def __init__(self) -> None:
        self.items: list[T] = []
        self.flushed = 0
        self.write_back_at = NEVER

    def append(self, item: T, now: int) -> None:
        if now >= self.write_back_at:
            self.flush()
        if self.write_back_at == NEVER:
            self.write_back_at = now + WRITE_BACK_AFTER
        self.items.append(item)

    def flush(self) -> None:
        self.flushed = len(self.items)
        self.write_back_at = NEVER

    def truncate(self, length: int) -> None:
        del self.items[length:]
        self.flushed = min(self.flushed, length)

    def drop_first(self, count: int) -> None:
        del self.items[:count]
        self.flushed = max(self.flushed - count, 0)

    def lose_power(self, now: int) -> None:
        if now < self.write_back_at:
            self.truncate(self.flushed)
        self.flush()


@dataclass(slots=True)
class Folder:
    files: dict[str, File[Any]] = field(default_factory=dict)
    # Small files that are replaced whole and synced at once. Store only values that never change.
    checkpoints: dict[str, Any] = field(default_factory=dict)
    indexes: dict[int, int] = field(default_factory=dict)  # Their room, by segment.
    folders: dict[str, "Folder"] = field(default_factory=dict)
    volume: Volume = field(default_factory=Volume)

    def folder(self, name: str) -> "Folder":
        if name not in self.folders:
            self.folders[name] = Folder(volume=self.volume)
        return self.folders[name]

    def file(self, name: str) -> File[Any]:
        return self.files.setdefault(name, File())

    def lose_power(self, now: int) -> None:
        for file in self.files.values():
            file.lose_power(now)
        for folder in self.folders.values():
            folder.lose_power(now)


@dataclass(frozen=True, eq=False)
class Slowdown:
    latency: int
    bandwidth: float | None


class Disk:
    def __init__(self, clock: VirtualClock) -> None:
        self._clock = clock
        self._busy_until = clock.now
        self.root = Folder()
        self.slowdowns: list[Slowdown] = []
        self.failed: list[str] = []  # Folders that give I/O errors.
        self.volumes: dict[str, Volume] = {}  # One for each of a broker's log directories.
        self.preloads: dict[str, Shape] = {}  # What a topic's logs start with, before time 0.

    def mount(self, log_dirs: Iterable[str], size: int | None) -> None:
        self.volumes = {name: Volume(size) for name in log_dirs}

    def log_dir(self, name: str) -> Folder:
        volume = self.volumes.setdefault(name, Volume())
        return self.root.folders.setdefault(name, Folder(volume=volume))

    def is_unusable(self, log_dir: str) -> bool:
        return log_dir in self.failed or self.volumes[log_dir].full

    def write_delay(self, size: int) -> int:
        """Queue a write, and say how long until it is done. A healthy page cache takes no time."""
        if not self.slowdowns:
            return 0
        now = self._clock.now
        cost = sum(slowdown.latency for slowdown in self.slowdowns)
        if limits := [slowdown.bandwidth for slowdown in self.slowdowns if slowdown.bandwidth]:
            cost += int(size * SECOND / min(limits))
        self._busy_until = max(self._busy_until, now) + cost
        return self._busy_until - now

    def end_slowdown(self, slowdown: Slowdown) -> None:
        self.slowdowns.remove(slowdown)
        self._busy_until = self._clock.now

    def lose_power(self) -> None:
        self.root.lose_power(self._clock.now)
        for name, volume in self.volumes.items():
            logs = self.log_dir(name).folders.values()
            batches = (batch for log in logs for file in log.files.values() for batch in file.items)
            indexes = sum(sum(log.indexes.values()) for log in logs)
            volume.recount(sum(batch.size for batch in batches) + indexes)

    def wipe(self) -> None:
        self.root = Folder()
        for volume in self.volumes.values():
            volume.wipe()
