"""Where each leader epoch starts in a log (KIP-101)."""

from kafkasim_actors.runtime.disk import Folder

_CHECKPOINT = "leader-epoch-checkpoint"
UNDEFINED = (-1, -1)


class LeaderEpochCache:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._save(list(folder.checkpoints.get(_CHECKPOINT, ())))

    def assign(self, epoch: int, start_offset: int) -> None:
        if epoch != self.latest:
            older = [(e, start) for e, start in self.entries if e < epoch and start < start_offset]
            self._save([*older, (epoch, start_offset)])

    def end_offset_for(self, epoch: int, log_end_offset: int) -> tuple[int, int]:
        """The greatest epoch up to the one asked for, and the offset at which it ends."""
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
        self._save([entry for entry in self.entries if entry[1] < end_offset])

    def truncate_from_start(self, start_offset: int) -> None:
        later = [entry for entry in self.entries if entry[1] > start_offset]
        if len(later) < len(self.entries):
            self._save([(self.epoch_at(start_offset), start_offset), *later])

    def clear(self) -> None:
        self._save([])

    def _save(self, entries: list[tuple[int, int]]) -> None:
        self.entries = self._folder.checkpoints[_CHECKPOINT] = tuple(entries)
        self.latest = entries[-1][0] if entries else -1
