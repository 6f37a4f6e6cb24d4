"""The asking side of an incremental fetch session (KIP-227), for followers and consumers."""

from kafkasim_protocol.messages.fetch import FetchPartition


class FetchSessionHandler:
    __slots__ = ("_changed", "_full", "unchanged", "wanted")

    def __init__(self) -> None:
        self.wanted: dict[str, FetchPartition] = {}
        self._changed: dict[str, None] = {}
        self._full = True
        self.unchanged = False  # The next request would list nothing, and forget nothing.

    def want(self, entry: FetchPartition) -> None:
        self.wanted[entry.partition] = entry
        self._changed[entry.partition] = None
        self.unchanged = False

    def forget(self, partition: str) -> None:
        if self.wanted.pop(partition, None):
            self._changed[partition] = None
            self.unchanged = False

    def still_wants(self, partition: str) -> bool:
        """Whether a reply about this partition answers what is wanted now."""
        return partition in self.wanted and partition not in self._changed

    def reset(self) -> None:
        self._full, self.unchanged = True, False

    def next_request(self) -> tuple[bool, tuple[FetchPartition, ...], tuple[str, ...]]:
        """Whether it is a full request, the partitions to list, and those to forget."""
        changed, wanted = self._changed, self.wanted
        self.unchanged = True
        if self._full:
            self._full = False
            changed.clear()
            return True, tuple(wanted.values()), ()
        if len(changed) == 1:  # The usual case, without the cost of a comprehension.
            name, _ = changed.popitem()
            return (False, (wanted[name],), ()) if name in wanted else (False, (), (name,))
        self._changed = {}
        listed = tuple([wanted[name] for name in changed if name in wanted])
        if len(listed) == len(changed):
            return False, listed, ()
        return False, listed, tuple([name for name in changed if name not in wanted])
