"""Nodes, and the processes that run on them one after another."""

import contextvars
from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Any, Protocol

import anyio

from kafkasim_actors.events import Event, NodeDown, NodeUp
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.disk import Disk
from kafkasim_actors.runtime.loop import OWNER, Callback, Owner, cancel_tasks

if TYPE_CHECKING:
    from kafkasim_actors.runtime.bus import Bus, Socket
    from kafkasim_actors.runtime.request_faults import RequestFault

_UNHEARD = Observer()


class Actor(Protocol):
    async def run(self) -> None:
        """Work until `process.stopping` is set, then shut down cleanly and exit."""


class Node:
    """A host. Its disk outlives its processes; nothing else does."""

    def __init__(self, name: str, bus: "Bus", program: Callable[["Process"], Actor]) -> None:
        self.name = name
        self.bus = bus
        self.program = program
        self.disk = Disk(bus.loop)
        self.random = Random(f"{bus.seed}/{name}")
        self.request_faults: list[RequestFault] = []
        self.process: Process | None = None
        self.on_exit: Callable[[Process], None] = lambda process: None
        bus.nodes[name] = self

    def start(self) -> Any:
        """Returns the new process's actor."""
        assert self.process is None
        self.bus.starts[self.name] += 1
        self.process = Process(self)
        return self.process.launch()


class Process(Owner):
    """One life of a node's program, or a thread forked from it."""

    def __init__(self, node: Node, parent: "Process | None" = None) -> None:
        super().__init__()
        self.node = node
        self.name = node.name
        self.life = node.bus.starts[node.name]
        self.loop = node.bus.loop
        self.disk = node.disk
        self.random = node.random
        self.observer = node.bus.observer
        self.seam = node.bus.seam
        self.listeners: dict[str, Callable[[Socket], None]] = {}
        self.sockets: dict[Socket, None] = {}
        self.stop_requested = False
        self.gave_up = False  # It exited over a fault that starting again would not cure.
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

    def listening_on(self, port: str) -> "Process | None":
        if port in self.listeners:
            return self
        return next(filter(None, (thread.listening_on(port) for thread in self._threads)), None)

    @property
    def timestamp(self) -> int:
        return self.loop.timestamp

    def call_later(self, delay: int, callback: Callback, *args: Any) -> None:
        self.loop.schedule(self.loop.now + delay, self, callback, *args)

    def emit(self, event: Event) -> None:
        self.observer.event(self.name, event)

    def request_stop(self) -> None:
        """SIGTERM."""
        self.stop_requested = True
        if self._stopping:
            self.call_later(0, self._stopping.set)

    async def stopping(self) -> None:
        """Wait for SIGTERM."""
        if not self.stop_requested:
            self._stopping = self._stopping or anyio.Event()
            await self._stopping.wait()

    def freeze(self) -> None:
        self.running = False
        for thread in self._threads:
            thread.freeze()

    def thaw(self) -> None:
        self.running = self.alive
        self.loop.release(self)
        for thread in self._threads:
            thread.thaw()

    def give_up(self, reason: str) -> None:
        self.gave_up = True
        self.exit(reason)

    def exit(self, reason: str, *, silently: bool = False) -> None:
        """End at once. The kernel closes the sockets, unless the host has died too."""
        if not self.alive:
            return
        self.emit(NodeDown(reason))
        self.end(silently=silently)
        self.node.process = None
        self.node.on_exit(self)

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
        cancel_tasks(self.loop, self)
        self.thaw()
        self.loop.sweep_soon()

    async def _main(self, actor: Actor) -> None:
        try:
            if self.alive:
                await actor.run()
        except Exception as error:
            self.loop.fail(error)
        self.exit("stopped")
