"""Nodes, and the processes that run on them one after another."""

import contextvars
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, Protocol

import anyio

from kafkasim_actors.events import Event, NodeDown, NodeUp
from kafkasim_actors.kernel.bus import Bus
from kafkasim_actors.kernel.sockets import Endpoint
from kafkasim_actors.kernel.time import timestamp_at
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.disk import Disk
from kafkasim_actors.runtime.loop import OWNER, VirtualLoop
from kafkasim_actors.runtime.request_faults import RequestFault
from kafkasim_actors.seams import Seams

_UNHEARD = Observer()

_WAKES_FIRST = 1 / 3  # As in two of six pauses of a real coordinator.


class Actor(Protocol):
    async def run(self) -> None:
        """Work until `process.stopping` is set, then shut down cleanly and exit."""


class Runtime:
    """What all the nodes of one run share."""

    def __init__(
        self, loop: VirtualLoop, seed: int, observer: Observer, seams: Seams | None = None
    ) -> None:
        self.loop = loop
        self.seed = seed
        self.observer = observer
        self.seam = seams or Seams()
        self.bus = Bus(seed)
        self.nodes: dict[str, Node] = {}
        self.endpoints: dict[str, Endpoint] = {}
        self.starts = Counter[str]()  # By name, which a later node may use again.


class Node:
    """A host. Its disk outlives its processes; nothing else does."""

    def __init__(self, name: str, runtime: Runtime, program: Callable[["Process"], Actor]) -> None:
        self.name = name
        self.runtime = runtime
        self.program = program
        self.user: str | None = None  # As whom a client on it logs in.
        self.disk = Disk(runtime.loop.clock)
        self.random = Random(f"{runtime.seed}/{name}")
        self.request_faults: list[RequestFault] = []
        self.process: Process | None = None
        self.on_exit: Callable[[Process], None] = lambda process: None
        runtime.nodes[name] = self

    def start(self) -> Any:
        """Returns the new process's actor."""
        assert self.process is None
        self.runtime.starts[self.name] += 1
        self.process = self.runtime.endpoints[self.name] = Process(self)
        return self.process.launch()


class Process(Endpoint):
    """One life of a node's program, or a thread forked from it."""

    def __init__(self, node: Node, parent: "Process | None" = None) -> None:
        runtime = node.runtime
        super().__init__(node.name, runtime.loop.clock, runtime.bus, runtime.endpoints)
        self.node = node
        self.life = runtime.starts[node.name]
        self.loop = runtime.loop
        self.disk = node.disk
        self.random = node.random
        self.observer = runtime.observer
        self.seam = runtime.seam
        self.stop_requested = False
        self.gave_up = False  # It exited over a fault that starting again would not cure.
        self.fenced = False  # It exited because it no longer had its transactional.id.
        self.may_wake_first = False  # After a freeze, before its parent reads what has arrived.
        self._stopping: anyio.Event | None = None
        self._parent = parent
        self._threads: dict[Process, None] = {}

    def launch(self) -> Actor:
        self.emit(NodeUp())
        actor = self.node.program(self)
        context = contextvars.Context()
        context.run(OWNER.set, self)
        context.run(self.loop.create_task, self._main(actor))
        return actor

    def fork(self) -> "Process":
        """A thread: timers and sockets that freeze and die with this, and can end before it."""
        thread = Process(self.node, self)
        self._threads[thread] = None
        if not self.alive:
            thread.fence()
        return thread

    def listening_on(self, port: str) -> Endpoint | None:
        threads = (thread.listening_on(port) for thread in self._threads)
        return super().listening_on(port) or next(filter(None, threads), None)

    @property
    def timestamp(self) -> int:
        return timestamp_at(self.clock.now, self.clock.epoch_ms)

    def emit(self, event: Event) -> None:
        self.observer.event(self.name, event)

    def request_stop(self) -> None:
        """SIGTERM."""
        self.stop_requested = True
        if self._stopping:
            self.call_later(0, self._stopping.set)

    async def stopping(self) -> None:
        """Wait for SIGTERM."""
        if self._parent:
            await self._parent.stopping()
        elif not self.stop_requested:
            self._stopping = self._stopping or anyio.Event()
            await self._stopping.wait()

    def freeze(self) -> None:
        self.running = False
        for thread in self._threads:
            thread.freeze()

    def thaw(self) -> None:
        self.running = self.alive
        first = [thread for thread in self._threads if thread.may_wake_first]
        if first and self.random.random() >= _WAKES_FIRST:
            first = []
        for thread in first:
            thread.thaw()
        self.clock.release(self)
        for thread in self._threads:
            if thread not in first:
                thread.thaw()

    def give_up(self, reason: str) -> None:
        if self.alive:
            self._main_thread.gave_up = True
        self.exit(reason)

    def exit(self, reason: str, *, silently: bool = False) -> None:
        """End the whole process at once. The host closes the sockets, unless it has died too."""
        if not self.alive:
            return
        process = self._main_thread
        process.emit(NodeDown(reason))
        process.end(silently=silently)
        self.node.process = None
        self.node.on_exit(process)

    @property
    def _main_thread(self) -> "Process":
        return self._parent._main_thread if self._parent else self

    def end(self, *, silently: bool = False) -> None:
        for thread in list(self._threads):
            thread.end(silently=silently)
        for socket in list(self.sockets):
            socket.close(silently=silently)
        self.fence()

    def fence(self) -> None:
        """Cut it off before its tasks unwind, which anyio does in an order left to chance."""
        for thread in list(self._threads):
            thread.fence()
        if self._parent:
            self._parent._threads.pop(self, None)
        self.alive = False
        self.observer = _UNHEARD
        self.listeners.clear()
        for socket in self.sockets:
            socket.closed = True
        self.sockets.clear()
        # At once, or a task woken while it was frozen would take a step, and could write to disk.
        self.loop.cancel_tasks(self)
        self.thaw()
        self.loop.sweep_soon()

    async def _main(self, actor: Actor) -> None:
        try:
            if self.alive:
                await actor.run()
        except Exception as error:
            self.loop.fail(error)
        self.exit("stopped")
