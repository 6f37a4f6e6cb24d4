"""Request and reply with a timeout, on the bus and on SimPy, with the same messages and codec."""

import time
from collections.abc import Callable, Generator, Iterator
from random import Random
from typing import Any

import simpy

from benchmarks.figures import Failed, Figure, apart, medians
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.channel import BROKER_PORT, Channel
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_actors.runtime.node import Node, Process, Runtime
from kafkasim_actors.runtime.server import listen
from kafkasim_protocol.codec import decode, encode
from kafkasim_protocol.messages.common import GroupResponse
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.settings import ClientConfig

CLIENTS = 10
REQUESTS = 10_000  # From each client, one after another.
# Short, since SimPy cannot cancel a timeout, and long ones would pile up in its queue.
TIMEOUT_MS = 100
REQUEST = HeartbeatRequest("billing", "worker-1-5f0c9a", None, 7)
REPLY = GroupResponse(0)

Steps = Generator[simpy.Event, Any, None]


def on_the_bus(requests: int) -> int:
    """Returns how many got their reply."""
    answered = 0

    class Server:
        def __init__(self, process: Process) -> None:
            self._process = process
            listen(process, BROKER_PORT, lambda _, call: call.reply(REPLY), one_at_a_time=True)

        async def run(self) -> None:
            await self._process.stopping()

    class Client:
        def __init__(self, process: Process) -> None:
            self._channel = Channel(process, "server", BROKER_PORT, ClientConfig())

        async def run(self) -> None:
            nonlocal answered
            for _ in range(requests):
                reply = await self._channel.request(REQUEST, TIMEOUT_MS)
                answered += reply == REPLY

    loop = VirtualLoop()
    runtime = Runtime(loop, 1, Observer())
    server = Node("server", runtime, Server)
    server.start()
    for number in range(CLIENTS):
        Node(f"client-{number}", runtime, Client).start()
    loop.run_until(SECOND + requests * TIMEOUT_MS * MS)
    assert server.process
    server.process.fence()
    loop.unwind()
    return answered


def on_simpy(requests: int) -> int:
    """The same, with the bus's default latency and jitter. Time is in milliseconds."""
    answered = 0
    world, random = simpy.Environment(), Random(1).random
    inbox = simpy.Store(world)

    def send(deliver: Callable[[Any], object], packet: object) -> None:
        def arrive(_: simpy.Event) -> None:
            deliver(packet)

        world.timeout(0.4 + 0.2 * random()).callbacks.append(arrive)

    def server() -> Steps:
        while True:
            frame, reply = yield inbox.get()
            _, correlation = decode(frame)
            send(reply.succeed, encode(REPLY, correlation))

    def client() -> Steps:
        nonlocal answered
        for correlation in range(requests):
            reply = world.event()
            send(inbox.put, (encode(REQUEST, correlation), reply))
            yield reply | world.timeout(TIMEOUT_MS)
            if reply.triggered:
                frame: Any = reply.value
                answered += decode(frame)[0] == REPLY

    world.process(server())
    for _ in range(CLIENTS):
        world.process(client())
    world.run()
    return answered


def messages_a_second(side: Callable[[int], int]) -> float:
    started = time.perf_counter()
    if (answered := side(REQUESTS)) != CLIENTS * REQUESTS:
        raise Failed(f"{side.__name__}: only {answered:,} requests were answered")
    return 2 * answered / (time.perf_counter() - started)


def figures(runs: int) -> Iterator[Figure]:
    ours, theirs = medians(
        [apart(messages_a_second, side) for side in (on_the_bus, on_simpy)] for _ in range(runs)
    )
    beside = f"{ours:,.0f} messages a second; SimPy {simpy.__version__}: {theirs:,.0f}"
    yield Figure("bus: against SimPy", ours / theirs, "x", beside, at_least=1.4)
