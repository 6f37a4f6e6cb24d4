"""Finds groups that have work to do and get nowhere, which settings can allow."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kafkasim.findings.cases import Clue, FaultClue
from kafkasim_actors.kernel.time import SECOND

if TYPE_CHECKING:
    from kafkasim.world.world import World

STALL_AFTER = 60 * SECOND


@dataclass
class Stall:
    """A group with running consumers and a backlog, whose committed offsets stand still."""

    since: int
    until: int
    lag: int
    consumers: list[str]
    clues: list[Clue]
    faults: list[FaultClue]
    outlived_topic: str | None  # A partition whose commit belongs to a deleted topic.


class Stalls:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._checker = world.checker
        self.behind: dict[str, tuple[Hashable, int]] = {}  # How far each has got, and since when.
        self.found: dict[str, Stall] = {}

    def patrol(self) -> None:
        world, checker, now = self._world, self._checker, self._world.loop.now
        members: dict[str, list[str]] = {}
        for name, host in world.consumers.items():
            if host.up:
                members.setdefault(host.setup.group, []).append(name)
        before, self.behind = self.behind, {}
        for group, names in members.items():
            offsets = checker.image.groups.offsets.get(group, {})
            committed = {name: offset.offset for name, (offset, _) in offsets.items()}
            account = checker.ledger.groups.get(group)
            # One that works through a long poll, or never commits, is still getting somewhere.
            mark = (
                sum(committed.values()),
                account.processed - account.redelivered if account else 0,
            )
            if not (lag := self._backlog(group, names, committed)):
                continue
            old_mark, since = before.get(group, (None, now))
            since = since if mark == old_mark else now
            self.behind[group] = (mark, since)
            if now - since >= STALL_AFTER:
                known = self.found.get(group)
                evidence = checker.evidence
                clues = [c for n in (*names, f"group:{group}") for c in evidence.clues.get(n, ())]
                faults = (
                    known.faults
                    if known and known.since == since
                    else evidence.faults_on(world.hosts)
                )
                self.found[group] = Stall(
                    since, now, lag, names, clues, faults, ahead_in_epochs(world, names)
                )

    def _backlog(self, group: str, consumers: list[str], committed: dict[str, int]) -> int:
        """Committed records that the group has yet to get past."""
        metadata, ledger = self._checker.image.metadata, self._checker.ledger
        topics = {topic for name in consumers for topic in self._world.consumers[name].setup.topics}
        account = ledger.groups.get(group)
        backlog = 0
        for topic in topics & metadata.topics.keys():
            for state in metadata.partitions_of(topic):
                if log := ledger.partitions[state.name].log:
                    reading = account.readings.get(state.name) if account else None
                    reached = max(committed.get(state.name, 0), log.start_offset)
                    if reading and account and not account.redelivered:
                        reached = max(reached, reading.frontier)
                    backlog += max(log.high_watermark - reached, 0)
        return backlog


def ahead_in_epochs(world: "World", consumers: list[str]) -> str | None:
    """A partition whose commit comes from a deleted topic of the same name, in a later epoch.

    Kafka's consumer takes all metadata for stale until the new topic reaches that epoch.
    """
    states = world.checker.image.metadata.partitions
    for actor in (world.consumers[name].actor for name in consumers):
        for name, position in actor.client.subscriptions.positions.items() if actor else ():
            if name in states and position.epoch > states[name].leader_epoch:
                return name
    return None
