"""When a group went on reading, but more slowly than its topics were written.

No lag is bad in itself, so this goes by how the group's backlog changes from patrol to patrol.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kafkasim.observe.history import History
from kafkasim.observe.ledger import Ledger
from kafkasim.observe.progress import STALL_AFTER, GroupProgress, Place
from kafkasim.observe.snapshot import ClusterSnapshot, ConsumerNode
from kafkasim.observe.stalls import owners_among
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.metadata.image import ClusterImage

_HARMFUL_AFTER = 40 * SECOND
_OVER_AFTER = 30 * SECOND  # With no new peak.
# More of the growth than this between two patrols is a pause or a burst, and no trend.
_LARGEST_STEP = 0.4
# A consumer has fallen behind once its backlog has grown by this much of its input.
_NOTICEABLE = 5 * SECOND
_FEWEST_RECORDS = 10
_NEAR_THE_PEAK = 0.9  # Random arrivals put small dips in a backlog that is growing.


class Shortfall(NamedTuple):
    """A spell of growth, up to its peak. The figures are of the partitions that fell behind."""

    since: int
    until: int
    partitions: list[str]
    waiting: int
    written: int
    read: int
    written_to_all: int  # To every partition that the group reads.
    partitions_in_all: int
    readers: dict[str, int]  # The simulated ones, with the time that each takes over a record.

    @property
    def is_deep(self) -> bool:
        """At the group's pace, the newest record had as long to wait as in a stall."""
        return self.waiting * (self.until - self.since) >= STALL_AFTER * self.read


class _Mark(NamedTuple):
    offset: int
    end: int
    history: History

    def records(self, start: int, end: int) -> int:
        """Markers and aborted records take offsets, and none of a consumer's time."""
        return sum(self.history.standing(start, end)) if self.history.transactional else end - start


@dataclass(slots=True)
class _Flow:
    written: int = 0
    read: int = 0
    read_at: int = 0


@dataclass
class _Spell:
    since: int
    peak_at: int
    growth: int = 0
    peak: int = 0
    largest_step: int = 0
    flows: dict[str, _Flow] = field(default_factory=dict)
    shortfall: Shortfall | None = None
    growing: bool = False  # As of the latest patrol.


@dataclass
class _Watch:
    at: int = 0
    marks: dict[str, _Mark] = field(default_factory=dict)  # Of partitions that nothing held up.
    processed: dict[str, int] = field(default_factory=dict)  # By consumer.
    spell: _Spell | None = None
    ended: list[Shortfall] = field(default_factory=list)


