"""A broker's states from start to stop, which are the same under KRaft and ZooKeeper."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.states import Moves


class BrokerState(Enum):
    """Kafka's BrokerState, without RECOVERY: loading logs takes no time here."""

    STARTING = auto()  # Its port is closed, so that no client sees it before it has caught up.
    RUNNING = auto()
    PENDING_CONTROLLED_SHUTDOWN = auto()  # It still serves, while its leaderships are moved.
    SHUTTING_DOWN = auto()  # All that is left is to flush its logs.


MOVES = Moves(
    {
        BrokerState.STARTING: {BrokerState.RUNNING, BrokerState.SHUTTING_DOWN},
        BrokerState.RUNNING: {BrokerState.PENDING_CONTROLLED_SHUTDOWN, BrokerState.SHUTTING_DOWN},
        BrokerState.PENDING_CONTROLLED_SHUTDOWN: {BrokerState.SHUTTING_DOWN},
        BrokerState.SHUTTING_DOWN: set(),
    }
)


class Lifecycle(ABC):
    def __init__(self, context: BrokerContext, on_running: Callable[[], None]) -> None:
        self._context = context
        self._on_running = on_running
        self.state = BrokerState.STARTING
        self.controller: object = None  # The controller actor that it hosts, under ZooKeeper.

    @abstractmethod
    async def start(self) -> None:
        """Register with the cluster. It runs once the controller has answered."""

    @abstractmethod
    def report_offline_replicas(self) -> None:
        """Tell the controller of a failed log directory, so that it elects others (KIP-112)."""

    async def shut_down(self) -> None:
        # Without a controlled shutdown, its partitions have no leader until the cluster misses it.
        if self.state is BrokerState.RUNNING and self._context.config.controlled_shutdown_enable:
            self._move_to(BrokerState.PENDING_CONTROLLED_SHUTDOWN)
            await self._hand_over_leaderships()
        await self._end_session()
        self._move_to(BrokerState.SHUTTING_DOWN)

    @abstractmethod
    async def _hand_over_leaderships(self) -> None:
        """Ask the controller to move them, and wait until it has or patience runs out."""

    @abstractmethod
    async def _end_session(self) -> None: ...

    def _start_running(self) -> None:
        self._move_to(BrokerState.RUNNING)
        self._on_running()

    def _move_to(self, state: BrokerState) -> None:
        self.state = MOVES.check(self.state, state)
