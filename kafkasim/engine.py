"""One run of a scenario. It puts the world, the recorder and the checker together."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial

from kafkasim import heap
from kafkasim.check.checker import Checker
from kafkasim.errors import InputError, SimulationError
from kafkasim.findings.catalog import findings
from kafkasim.observe import report
from kafkasim.observe.events import ActionFailed, ChangeApplied, Note
from kafkasim.observe.narrator import Narrator, Sections
from kafkasim.observe.obstacles import is_obstacle
from kafkasim.observe.recorder import Recorder
from kafkasim.observe.report import Data
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim.observe.unfinished import unfinished
from kafkasim.spec.actions.base import Action, Change, Fault
from kafkasim.spec.actions.client_changes import DeleteGroup, ResetOffsets
from kafkasim.spec.expectations import Expected, check
from kafkasim.spec.preflight import check_timeline, late_steps_warning
from kafkasim.spec.recording import Recording
from kafkasim.spec.scenario import Scenario
from kafkasim.spec.timeline import Step
from kafkasim.world import snapshot
from kafkasim.world.agenda import Phase
from kafkasim.world.boot import boot, boot_starts_at
from kafkasim.world.changes import Changes
from kafkasim.world.faults import Faults
from kafkasim.world.memory import MemoryGuard
from kafkasim.world.quiet import QuietTime
from kafkasim.world.world import OPERATOR, World
from kafkasim_actors.kernel.bus import Tap
from kafkasim_actors.kernel.time import EPOCH_MS, MS, NEVER, SECOND
from kafkasim_actors.observer import together
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_actors.seams import Seams

PATROL_EVERY = 10 * SECOND
NARRATE_EVERY = SECOND
# Faults that follow a look at every node this closely share the next one. A look for each of
# thousands of faults, on as many clients, would cost their number squared.
REST_PER_100_NODES = 10 * MS
MAX_LATE_WARNINGS = 200


@dataclass
class Receipt:
    """How a change is getting on. One that crosses the bus needs simulated time."""

    action: str
    status: str = "pending"  # Then "done" or "failed".
    error: str | None = None


class Engine:
    """Raises InputError, from here or from `apply`, for input that is refused.

    A `watched` run plays its quiet time, since heartbeats and empty fetches show in its metrics.
    """

    def __init__(
        self,
        scenario: Scenario,
        tap: Tap | None = None,
        epoch_ms: int = EPOCH_MS,
        seams: Seams | None = None,
        watched: bool = False,
    ) -> None:
        check_timeline(scenario)
        heap.free_earlier_runs()
        self.scenario = scenario
        self._narrator = Narrator(scenario)
        self.wall_seconds = 0.0
        self.expectations: list[Data] = []  # Of the timeline, each of which is checked once.
        skips = not watched if scenario.skip_quiet_time is None else scenario.skip_quiet_time
        recorded = scenario if skips else scenario.model_copy(update={"skip_quiet_time": False})
        self._recording = Recording(recorded, lambda why: self.world.emit(Note(why)))
        self._loop = loop = VirtualLoop(boot_starts_at(scenario), epoch_ms)
        on_brokers = scenario.cluster.coordinator == "brokers"
        self.recorder = recorder = Recorder(loop, scenario.cluster.config, on_brokers)
        self._checker = Checker(loop, scenario, recorder.guarantee_broken)
        observer = together(recorder, self._checker)
        self.journal = recorder.journal
        self.world = world = World(scenario, loop, observer, recorder.image, seams or Seams())
        self.faults = Faults(world)
        self.faults.on_change = self._fault_changed
        self._next_look, self._look_is_due = 0, False
        self._late_warnings: dict[str, None] = {}  # Of actions that failed, or were added.
        self._changes = Changes(world, self.faults)
        MemoryGuard(loop, recorder.ledger)
        self._quiet = QuietTime(world, recorder, self.snapshot) if skips else None
        world.bus.taps += [tap] if tap else []
        for step in scenario.timeline:
            world.agenda.add(step.at, Phase.TIMELINE, partial(self._play, step))
        world.agenda.add(PATROL_EVERY, Phase.PATROL, self._patrol)
        self.journal.listeners.append(self._narrator)
        if self._narrator.has_more:
            world.agenda.add(NARRATE_EVERY, Phase.PATROL, self._narrate)
        try:
            with self._working(), heap.paused():
                boot(world, scenario)
                recorder.note_obstacles(self.snapshot())
                world.agenda.run_due(0)
                heap.take_for_old()
        except BaseException:
            self.close()
            raise

    @property
    def now(self) -> int:
        return self._loop.now

    def advance_to(self, until: int, max_steps: int = NEVER) -> None:
        """Run everything before `until`, and the timeline up to and including it.

        With `max_steps` it may return sooner. How a run is sliced never changes it.
        Raises InputError once the logs near their memory limit.
        """
        agenda = self.world.agenda
        with self._working():
            while self.now < until:
                with heap.paused():
                    self._loop.run_until(min(until, agenda.next_at), max_steps)
                agenda.run_due(self.now)
                if max_steps < NEVER:
                    return

    def finish(self) -> Data:
        """Run to the end of the scenario, check what it expects, and report."""
        self.advance_to(self.scenario.duration)
        self.recorder.forget_deleted()
        self._checker.audit_logs()
        final = self.report()
        final["warnings"] += late_steps_warning(self.scenario)
        final["warnings"] += unfinished(final, self.recorder.writability, self.now)
        final["expectations"] += self._check(final, self.scenario.expect)
        return final

    def apply(self, action: Action) -> Data | Receipt:
        """Act now. Returns a fault as the report lists it, or the receipt for a change."""
        action.check(self.world.inventory())
        if isinstance(action, Change):
            self._changes.dry_run(action)
        with self._working():
            outcome = self._act(action)
        for warning in action.warnings:
            self._warn(warning)
        replayable = action.for_replay(self.world.inventory())
        self._recording.add(Step(self.now, replayable, None, action.note))
        if action.note:
            self.world.emit(Note(action.note))
        return outcome

    def snapshot(self) -> ClusterSnapshot:
        return snapshot.cluster(self.world, self.faults)

    @heap.paused()
    def report(self) -> Data:
        return self.outline() | {"partitions": dict(report.partitions(self.recorder, self.now))}

    def outline(self) -> Data:
        """The report with its partitions left empty. In a large cluster they are most of it."""
        return {
            **report.outline(self.scenario, self.wall_seconds, self.snapshot(), self.recorder),
            "findings": findings(self.recorder, self.now),
            "violations": self.violations(),
            "warnings": [*self._warnings, *self._late_warnings],
            "expectations": list(self.expectations),
        }

    def violations(self) -> list[Data]:
        return [
            {"invariant": found.invariant, "at": found.at / SECOND, "detail": found.detail}
            for found in self.recorder.violations
        ]

    def caption(self) -> str | None:
        """What the scenario has to say about this moment."""
        return self._narrator.current(self._sections(), self.now / SECOND)

    def recording(self) -> bytes:
        """The run so far, as a scenario in JSON that repeats it exactly."""
        return self._recording.to_json(self.now)

    def close(self) -> None:
        self.world.close()

    def _play(self, step: Step) -> None:
        if step.note:
            self.world.emit(Note(step.note))
        if step.action:
            try:
                step.action.check(self.world.inventory())
                self._act(step.action)
            except InputError as error:
                self._action_failed(step.action, str(error))
        if step.action or step.note:
            self._recording.add(Step(step.at, step.action, None, step.note))
        if step.expect:
            self.expectations += self._check(self.report(), step.expect)

    def _act(self, action: Action) -> Data | Receipt:
        # Before the cluster is woken: a recording leaves out what is refused, and must skip alike.
        if isinstance(action, Fault):
            self.faults.check(action)
        elif isinstance(action, Change):
            self._changes.check(action)
        if self._quiet:
            self._quiet.before_action()
        if isinstance(action, Fault):
            return self.faults.start(action).snapshot().to_data()
        assert isinstance(action, Change)
        receipt = Receipt(action.action)
        causes = self.recorder.evidence.causes
        cause = causes.change_started(action, self._changes.nodes_of(action), self.now)

        def done(error: Exception | None) -> None:
            receipt.status = "failed" if error else "done"
            if error:
                receipt.error = str(error)
                causes.change_failed(cause)
                self._action_failed(action, receipt.error)
            elif summary := action.summary():
                group = action.group if isinstance(action, ResetOffsets | DeleteGroup) else None
                self.world.emit(ChangeApplied(action.action, summary, group))

        self._changes.apply(action, done)
        return receipt

    def _action_failed(self, action: Action, error: str) -> None:
        event = ActionFailed(action.action, error)
        self.world.emit(event)
        self._warn(f"at {self.now / SECOND:g} s, {event.sentence(OPERATOR)}")

    def _warn(self, warning: str) -> None:
        if len(self._late_warnings) < MAX_LATE_WARNINGS:
            self._late_warnings[warning] = None

    @cached_property
    def _warnings(self) -> list[str]:
        return list(dict.fromkeys(self.scenario.warnings))

    def _fault_changed(self, fault: Fault) -> None:
        if not is_obstacle(fault) or self._look_is_due:
            return
        if self.now < self._next_look:
            self._look_is_due = True
            self.world.agenda.add(self._next_look, Phase.PATROL, self._look_for_obstacles)
        else:
            self._look_for_obstacles()

    def _look_for_obstacles(self) -> None:
        self._look_is_due = False
        self._next_look = self.now + len(self.world.hosts) // 100 * REST_PER_100_NODES
        self.recorder.note_obstacles(self.snapshot())

    def _check(self, actual: Data, expected: Mapping[str, Expected]) -> list[Data]:
        at = {"at": self.now / SECOND}
        return [at | outcome.to_data() for outcome in check(actual, expected)]

    def _patrol(self) -> None:
        if self._quiet is None or self._quiet.lets_patrol():
            cluster = self.snapshot()
            self.recorder.patrol(cluster)
            self._checker.patrol(cluster)
        self.world.agenda.add(self.now + PATROL_EVERY, Phase.PATROL, self._patrol)

    def _narrate(self) -> None:
        self._narrator.tell(self._sections(), lambda text: self.world.emit(Note(text)))
        if self._narrator.has_more and self.now < self.scenario.duration:
            self.world.agenda.add(self.now + NARRATE_EVERY, Phase.PATROL, self._narrate)

    def _sections(self) -> Sections:
        """The report as of now, made only as far as it is read."""

        @cache
        def section(name: str) -> Data:
            match name:
                case "records":
                    return {name: report.records(self.recorder)}
                case "partitions":
                    return {name: dict(report.partitions(self.recorder, self.now))}
            return outline()

        outline = cache(self.outline)
        return section

    @contextmanager
    def _working(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        except (InputError, SimulationError, OSError):
            raise
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            raise SimulationError.at(
                self.scenario.name, self.scenario.seed, self.now, error
            ) from error
        finally:
            self.wall_seconds += time.perf_counter() - started
