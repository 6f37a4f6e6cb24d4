"""What the routes share: the current run, its clock and its events."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, takewhile

from kafkasim import heap
from kafkasim.engine import Engine, Receipt
from kafkasim.errors import SimulationError
from kafkasim.logs import log
from kafkasim.observe.report import Data
from kafkasim.service.feed import Feed
from kafkasim.service.long_work import in_thread, in_turns
from kafkasim.service.pacer import STEPS_BETWEEN_LOOKS, STOPPING, Interrupted, Pacer
from kafkasim.service.script import Script
from kafkasim.spec.actions.base import Action
from kafkasim.spec.scenario import Scenario
from kafkasim.spec.timeline import Step

RECEIPTS_KEPT = 200


def playing(engine: Engine, until: int) -> Iterator[None]:
    """For `in_turns`, to move an engine that no pacer drives."""
    while engine.now < until:
        engine.advance_to(until, STEPS_BETWEEN_LOOKS)
        yield


class Service:
    """Use it only from the real loop's thread. `engine` changes, so do not keep it."""

    def __init__(self, engine: Engine, speed: float = 1, paused: bool = False) -> None:
        self.engine = engine
        self.pacer = Pacer(engine, speed, paused, self.fail)
        self.feed = Feed()
        self.script = Script(engine.scenario)
        self.replayed: float | None = None  # The share that is done, while `play` catches up.
        self.receipts: dict[int, Receipt] = {}  # Of the latest changes that were answered pending.
        self._receipt_numbers = count(1)
        self.labels = "plain"  # Of the metrics, as a value of `Labels`.
        self.failure: Exception | None = None
        # Called with the new engine, before the old one is closed.
        self.on_replace: list[Callable[[Engine], None]] = []
        self.after_action: list[Callable[[], None]] = []
        self.boot: Callable[[Scenario], Engine] = partial(Engine, watched=True)
        self.on_stop: list[Callable[[], None]] = []
        self._replacing = asyncio.Lock()
        self.pacer.after_slice.append(self.feed.announce)

    def start(self) -> None:
        self._introduce()
        self.pacer.start()

    def apply(self, action: Action) -> Data | Receipt:
        """Raises InputError, having changed nothing."""
        try:
            outcome = self.engine.apply(action)
        except SimulationError as error:
            self.fail(error)
            raise
        replayable = action.for_replay(self.engine.world.inventory())
        self.script.add(Step(self.engine.now, replayable, None, action.note))
        for warning in action.warnings:
            log.warning(warning)
        for hook in self.after_action:
            hook()
        self.pacer.wake()
        return outcome

    def remember(self, receipt: Receipt) -> int:
        if len(self.receipts) >= RECEIPTS_KEPT:
            del self.receipts[next(iter(self.receipts))]
        self.receipts[number := next(self._receipt_numbers)] = receipt
        return number

    async def replace(self, scenario: Scenario) -> list[str]:
        """Start another run, and return its warnings. The current one goes on until it has booted.

        Raises InputError if it cannot boot, and Interrupted if the service stops meanwhile.
        """
        return await self.play(Script(scenario))

    async def play(self, script: Script, start: int = 0) -> list[str]:
        """As `replace`, for a run that takes over once it has reached the time `start`."""
        scenario = script.scenario()
        async with self._replacing:
            try:
                with heap.building():
                    engine = await in_thread(lambda: self.boot(scenario))
                await self._catch_up(engine, start)
                return self._switch_to(engine, script)
            finally:
                heap.sweep()

    def fail(self, error: Exception) -> None:
        """A run that has met a bug or a limit must not go on looking alive."""
        self.failure = self.failure or error
        self.stop()

    def stop(self) -> None:
        self.pacer.stop(str(self.failure or STOPPING))
        self.feed.close()
        while self.on_stop:
            self.on_stop.pop()()

    async def _catch_up(self, engine: Engine, start: int) -> None:
        def progress() -> Iterator[None]:
            for _ in takewhile(lambda _: self.pacer.running, playing(engine, start)):
                self.replayed = engine.now / start
                yield

        try:
            await in_turns(progress())
        except BaseException:
            engine.close()
            raise
        finally:
            self.replayed = None

    def _switch_to(self, engine: Engine, script: Script) -> list[str]:
        if not self.pacer.running:
            engine.close()
            raise Interrupted(STOPPING)
        old, self.engine = self.engine, engine
        self.script, self.receipts = script, {}
        warnings = self._introduce()
        self.pacer.drive(engine)
        for hook in self.on_replace:
            hook(engine)
        old.close()
        return warnings

    def _introduce(self) -> list[str]:
        warnings = list(dict.fromkeys(self.engine.scenario.warnings))
        for warning in warnings:
            log.warning(warning)
        self.feed.follow(self.engine)
        return warnings
