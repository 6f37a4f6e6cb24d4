"""One run: a new cluster, the application under a supervisor, and what it has written so far."""

import asyncio
import signal
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import ExitStack, closing
from typing import NamedTuple, TypeVar

from kafkasim.spec.scenario import Scenario
from kafkasim.trial.application import Life, OutputLog
from kafkasim.trial.cluster import TrialCluster
from kafkasim.trial.feeder import Feeder
from kafkasim.trial.outputs import FileOutputs, Output, TopicOutputs
from kafkasim.trial.plan import Plan, filled
from kafkasim.trial.sweeper import Sweeper
from kafkasim.trial.wire import Moment, Wire

T = TypeVar("T")

TICK = 0.02
RESTART_AFTER = 0.1
# The application's environment. Each is also filled in for its {name} in the command.
VARIABLES = {
    "KAFKA_BOOTSTRAP_SERVERS": "bootstrap",
    "KAFKASIM_INSTANCE": "instance",
    "KAFKASIM_RUN_DIR": "dir",
}


class Happening(NamedTuple):
    at: float
    text: str


class Exit(NamedTuple):
    """A process ended, and not at the trial's hand."""

    at: float
    life: Life


class Run:
    """Times that are kept are the cluster's. Waits are in real seconds."""

    def __init__(self, plan: Plan, name: str, scenario: Scenario, sweeper: Sweeper) -> None:
        self.plan = plan
        self.folder = plan.folder / name
        self.input = plan.input.with_fresh_ids() if plan.fresh_ids else plan.input
        self.cluster = cluster = TrialCluster(plan, scenario)
        self.lives: dict[int, Life] = {}  # The latest of each instance.
        self.wire = cluster.gateway.watcher = Wire(cluster, self.lives.__getitem__)
        self.feeder = Feeder(cluster, plan.reads, self.input) if plan.reads else None
        self.written: dict[str, list[Output]] = defaultdict(list)  # By id.
        self.sent: dict[str, Output] = {}  # What a producer's file claims, by id.
        self.on_output: Callable[[Output], None] = lambda output: None
        self.happenings: list[Happening] = []
        self.exits: list[Exit] = []
        self.logs: dict[int, OutputLog] = {}
        self.restarts = True
        self.ignored_sigterm = False
        self.earlier_transactional_ids: Collection[str] = ()
        self._sweeper = sweeper
        ids_in = self.input.ids_in if plan.reads else _whole_text
        self.outputs: TopicOutputs | FileOutputs
        if plan.handled:
            self.outputs = FileOutputs(self._paths(plan.handled), lambda: cluster.now, ids_in)
        else:
            self.outputs = TopicOutputs(cluster, plan.writes, plan.match, ids_in)
        self._claims = FileOutputs(self._paths(plan.sent), lambda: cluster.now, _whole_text)

    async def carry_out(self, script: Callable[["Run"], Awaitable[T]]) -> T:
        """Start the application, and follow a script. Nothing is left running afterwards."""
        with ExitStack() as stack:
            try:
                self.folder.mkdir(parents=True)
                for instance in range(1, self.plan.instances + 1):
                    log = OutputLog(self.folder / f"instance-{instance}.log")
                    self.logs[instance] = stack.enter_context(closing(log))
                    self._start(instance)
                async with asyncio.TaskGroup() as self._tasks:
                    self._helpers: list[asyncio.Task[None]] = []
                    for instance in self.lives:
                        self.meanwhile(self._supervise(instance))
                    if self.feeder:
                        self.meanwhile(self.feeder.run())
                    result = await script(self)
                    for helper in self._helpers:
                        helper.cancel()
                return result
            except ExceptionGroup as group:
                error: BaseException = group
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                raise self.cluster.service.failure or error from None
            finally:
                for life in self.lives.values():
                    life.end()
                self._sweeper.sweep()
                await self.cluster.close()

    def meanwhile(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._helpers.append(task := self._tasks.create_task(work))
        return task

    def tell(self, text: str) -> None:
        """For the story."""
        self.happenings.append(Happening(self.cluster.now, text))

    def who(self, life: Life) -> str:
        return f"instance {life.instance}" if self.plan.instances > 1 else "the process"

    def look(self) -> None:
        if failure := self.cluster.service.failure:
            raise failure
        for claim in self._claims.news():
            self.sent.setdefault(claim.id, claim)
        for output in self.outputs.news():
            self.written[output.id].append(output)
            self.on_output(output)

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while True:
            self.look()
            if condition():
                return True
            if time.monotonic() >= deadline:
                return False
            await asyncio.sleep(TICK)

    async def pause(self, seconds: float) -> None:
        await self.until(lambda: False, seconds)

    async def at(
        self, when: Callable[[Moment], object], act: Callable[[Moment], object], seconds: float
    ) -> Moment | None:
        """Act at the first such moment, before the request or the answer goes any further."""
        found: list[Moment] = []

        def on_moment(moment: Moment) -> None:
            if not found and moment.life.alive and when(moment):
                found.append(moment)
                act(moment)

        self.wire.on_moment = on_moment
        try:
            await self.until(lambda: found or self.finished, seconds)
        finally:
            self.wire.on_moment = lambda moment: None
        return found[0] if found else None

    @property
    def finished(self) -> bool:
        """A producer may come to the end of its work."""
        return all(map(self._has_finished, self.lives.values()))

    async def terminate(self, lives: Collection[Life]) -> None:
        """Send SIGTERM, and SIGKILL after the grace period."""
        for life in lives:
            if life.signalled is None:
                life.send(signal.SIGTERM)
        grace = min(self.plan.grace, 0.5) if self.ignored_sigterm else self.plan.grace
        if not await self.until(lambda: not any(life.alive for life in lives), grace):
            self.ignored_sigterm = True
        for life in lives:
            life.end()

    async def stop(self) -> None:
        """End the application, and take in whatever it wrote as it closed."""
        self.restarts = False
        await self.terminate(list(self.lives.values()))
        await self.until(self.cluster.is_replicated, 1)

    def _has_finished(self, life: Life) -> bool:
        return not (self.feeder or life.alive or life.status or life.signalled)

    def _start(self, instance: int) -> None:
        values = self._values(instance)
        environment = {variable: values[name] for variable, name in VARIABLES.items()}
        command = [filled(argument, values) for argument in self.plan.command]
        log = self.logs[instance]
        log.note(f"started at {self.cluster.now:.1f} s")
        self.lives[instance] = Life(instance, command, environment, log, self._sweeper)

    def _values(self, instance: int) -> dict[str, str]:
        return {
            "bootstrap": self.cluster.bootstrap_servers(instance),
            "instance": str(instance),
            "dir": str(self.folder),
        }

    def _paths(self, path: str | None) -> list[str]:
        instances = range(1, self.plan.instances + 1)
        return [filled(path, self._values(instance)) for instance in instances] if path else []

    async def _supervise(self, instance: int) -> None:
        while True:
            life = self.lives[instance]
            while life.alive:
                await asyncio.sleep(TICK)
            self.logs[instance].note(f"{life.ending()} at {self.cluster.now:.1f} s")
            if self._has_finished(life):
                return
            if life.signalled is None:
                self.exits.append(Exit(self.cluster.now, life))
                self.tell(f"{self.who(life)} {life.ending()}")
            await asyncio.sleep(RESTART_AFTER)
            if self.restarts and self.plan.instances == 1:
                await self.cluster.skip(self._downtime(life))
            if not self.restarts:
                return
            self._start(instance)

    def _downtime(self, life: Life) -> float:
        """What a restart would have to wait out. With nobody running, that can be skipped."""
        wire = self.wire
        session = wire.session_timeout if life in wire.lives and wire.lives[life].in_group else 0
        # A new transactional id at each start cannot abort what the last one left open.
        timeouts = wire.transaction_timeouts.items()
        orphans = [timeout for id, timeout in timeouts if id not in self.earlier_transactional_ids]
        sweep = self.cluster.config.transaction_abort_timed_out_transaction_cleanup_interval_ms
        return max(session, *(timeout + sweep / 1000 for timeout in orphans), 0) + 0.1


def _whole_text(text: str) -> list[str]:
    return [text.strip()] if text.strip() else []
