"""librdkafka's stored offsets, which are what it commits."""

from collections import Counter, deque
from collections.abc import Callable, Iterable

from kafkasim_actors.clients.consumer.subscriptions import Position, Records, Subscriptions
from kafkasim_protocol.messages.offset_commit import CommittedOffset


class OffsetStore(Subscriptions):
    """Here a position is where the next fetch starts, which may be far ahead of the application.

    What lies between the two is in `queue`, which all partitions share.
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        super().__init__(on_change)
        self.queue: deque[Records] = deque()
        self.queued_messages = 0
        self.queued_bytes = 0
        self._unstored = Counter[Position]()  # Messages that are queued or in hand.
        self._stored: dict[Position, CommittedOffset] = {}  # For the partitions that have some.
        self._settled: dict[Position, int] = {}  # Where each last started or was committed.

    def put(self, records: Records) -> None:
        position = records.position
        if position not in self._stored:
            epoch = records.batch.leader_epoch
            self._stored[position] = CommittedOffset(position.partition, records.since, epoch)
        self._unstored[position] += records.length
        self.queue.append(records)
        self._count(records, 1)

    def take(self, most: int) -> Records:
        records = self.queue.popleft()
        if records.length > most:
            records, rest = records.split(most)
            self.queue.appendleft(rest)
        self._count(records, -1)
        return records

    def store(self, records: Records) -> None:
        position, end = records.position, records.offset + records.length
        if position in self._stored:
            self._stored[position] = CommittedOffset(
                position.partition, end, records.batch.leader_epoch
            )
            self._forget(records)

    def stored(self, position: Position) -> CommittedOffset:
        """With nothing queued, it has also passed any markers that follow its last message."""
        reached = CommittedOffset(position.partition, position.offset, position.epoch)
        return self._stored.get(position, reached)

    def all_consumed(self) -> tuple[CommittedOffset, ...]:
        """Only what has moved. A partition from which nothing was read is never committed."""
        offsets = ((self.stored(position), start) for position, start in self._settled.items())
        return tuple(stored for stored, start in offsets if stored.offset != start)

    def on_committed(self, offsets: Iterable[CommittedOffset]) -> None:
        for offset in offsets:
            if (position := self.positions.get(offset.partition)) in self._settled:
                self._settled[position] = offset.offset

    def seek(self, position: Position, offset: int, epoch: int) -> None:
        if offset < position.offset:  # The log no longer has what was fetched from there on.
            self._purge(lambda records: records.position is position and records.offset >= offset)
        if position.owned and offset != position.offset and position not in self._stored:
            self._settled[position] = offset
        super().seek(position, offset, epoch)

    def assign(self, partitions: Iterable[str]) -> None:
        super().assign(partitions)
        self._purge(lambda records: not records.position.owned)
        self._stored = {p: stored for p, stored in self._stored.items() if p.owned}
        self._settled = {p: offset for p, offset in self._settled.items() if p.owned}
        self._unstored = Counter({p: n for p, n in self._unstored.items() if p.owned})

    def _purge(self, unwanted: Callable[[Records], bool]) -> None:
        for records in filter(unwanted, self.queue):
            self._count(records, -1)
            self._forget(records)
        self.queue = deque(records for records in self.queue if not unwanted(records))

    def _forget(self, records: Records) -> None:
        self._unstored[records.position] -= records.length
        if not self._unstored[records.position]:
            del self._unstored[records.position], self._stored[records.position]

    def _count(self, records: Records, sign: int) -> None:
        self.queued_messages += sign * records.length
        self.queued_bytes += sign * records.length * (records.batch.size // records.batch.records)
