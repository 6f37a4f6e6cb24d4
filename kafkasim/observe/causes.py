"""The faults and the operator's changes that a finding's story may name."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import heappop, heappush

from kafkasim.observe.events import FaultHealed, FaultStarted, RestartOrdered
from kafkasim.spec.actions.base import Change
from kafkasim.spec.actions.client_changes import (
    AddConsumer,
    AddProcessor,
    DeleteGroup,
    ResetOffsets,
    UpdateClient,
)
from kafkasim.spec.actions.cluster_changes import ElectLeaders, Reassign, RemoveBroker
from kafkasim.spec.actions.topic_changes import AddPartitions, CreateTopic, DeleteTopic, SetConfig
from kafkasim_actors.events import DiskFull, LoadingLogs
from kafkasim_actors.kernel.time import NEVER, SECOND
from kafkasim_protocol.names import topic_of

_KEPT = 200
# What has ended can still be the cause for about a request timeout and a reconnection.
AFTERMATH = 60 * SECOND
_EVERYTHING = "*"


@dataclass(eq=False)
class Cause:
    at: int
    action: str
    description: str
    nodes: tuple[str, ...]
    subject: str | None = None  # What else it bears on: "topic:NAME", "group:NAME" and so on.
    ended_at: int = NEVER


class Causes:
    def __init__(self) -> None:
        self._faults: dict[int, Cause] = {}
        self._in_force_on: dict[int, set[str]] = {}
        self._healed: list[int] = []  # A heap, so that the oldest is forgotten first.
        self._changes: deque[Cause] = deque(maxlen=_KEPT)
        self._full_disks: dict[str, Cause] = {}  # The latest of each broker.
        self._conditions: deque[Cause] = deque(maxlen=_KEPT)
        self.faults_started = 0

    def fault_started(self, event: FaultStarted, on_control_plane: bool, now: int) -> None:
        subject = _EVERYTHING if on_control_plane else None
        self._faults[event.fault] = Cause(
            now, event.action, event.description, event.nodes, subject
        )
        self._in_force_on[event.fault] = set(event.nodes)
        self.faults_started += 1
        while len(self._healed) > _KEPT:
            del self._faults[heappop(self._healed)]

    def fault_healed(self, event: FaultHealed, now: int) -> None:
        """It may be healed on one node at a time, and lasts until the last."""
        left = self._in_force_on[event.fault]
        left.difference_update(event.nodes)
        if not left:
            del self._in_force_on[event.fault]
            self._faults[event.fault].ended_at = now
            heappush(self._healed, event.fault)

    def change_started(self, change: Change, nodes: Iterable[str], now: int) -> Cause | None:
        """It counts from now, since its effects can come before its answer does."""
        subject, nodes = _subject(change), tuple(nodes)
        if not change.summary() or not (subject or nodes):
            return None
        description = f"the operator asked to {change.summary()}"
        lasts = isinstance(change, _LASTING)
        cause = Cause(now, change.action, description, nodes, subject, NEVER if lasts else now)
        self._changes.append(cause)
        return cause

    def restart_ordered(self, event: RestartOrdered, on_control_plane: bool, now: int) -> None:
        told, subject = event.sentence("").rstrip("."), _EVERYTHING if on_control_plane else None
        self._changes.append(Cause(now, "rolling_restart", told, (event.target,), subject, now))
        self.faults_started += 1

    def loading_logs(self, node: str, event: LoadingLogs, now: int) -> None:
        work = "recovering" if event.unclean else "loading"
        told = f"{node} began {event.seconds:g} s of {work} its logs"
        ends = now + round(event.seconds * SECOND)
        self._changes.append(Cause(now, "startup", told, (node,), None, ends))

    def disk_full(self, node: str, event: DiskFull, now: int) -> None:
        """It lasts until the broker starts again, and finds room."""
        if not event.starting and not event.other_files:  # Other files are a fault's doing.
            cause = Cause(now, "disk_full", f"{node} ran out of disk space", (node,))
            self._full_disks[node] = cause
            self._changes.append(cause)
        elif event.starting and node in self._full_disks:
            self._full_disks[node].ended_at = NEVER

    def node_up(self, node: str, now: int) -> None:
        if cause := self._full_disks.get(node):
            cause.ended_at = min(cause.ended_at, now)

    def condition_began(self, action: str, description: str, node: str, now: int) -> Cause:
        """Something that nobody did just now, and that bears on a node until the caller ends it."""
        self._conditions.append(cause := Cause(now, action, description, (node,)))
        return cause

    def change_failed(self, cause: Cause | None) -> None:
        if cause and cause in self._changes:
            self._changes.remove(cause)

    def around(
        self,
        nodes: Iterable[str],
        since: int,
        until: int,
        partition: str | None = None,
        group: str | None = None,
    ) -> list[Cause]:
        """Those on these nodes or the control plane, or about this partition or group, in order."""
        if not (self._faults or self._changes or self._conditions):
            return []
        wanted = set(nodes)
        subjects = {_EVERYTHING, f"group:{group}"}
        if partition:
            subjects |= {f"partition:{partition}", f"topic:{topic_of(partition)}"}
        found = (
            cause
            for cause in (*self._faults.values(), *self._changes, *self._conditions)
            if cause.at <= until
            and cause.ended_at >= since - AFTERMATH
            and (cause.subject in subjects or not wanted.isdisjoint(cause.nodes))
        )
        return sorted(found, key=lambda cause: cause.at)


_LASTING = (
    SetConfig,
    UpdateClient,
    Reassign,
    RemoveBroker,
    CreateTopic,
    DeleteTopic,
    AddPartitions,
)


def _subject(change: Change) -> str | None:
    match change:
        case ResetOffsets() | DeleteGroup():
            return f"group:{change.group}"
        case AddConsumer() | AddProcessor():
            return f"group:{change.group or change.name}"
        case Reassign() | ElectLeaders():
            return f"partition:{change.partition}" if change.partition else _EVERYTHING
        case CreateTopic() | DeleteTopic() | AddPartitions() | SetConfig():
            return f"topic:{change.topic}" if change.topic else None
        case RemoveBroker():
            return _EVERYTHING
    return None
