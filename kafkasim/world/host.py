"""A node and its supervisor, which keeps it running whenever no fault says otherwise."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from kafkasim.spec.inventory import NodeInfo
from kafkasim_actors.kernel.clock import NOBODY
from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.runtime.node import Node, Process, Runtime

Setup = TypeVar("Setup")
Program = TypeVar("Program")
RESTART_DELAY = SECOND


class Host(Generic[Setup, Program]):
    def __init__(
        self,
        name: str,
        info: NodeInfo,
        runtime: Runtime,
        program: Callable[[Setup, Process], Any],
        setup: Setup,
    ) -> None:
        self.name = name
        self.info = info
        self.setup = setup
        self.node = Node(name, runtime, lambda process: program(self.setup, process))
        self.node.on_exit = self._on_exit
        self.actor: Program | None = None  # Of the latest process, even if that has died.
        self.wanted = False
        self.gave_up = False
        # Whether another node has its transactional.id. Started again, it would fence that one.
        self.is_replaced: Callable[[], bool] = lambda: False
        self.held_down = 0
        self.held_frozen = 0
        self.after_exit: list[Callable[[], None]] = []
        self._loop = runtime.loop

    @property
    def up(self) -> bool:
        return self.node.process is not None

    @property
    def frozen(self) -> bool:
        return self.up and self.held_frozen > 0

    def start(self) -> None:
        self.wanted = True
        self.reconcile()

    def retire(self, then: Callable[[], None] = lambda: None) -> None:
        """Stop gracefully, for good."""
        self.wanted = False
        if self.node.process:
            self.after_exit.append(then)
            self.node.process.request_stop()
        else:
            then()

    def restart(self) -> None:
        self.gave_up = False
        self.terminate()
        self.reconcile()

    def terminate(self) -> None:
        if self.node.process:
            self.node.process.request_stop()

    def kill(self, reason: str, *, silently: bool = False) -> None:
        if self.node.process:
            self.node.process.exit(reason, silently=silently)

    def tell(self, message: Callable[[Program], object]) -> None:
        """Have the running process do something, as soon as it is able."""
        if self.node.process:
            self.node.process.call_later(0, message, self.actor)

    def reconcile(self) -> None:
        if self.wanted and not (self.up or self.held_down or self.gave_up):
            self.actor = self.node.start()
        if process := self.node.process:
            if self.held_frozen:
                process.freeze()
            else:
                process.thaw()

    def _on_exit(self, process: Process) -> None:
        # A restart that was asked for still happens: the cause may have been mended meanwhile.
        fatal = process.gave_up and not process.stop_requested
        self.gave_up = fatal or (process.fenced and self.is_replaced())
        while self.after_exit:
            # Not at once: the fault that killed it may still be taking hold.
            self._loop.schedule(self._loop.now, NOBODY, self.after_exit.pop())
        delay = 0 if process.stop_requested else RESTART_DELAY
        self._loop.schedule(self._loop.now + delay, NOBODY, self.reconcile)


AnyHost = Host[Any, Any]
