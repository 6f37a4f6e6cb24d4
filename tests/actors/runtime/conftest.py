import anyio
import pytest

from kafkasim_actors.kernel.link import Network
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_actors.runtime.node import Node, Runtime


class Script:
    def __init__(self, run):
        self.run = run


class Lab:
    """A loop and a bus with 1 ms of latency, no jitter and no limit on bandwidth."""

    def __init__(self):
        self.loop = VirtualLoop()
        self.runtime = Runtime(self.loop, 1, Observer())
        self.bus = self.runtime.bus
        self.bus.set_network(Network(MS, 0, 1e18))
        self.seen = []

    def start(self, name, run=anyio.sleep_forever):
        node = Node(name, self.runtime, lambda process: Script(run))
        node.start()
        return node.process

    def note(self, what):
        self.seen.append((self.loop.now / MS, what))

    def run_to(self, ms):
        self.loop.run_until(ms * MS)


@pytest.fixture
def lab():
    lab = Lab()
    yield lab
    for node in lab.runtime.nodes.values():
        if node.process:
            node.process.fence()
    lab.loop.unwind()
