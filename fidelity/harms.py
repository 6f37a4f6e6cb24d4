"""Counts what was lost, duplicated, reordered, redelivered or skipped.

It compares the clients' notes with the leaders' files, and shares no code with the simulator's
checker.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fidelity.ledger import Entry, Produced

_IN_TRANSIT = 0.5  # Seconds that a record sent with acks=0 has to reach the log.


@dataclass(frozen=True)
class LeaderLog:
    identities: list[str]
    start_offset: int
    compacted: bool
    aborted: frozenset[str] = frozenset()


class Harms:
    def __init__(
        self,
        producers: Iterable[Produced],
        logs: Mapping[str, LeaderLog],
        now: float,
        deleted: Mapping[str, float] | None = None,
    ) -> None:
        """`deleted` says when a partition went with its topic, which is no loss of its records."""
        self._producers = list(producers)
        self._logs = logs
        stored = {identity for log in logs.values() for identity in log.identities}
        acked = {e: at for produced in self._producers for e, at in produced.acked.items()}
        acked = {e: at for e, at in acked.items() if at > (deleted or {}).get(e.partition, -1)}
        self.aborted = {identity for log in logs.values() for identity in log.aborted}
        acked = {entry: at for entry, at in acked.items() if entry.identity not in self.aborted}
        self._acked = [e for e, at in acked.items() if e.offset >= 0 or at < now - _IN_TRANSIT]
        missing = {entry for entry in self._acked if entry.identity not in stored}
        self._cleaned = missing & self._superseded()
        expired = {e for e in missing if 0 <= e.offset < logs[e.partition].start_offset}
        self.lost = missing - self._cleaned - expired

    def duplicated(self) -> int:
        return sum(len(log.identities) - len(set(log.identities)) for log in self._logs.values())

    def reordered(self) -> int:
        """Records stored after one that their producer sent later."""
        late = 0
        for produced in self._producers:
            serials = {identity: serial for serial, identity in enumerate(produced.sent)}
            for log in self._logs.values():
                highest = -1
                for serial in (serials[i] for i in dict.fromkeys(log.identities) if i in serials):
                    late += serial < highest
                    highest = max(highest, serial)
        return late

    def skipped(self, processed: list[Entry], committed: Mapping[str, int]) -> int:
        """Acknowledged records that a group has moved past without processing."""
        # Its place in a branch of the log that was cut off passes nothing in the present one.
        cut_off = {(e.partition, e.offset + 1) for e in self.lost.intersection(processed)}
        passed = defaultdict(int, (place for place in committed.items() if place not in cut_off))
        for entry in set(processed) - self.lost:
            passed[entry.partition] = max(passed[entry.partition], entry.offset + 1)
        seen = {entry.identity for entry in processed}
        readable = set(self._acked) - self.lost - self._cleaned
        return sum(0 <= e.offset < passed[e.partition] and e.identity not in seen for e in readable)

    def _superseded(self) -> set[Entry]:
        """What compaction may remove: all but a key's last record, and that if a tombstone."""
        keys = {i: key for produced in self._producers for i, key in produced.keys.items()}
        compacted = [e for e in self._acked if self._logs[e.partition].compacted]
        last = {
            (entry.partition, keys.get(entry.identity)): entry
            for entry in sorted(compacted, key=lambda entry: entry.offset)
        }
        tombstones = {i for produced in self._producers for i in produced.tombstones}
        return set(compacted) - {e for e in last.values() if e.identity not in tombstones}


def redelivered(processed: list[Entry]) -> int:
    return sum(times - 1 for times in Counter(processed).values())