class Backlogs:
    def __init__(self, image: ClusterImage, ledger: Ledger) -> None:
        self._image = image
        self._ledger = ledger
        self._watches: dict[str, _Watch] = {}

    def harmful(self) -> Iterator[tuple[str, Shortfall]]:
        """By group. A backlog that has stopped growing counts only if it had become deep."""
        for group, watch in self._watches.items():
            yield from ((group, shortfall) for shortfall in watch.ended)
            spell = watch.spell
            if spell and spell.shortfall and (spell.growing or spell.shortfall.is_deep):
                yield group, spell.shortfall

    def look_at(self, group: GroupProgress, cluster: ClusterSnapshot) -> None:
        """Call it after the patrol has looked for stalls."""
        watch = self._watches.setdefault(group.name, _Watch())
        consumers = cluster.consumers
        members = [consumers[name] for name in group.subscribers if name in consumers]
        real = len(members) < len(group.subscribers)
        if not (real or watch.spell or group.pause(cluster.now)):
            watch.marks = {}
            return
        owners = owners_among(members)
        marks = {
            name: self._mark(group.name, place, by_commit=real and name not in owners)
            for name, place in group.places.items()
            if place.subscribed and (not place.reasons or self._only_busy(watch, owners.get(name)))
        }
        spell = watch.spell = watch.spell or _Spell(watch.at, watch.at)
        step = _add_flows(spell, watch.marks, marks, cluster.now)
        spell.growth += step
        spell.largest_step = max(spell.largest_step, step)
        spell.growing = spell.growing and spell.growth >= _NEAR_THE_PEAK * spell.peak
        if spell.growth > spell.peak:
            spell.peak, spell.peak_at = spell.growth, cluster.now
            shortfall = _shortfall(spell, marks, owners)
            spell.shortfall, spell.growing = shortfall or spell.shortfall, bool(shortfall)
        elif spell.growth <= 0 or cluster.now - spell.peak_at >= _OVER_AFTER:
            if spell.shortfall and spell.shortfall.is_deep:
                watch.ended.append(spell.shortfall)
            watch.spell = None
        watch.at, watch.marks = cluster.now, marks
        watch.processed = {node.name: self._ledger.processed[node.name] for node in members}

    def _only_busy(self, watch: _Watch, owner: ConsumerNode | None) -> bool:
        """One that commits often is often met waiting for that, between other records."""
        if not (owner and owner.state and owner.state.committing):
            return False
        return self._ledger.processed[owner.name] > watch.processed.get(owner.name, 0)

    def _mark(self, group: str, place: Place, by_commit: bool) -> _Mark:
        """A real consumer fetches far ahead of its work, which only its commits show."""
        history, end = place.ledger.history, place.ledger.committed
        if oldest := history.oldest_open():  # What follows may yet be aborted.
            end = min(end, oldest.first_offset)
        offset = min(place.next_offset, end)
        commit = self._image.groups.offsets.get(group, {}).get(place.ledger.name)
        if by_commit and commit:
            offset = min(offset, commit.committed.offset)
        return _Mark(offset, end, history)


def _add_flows(spell: _Spell, before: dict[str, _Mark], marks: dict[str, _Mark], now: int) -> int:
    """Returns by how much the backlog has grown."""
    step = 0
    for name, mark in marks.items():
        last = before.get(name)
        # An offset goes back in a truncation or a reset, which is nobody's pace.
        if last and mark.offset >= last.offset and mark.end >= last.end:
            written, read = mark.records(last.end, mark.end), mark.records(last.offset, mark.offset)
            flow = spell.flows.setdefault(name, _Flow())
            flow.written += written
            flow.read += read
            flow.read_at = now if read else flow.read_at
            step += written - read
    return step


def _totals(flows: Collection[_Flow]) -> tuple[int, int]:
    return sum(flow.written for flow in flows), sum(flow.read for flow in flows)


def _shortfall(
    spell: _Spell, marks: dict[str, _Mark], owners: dict[str, ConsumerNode]
) -> Shortfall | None:
    lasted = spell.peak_at - spell.since
    if lasted < _HARMFUL_AFTER or spell.largest_step > _LARGEST_STEP * spell.peak:
        return None
    # A consumer takes its partitions in turn, so only their sum shows its pace.
    shares: dict[str, dict[str, _Flow]] = {}
    for name, flow in spell.flows.items():
        if name in marks and (flow.written or flow.read):
            shares.setdefault(owners[name].name if name in owners else name, {})[name] = flow
    behind: dict[str, _Flow] = {}
    for share in shares.values():
        written, read = _totals(share.values())
        if (written - read) * lasted >= _NOTICEABLE * written:
            behind |= share
    written, read = _totals(behind.values())
    # A group that has given up reading is stalled.
    reads_on = any(flow.read_at > spell.since + lasted // 2 for flow in behind.values())
    if written - read < _FEWEST_RECORDS or not reads_on:
        return None
    waiting = sum(m.records(m.offset, m.end) for name, m in marks.items() if name in behind)
    if waiting < written - read:  # It caught up in a time that was left out.
        return None
    return Shortfall(
        since=spell.since,
        until=spell.peak_at,
        partitions=list(behind),
        waiting=waiting,
        written=written,
        read=read,
        written_to_all=sum(flow.written for flow in spell.flows.values()),
        partitions_in_all=len(spell.flows),
        readers={node.name: node.setup.interval for node in map(owners.get, behind) if node},
    )
