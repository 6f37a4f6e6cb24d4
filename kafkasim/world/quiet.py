"""Decides when a cluster is so quiet that its heartbeats and empty fetches can be skipped.

It goes only by what has happened, never by what is planned or by how far a caller has asked to
run. So a recording skips exactly where its run did.
"""

from collections.abc import Callable

from kafkasim.observe.events import Note
from kafkasim.observe.journal import Entry
from kafkasim.observe.recorder import Recorder
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim.spec.actions.faults import Crash, FailDisk, FillDisk, PowerLoss, Stop, WipeDisk
from kafkasim.world.agenda import Phase
from kafkasim.world.world import World
from kafkasim_actors.events import LogCompacted, SegmentsDeleted
from kafkasim_actors.kernel.clock import NOBODY
from kafkasim_actors.kernel.quiet import longest_timeout, start_skipping
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.kernel.timers import on_monotonic_clock

# Past connections.max.idle.ms, the longest of Kafka's default timers that a change sets going.
SETTLES_AFTER = 660 * SECOND
SHORTEST_SKIP = SECOND
_LOOK_EVERY = 100 * MS
_PATROL_EVERY = 300 * SECOND
_ROUTINE = (SegmentsDeleted.type, LogCompacted.type)
# The others act on every request, so that heartbeats and empty fetches can fail.
_OVER_AT_ONCE = (Crash, Stop, PowerLoss, WipeDisk, FailDisk, FillDisk)
_AT_REST = ("Stable", "Empty")


class QuietTime:
    def __init__(
        self, world: World, recorder: Recorder, snapshot: Callable[[], ClusterSnapshot]
    ) -> None:
        self._world = world
        self._clock = world.loop.clock
        self._recorder = recorder
        self._snapshot = snapshot
        self._disturbed_at = 0
        self._settles_at: int | None = None  # Worked out once the shortest wait is over.
        self._settled = False
        self._stirred_at = 0  # On the monotonic clock.
        self._moves = 0  # How many times a record has been sent, answered or processed.
        self._patrolled = (0, 0)  # When, and how often records had moved by then.
        recorder.journal.listeners.append(self._on_event)
        world.agenda.before |= dict.fromkeys((Phase.HEAL, Phase.CLIENTS), self.before_action)
        self._look_after(SETTLES_AFTER - self._clock.now)

    def before_action(self) -> None:
        self._disturb()
        while self._clock.put_off:
            self._clock.put_off.popitem()[0]()

    def lets_patrol(self) -> bool:
        """Whether a patrol that is due should be made. In skipped time it finds little new."""
        last, moves = self._patrolled
        if self._clock.skipping and moves == self._moves and self._clock.now - last < _PATROL_EVERY:
            return False
        self._patrolled = (self._clock.now, self._moves)
        return True

    def _disturb(self) -> None:
        self._clock.resume()
        self._disturbed_at, self._settles_at, self._settled = self._clock.now, None, False

    def _on_event(self, entry: Entry) -> None:
        if entry["type"] in _ROUTINE:
            self._clock.resume()
            self._stirred_at = self._clock.monotonic
        elif entry["type"] != Note.type:
            self._disturb()

    def _look_after(self, delay: int) -> None:
        self._clock.schedule(self._clock.now + delay, NOBODY, on_monotonic_clock, self._look)

    def _look(self) -> None:
        clock = self._clock
        if not self._settled and (wait := self._time_to_settle()) > 0:
            self._look_after(wait)
            return
        self._settled = True
        self._look_after(_LOOK_EVERY)
        if (moves := self._recorder.ledger.moves) != self._moves:
            self._moves, self._stirred_at = moves, clock.monotonic
        # A follower hears of the high watermark, and a consumer asks for a partition again, only
        # when a long poll ends.
        if clock.monotonic - self._stirred_at > clock.longest_poll + self._world.bus.round_trip:
            start_skipping(clock, SHORTEST_SKIP)

    def _time_to_settle(self) -> int:
        now = self._clock.now
        if (wait := self._disturbed_at + SETTLES_AFTER - now) > 0:
            return wait
        if self._settles_at is None:
            # A node may have died with a longer session. A broker's is twice its request timeout.
            self._settles_at = self._disturbed_at + SETTLES_AFTER
            if (timeout := 3 * longest_timeout(self._clock)) > SETTLES_AFTER // 4:
                self._settles_at += timeout
        if now < self._settles_at:
            return self._settles_at - now
        return 0 if self._at_rest(self._snapshot()) else SETTLES_AFTER

    def _at_rest(self, cluster: ClusterSnapshot) -> bool:
        groups = cluster.groups(self._recorder.image.metadata).values()
        return all(group.state in _AT_REST for group in groups) and all(
            isinstance(fault.action, _OVER_AT_ONCE) for fault in cluster.faults_in_force
        )
