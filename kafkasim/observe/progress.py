"""How far each group has got in each partition, and for how long records have waited for it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kafkasim.observe.cases import Stall
from kafkasim.observe.ledger import PartitionLedger
from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND
from kafkasim_actors.observer import LogView
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.names import partition_name, topic_of
from kafkasim_protocol.patterns import matching

STALL_AFTER = 60 * SECOND
# Behind an open transaction. One with Kafka Streams' timeout of 10 s is aborted by then.
HELD_BACK_AFTER = 20 * SECOND
# Lag peaks just before a commit. A group with many partitions is measured less often than that.
_BETWEEN_LAGS_FOR_EACH_PARTITION = MS // 10


class Lag(NamedTuple):
    log: LogView
    offset: int  # The group's commit, or the log's start if it has none.
    records: int


@dataclass(slots=True, eq=False)
class Place:
    """One group's place in one partition."""

    ledger: PartitionLedger
    offset: int = 0  # The furthest that it has got. Reading old records again does not move it.
    began_at: int = 0  # Preloaded records before this are no lag, as it started after them.
    subscribed: bool = False
    paused_since: int | None = None  # Records have waited since then, with no progress.
    slow_until: int = 0  # Until then its consumer was busy with other records, which is no stall.
    reasons: Counter[str] | None = None  # What each patrol in this pause found in the way.
    repeats_from: int | None = None  # Its commit, while it keeps going back to that.
    topic_remade: bool = False
    outlived_topic: bool = False  # Its commit is an offset in a deleted topic of the same name.
    held_by: str | None = None  # The producer whose open transaction it waits behind.

    @property
    def waiting(self) -> int:
        """Markers take offsets and are no records, nor are aborted or open ones owed to anybody."""
        history, end = self.ledger.history, self.ledger.committed
        if history.transactional:
            return sum(history.standing(self.next_offset, end))
        return max(end - self.next_offset, 0)

    @property
    def is_behind(self) -> bool:
        history, end = self.ledger.history, self.ledger.committed
        if history.transactional:
            return any(history.standing(self.next_offset, end))
        log = self.ledger.log
        return end > self.offset and (log is None or end > log.start_offset)

    @property
    def next_offset(self) -> int:
        log = self.ledger.log
        return max(self.offset, log.start_offset if log else 0)

    def stall(self, now: int) -> Stall | None:
        if self.paused_since is None or not self.reasons:
            return None
        since = max(self.paused_since, self.slow_until)
        if now - since < (HELD_BACK_AFTER if self.held_by else STALL_AFTER):
            return None
        ((reason, _),) = self.reasons.most_common(1)
        repeated = 0 if self.repeats_from is None else max(self.offset - self.repeats_from, 0)
        first = next(iter(self.reasons))
        waiting, other = self.waiting + repeated, None if first == reason else first
        return Stall(self.ledger.name, since, now, waiting, reason, self.held_by, other)


class GroupProgress:
    def __init__(self, name: str) -> None:
        self.name = name
        self.subscribers: dict[str, tuple[str, ...]] = {}  # Each consumer's topics.
        self.topics = Counter[str]()  # How many of them read each. One that is left keeps a 0.
        self.places: dict[str, Place] = {}
        self.repeating: set[str] = set()  # Consumers whose latest record was a redelivery.
        self.peak_lag = 0
        self.next_lag_at = LONG_AGO
        self._longest_pause = 0
        self._stalls: dict[str, Stall] = {}  # The worst that has ended in each partition.

    def pause(self, now: int) -> int:
        """The longest that is going on."""
        starts = (p.paused_since for p in self.places.values() if p.paused_since is not None)
        return now - min(starts, default=now)

    def longest_pause(self, now: int) -> int:
        return max(self._longest_pause, self.pause(now))

    def stalls(self, now: int) -> Iterator[Stall]:
        for name, place in self.places.items():
            if worst := _worse(self._stalls.get(name), place.stall(now)):
                yield worst

    def end_pause(self, place: Place, now: int) -> None:
        if place.paused_since is None:
            return
        if now - place.paused_since > self._longest_pause:
            self._longest_pause = now - place.paused_since
        if place.reasons:
            self.end_stall(place, now)
        place.paused_since = None

    def end_stall(self, place: Place, now: int) -> None:
        """The pause may go on, behind a consumer that is back and has other records in hand."""
        name = place.ledger.name
        if worst := _worse(self._stalls.get(name), place.stall(now)):
            self._stalls[name] = worst
        place.slow_until, place.reasons, place.held_by = now, None, None


