"""Where each leader epoch starts in a log: Kafka's LeaderEpochFileCache (KIP-101).

Two replicas can hold different records at one offset. Only the epochs that wrote them tell.
"""

from typing import NamedTuple

from kafkasim_actors.runtime.disk import Folder

_CHECKPOINT = "leader-epoch-checkpoint"
UNDEFINED = (-1, -1)


class EpochEntry(NamedTuple):
    epoch: int
    start_offset: int


class LeaderEpochCache:
    __slots__ = ("_folder", "entries", "latest")

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.entries: tuple[EpochEntry, ...] = folder.checkpoints.setdefault(_CHECKPOINT, ())
        self.latest = self.entries[-1].epoch if self.entries else -1

    def assign(self, epoch: int, start_offset: int) -> None:
        """Epochs and offsets must both rise, so an entry that contradicts the new one goes."""
        if epoch != self.latest:
            older = [e for e in self.entries if e.epoch < epoch and e.start_offset < start_offset]
            self._save([*older, EpochEntry(epoch, start_offset)])

    def end_offset_for(self, epoch: int, log_end_offset: int) -> tuple[int, int]:
        """The greatest epoch up to the one asked for, and the offset at which it ends.

        The epoch is in the answer because a follower may have one that this log never had, and
        must then go back further (KIP-279).
        """
        if epoch < 0:
            return UNDEFINED
        if epoch == self.latest:
            return epoch, log_end_offset
        found = epoch
        for known, start in self.entries:
            if known > epoch:
                return found, start
            found = known
        return UNDEFINED

    def epoch_at(self, offset: int) -> int:
        return next((epoch for epoch, start in reversed(self.entries) if start <= offset), -1)

    def truncate_from_end(self, end_offset: int) -> None:
        if self.entries and self.entries[-1].start_offset >= end_offset:
            self._save([entry for entry in self.entries if entry.start_offset < end_offset])

    def truncate_from_start(self, start_offset: int) -> None:
        later = [entry for entry in self.entries if entry.start_offset > start_offset]
        if len(later) < len(self.entries):
            self._save([EpochEntry(self.epoch_at(start_offset), start_offset), *later])

    def clear(self) -> None:
        self._save([])

    def _save(self, entries: list[EpochEntry]) -> None:
        self.entries = self._folder.checkpoints[_CHECKPOINT] = tuple(entries)
        self.latest = entries[-1].epoch if entries else -1
