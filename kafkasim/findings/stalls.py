"""Finds groups that have work to do and get nowhere, which settings can allow."""

from collections.abc import Hashable
from dataclasses import dataclass

from kafkasim.observe.cases import TimedEvent, TimedFault
from kafkasim.observe.recorder import Recorder
from kafkasim.observe.snapshot import ClusterSnapshot, ahead_in_epochs
from kafkasim_actors.kernel.time import SECOND

STALL_AFTER = 60 * SECOND


@dataclass
class Stall:
    """A group with running consumers and a backlog, whose committed offsets stand still."""

    since: int
    until: int
    lag: int
    consumers: list[str]
    recent_events: list[TimedEvent]
    faults: list[TimedFault]
    outlived_topic: str | None  # A partition whose commit belongs to a deleted topic.


class Stalls:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.behind: dict[str, tuple[Hashable, int]] = {}  # How far each has got, and since when.
        self.found: dict[str, Stall] = {}

    def patrol(self, cluster: ClusterSnapshot) -> None:
        recorder, now = self._recorder, cluster.now
        members: dict[str, list[str]] = {}
        for name, host in cluster.consumers.items():
            if host.up:
                members.setdefault(host.setup.group, []).append(name)
        before, self.behind = self.behind, {}
        for group, names in members.items():
            offsets = recorder.image.groups.offsets.get(group, {})
            committed = {name: stored.committed.offset for name, stored in offsets.items()}
            account = recorder.ledger.groups.get(group)
            # One that works through a long poll, or never commits, is still getting somewhere.
            mark = (
                sum(committed.values()),
                account.processed - account.redelivered if account else 0,
            )
            if not (lag := self._backlog(cluster, group, names, committed)):
                continue
            old_mark, since = before.get(group, (None, now))
            since = since if mark == old_mark else now
            self.behind[group] = (mark, since)
            if now - since >= STALL_AFTER:
                known = self.found.get(group)
                evidence = recorder.evidence
                recent_events = [
                    c for n in (*names, f"group:{group}") for c in evidence.recent_events.get(n, ())
                ]
                faults = (
                    known.faults
                    if known and known.since == since
                    else evidence.faults_on(cluster.nodes)
                )
                self.found[group] = Stall(
                    since,
                    now,
                    lag,
                    names,
                    recent_events,
                    faults,
                    ahead_in_epochs(
                        [cluster.consumers[name] for name in names],
                        recorder.image.metadata.partitions,
                    ),
                )

    def _backlog(
        self, cluster: ClusterSnapshot, group: str, consumers: list[str], committed: dict[str, int]
    ) -> int:
        """Committed records that the group has yet to get past."""
        metadata, ledger = self._recorder.image.metadata, self._recorder.ledger
        topics = {topic for name in consumers for topic in cluster.consumers[name].setup.topics}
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