def _worse(one: Stall | None, other: Stall | None) -> Stall | None:
    return other if one is None or (other and other.waiting > one.waiting) else one


class Progress:
    """A group is expected to read a topic from when a consumer starts until it is closed for good.

    So a consumer that has crashed still counts, and one that the scenario has retired does not.
    """

    def __init__(self, image: ClusterImage, partitions: dict[str, PartitionLedger]) -> None:
        self._image = image
        self._partitions = partitions
        self.groups: dict[str, GroupProgress] = {}
        self._patterns: dict[str, tuple[str, str]] = {}  # A consumer's group and expression.
        self.caught_up: dict[str, dict[Place, None]] = {}  # By partition.

    def group(self, name: str) -> GroupProgress:
        if name not in self.groups:
            self.groups[name] = GroupProgress(name)
        return self.groups[name]

    def subscribe(self, consumer: str, name: str, topics: tuple[str, ...], now: int) -> None:
        """With no topics, the consumer has left for good."""
        group, metadata = self.group(name), self._image.metadata
        before = group.subscribers.pop(consumer, ())
        group.repeating.discard(consumer)
        if topics:
            group.subscribers[consumer] = topics
        were_read = {topic: group.topics[topic] > 0 for topic in (*before, *topics)}
        group.topics.subtract(before)
        group.topics.update(topics)
        for topic, was_read in were_read.items():
            if was_read != (group.topics[topic] > 0):
                known = metadata.topics.get(topic)
                names = (partition_name(topic, n) for n in range(known.partitions if known else 0))
                followed = (name for name in group.places if topic_of(name) == topic)
                for partition in dict.fromkeys([*followed, *names]):
                    if partition in self._partitions:
                        self._follow(group, partition, now)

    def follow_pattern(self, consumer: str, name: str, pattern: str | None, now: int) -> None:
        """It is meant to read whichever topics match, those yet to be made included."""
        self._patterns.pop(consumer, None)
        if pattern:
            self._patterns[consumer] = name, pattern
            self.subscribe(
                consumer, name, tuple(matching(pattern, self._image.metadata.topics)), now
            )

    def partition_exists(self, partition: str, now: int) -> None:
        topic = topic_of(partition)
        for consumer, (name, pattern) in self._patterns.items():
            topics = self.groups[name].subscribers.get(consumer, ())
            if topic not in topics and matching(pattern, [topic]):
                self.subscribe(consumer, name, (*topics, topic), now)
        for group in self.groups.values():
            if partition not in group.places and group.topics[topic]:
                self._follow(group, partition, now)

    def records_committed(self, partition: str, now: int) -> None:
        for place in self.caught_up.pop(partition):
            if place.is_behind:
                place.paused_since = now
            else:
                self.caught_up.setdefault(partition, {})[place] = None

    def reached(self, group: GroupProgress, partition: str, offset: int, now: int) -> None:
        """It has processed, or chosen to pass over, all before `offset`."""
        place = group.places.get(partition)
        if not place or offset <= place.offset:
            return
        # The two usual cases are made cheap: it has caught up, or is still working through a poll.
        ledger = place.ledger
        if offset == ledger.committed and place.subscribed:
            group.end_pause(place, now)
            place.offset = offset
            self.caught_up.setdefault(partition, {})[place] = None
        elif place.paused_since == now and not place.reasons and offset < ledger.committed:
            place.offset = offset
            if not place.is_behind:
                self.reconsider(group, place, now)
        else:
            self._move(group, place, offset, now)

    def begins(self, group: GroupProgress, partition: str, offset: int) -> None:
        place = group.places.get(partition)
        if place and not place.offset and (log := place.ledger.log):
            place.began_at = min(offset, log.preloaded_until)

    def committed(
        self, group: GroupProgress, partition: str, offset: int, by_operator: bool, now: int
    ) -> None:
        """A commit that is further on than the last is progress, even over repeated records."""
        if place := group.places.get(partition):
            place.outlived_topic = False
            before = self._image.groups.offsets.get(group.name, {}).get(partition)
            if by_operator:
                self._move(group, place, offset, now)
            elif offset > max(place.offset, 0) or (before and offset > before.committed.offset):
                self._move(group, place, max(offset, place.offset), now)

    def commit_is_void(self, group: GroupProgress, partition: str) -> None:
        """It names no place in the log as that is now."""
        if place := group.places.get(partition):
            place.outlived_topic = place.topic_remade

    def truncated(self, partition: str, offset: int, now: int) -> None:
        for group in self.groups.values():
            if place := group.places.get(partition):
                place.offset = min(place.offset, offset)
                self.reconsider(group, place, now)

    def topic_deleted(self, partition: str, now: int) -> None:
        """Call it while the ledger still has the partition's log, and `truncated` after."""
        for group in self.groups.values():
            if place := group.places.get(partition):
                group.end_pause(place, now)
                place.offset, place.began_at, place.topic_remade = 0, 0, True

    def reconsider(self, group: GroupProgress, place: Place, now: int) -> None:
        """Start or end a pause, after records have come or gone by other means than a write."""
        name = place.ledger.name
        if place.subscribed and place.is_behind:
            if place.paused_since is None:
                place.paused_since = now
                self.caught_up.get(name, {}).pop(place, None)
            return
        group.end_pause(place, now)
        if place.subscribed:
            self.caught_up.setdefault(name, {})[place] = None
        else:
            self.caught_up.get(name, {}).pop(place, None)

    def measure_lag(self, group: GroupProgress, now: int) -> None:
        if now >= group.next_lag_at:
            group.next_lag_at = now + len(group.places) * _BETWEEN_LAGS_FOR_EACH_PARTITION
            lag = sum(behind.records for behind in self.lags(group.name, group.places))
            group.peak_lag = max(group.peak_lag, lag)

    def lags(self, group: str, partitions: Iterable[str]) -> Iterator[Lag]:
        """Those with records past the group's commit."""
        stored = self._image.groups.offsets.get(group, {})
        places = self.groups[group].places if group in self.groups else {}
        for name in partitions:
            ledger = self._partitions[name]
            if log := ledger.log:
                commit = stored.get(name)
                if commit is None or (name in places and places[name].outlived_topic):
                    offset = max(log.start_offset, places[name].began_at if name in places else 0)
                else:
                    offset = commit.committed.offset
                if offset < log.high_watermark:
                    yield Lag(log, offset, log.high_watermark - offset)

    def _follow(self, group: GroupProgress, partition: str, now: int) -> None:
        if partition not in group.places:
            commit = self._image.groups.offsets.get(group.name, {}).get(partition)
            offset = commit.committed.offset if commit else 0
            group.places[partition] = Place(self._partitions[partition], offset)
        place = group.places[partition]
        place.subscribed = group.topics[topic_of(partition)] > 0
        self.reconsider(group, place, now)

    def _move(self, group: GroupProgress, place: Place, offset: int, now: int) -> None:
        group.end_pause(place, now)
        place.offset = min(offset, place.ledger.committed)
        self.reconsider(group, place, now)
