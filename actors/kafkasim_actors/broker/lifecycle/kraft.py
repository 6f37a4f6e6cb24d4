"""Under KRaft: registration, heartbeats and controlled shutdown."""

from collections.abc import Callable
from random import Random

import anyio

from kafkasim_actors.broker.context import BrokerContext, OnKRaft
from kafkasim_actors.broker.lifecycle.base import BrokerState, Lifecycle
from kafkasim_actors.broker.lifecycle.metadata_listener import MetadataListener
from kafkasim_actors.broker.lifecycle.metadata_publisher import MetadataPublisher
from kafkasim_actors.broker.log_manager import LogManager
from kafkasim_actors.events import RegistrationRefused
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.broker_heartbeat import (
    BrokerHeartbeatRequest,
    BrokerHeartbeatResponse,
)
from kafkasim_protocol.messages.broker_registration import BrokerRegistrationRequest
from kafkasim_protocol.names import NO_LEADER

CONTROLLED_SHUTDOWN_TIMEOUT_S = 300
# How soon the next heartbeat follows, in place of broker.heartbeat.interval.ms.
_WHILE_STARTING = 10 * MS
_AFTER_ASKING_TO_STOP = 50 * MS
_TO_ASSIGN_DIRECTORIES = 100 * MS  # AssignmentsManager waits this long, to send them together.


class KRaftLifecycle(Lifecycle):
    """Kafka's BrokerLifecycleManager (KIP-631).

    A broker never fences itself: without a controller it carries on as it was.
    """

    def __init__(
        self,
        context: BrokerContext,
        plane: OnKRaft,
        logs: LogManager,
        publisher: MetadataPublisher,
        on_running: Callable[[], None],
        on_controller_lost: Callable[[], None],
    ) -> None:
        super().__init__(context, on_running)
        self._publisher = publisher
        self._listener = MetadataListener(
            context, plane.voters, publisher, self._on_found, on_controller_lost
        )
        self._found = Signal(context.process)
        self._logs = logs
        # BrokerServer's channel for heartbeats. A link slower than this gets the broker fenced.
        self._timeout_ms = context.config.broker_heartbeat_interval_ms
        self._channel = context.controller_channel(self._timeout_ms)
        self._next_heartbeat = Alarm(context.process, self._heartbeat, monotonic=True)
        self._in_flight = False
        self._heartbeat_again = False
        self._shutdown_answers = 0
        self._unassigned: tuple[str, ...] = ()  # The controller has these in an old directory.
        self._assigned: tuple[str, ...] = ()
        self._may_shut_down: anyio.Event | None = None

    async def start(self) -> None:
        self._listener.fetch()
        if await self._register():
            self._publisher.publish()
            self._heartbeat()
        else:
            self._context.process.exit("exited, because it could not register in time")

    def report_offline_replicas(self) -> None:
        self._heartbeat()

    def _go_on_starting(self) -> None:
        self._publisher.start()
        self._heartbeat()

    def _is_unfenced_first(self) -> bool:
        """On a new disk the rest of a start-up races AssignReplicasToDirs (KIP-858), and mostly
        wins. Its replicas cannot then be elected, and the assignment starts no election.

        The machine decides that, so it is the same throughout one seed's runs.
        """
        return Random(f"{self._context.process.node.runtime.seed}/directories").random() >= 0.25

    def _assign_directories(self) -> None:
        self._assigned, self._unassigned = self._unassigned, ()
        self._heartbeat()

    def _on_found(self, controller: str) -> None:
        self._found.notify()
        if self._context.follow_controller(controller):
            self._heartbeat()

    async def _register(self) -> bool:
        context = self._context
        request = BrokerRegistrationRequest(
            broker_id=context.broker_id,
            # New for each process, so that two with one id cannot both be registered.
            incarnation=context.process.random.getrandbits(63),
            rack=context.setup.rack,
            # KIP-966: after an unclean shutdown it may lack records, and is no longer eligible.
            previous_broker_epoch=self._logs.previous_broker_epoch,
        )
        refused = False
        with anyio.move_on_after(context.config.initial_broker_registration_timeout_ms / 1000):
            await self._found.wait()
            # Loading needs the metadata, and does not wait for the registration.
            self._load_logs(self._logs, self._go_on_starting)
            while (response := await self._channel.request(request, self._timeout_ms)).error:
                if response.error == Error.DUPLICATE_BROKER_REGISTRATION and not refused:
                    refused = True
                    context.process.emit(RegistrationRefused())
                await anyio.sleep(context.config.broker_heartbeat_interval_ms / 1000)
            context.epoch = response.broker_epoch
            return True
        return False

    async def _hand_over_leaderships(self) -> None:
        self._may_shut_down = anyio.Event()
        self._heartbeat()
        with anyio.move_on_after(CONTROLLED_SHUTDOWN_TIMEOUT_S):
            await self._may_shut_down.wait()

    async def _end_session(self) -> None:
        """There is nothing to say: a session ends when its heartbeats stop."""

    def _heartbeat(self) -> None:
        context = self._context
        self._heartbeat_again = self._in_flight
        if self._in_flight or context.epoch < 0:
            return
        self._in_flight = True
        self._next_heartbeat.clear()
        if self.starting and self._logs.new_disk and self._is_unfenced_first():
            states = filter(None, map(context.image.partitions.get, self._logs.logs))
            leaderless = (state.name for state in states if state.leader == NO_LEADER)
            self._unassigned = tuple(dict.fromkeys((*self._unassigned, *leaderless)))
        failed = self._logs.offline_partitions
        request = BrokerHeartbeatRequest(
            broker_id=context.broker_id,
            broker_epoch=context.epoch,
            # Having published no metadata, it is not caught up, and so it stays fenced.
            metadata_offset=-1 if self.loading_logs else context.image.offset,
            want_shut_down=self.state is BrokerState.PENDING_CONTROLLED_SHUTDOWN,
            offline_partitions=(*failed, *self._unassigned),
            assigned_partitions=tuple(name for name in self._assigned if name not in failed),
        )
        self._channel.send(request, self._timeout_ms, self._on_response)

    def _on_response(self, response: BrokerHeartbeatResponse) -> None:
        self._in_flight = False
        delay = self._context.config.broker_heartbeat_interval_ms * MS
        if not response.error:
            if self._heartbeat_again:
                delay = 0
            elif self.state is BrokerState.PENDING_CONTROLLED_SHUTDOWN:
                self._shutdown_answers += 1
                delay = _AFTER_ASKING_TO_STOP if self._shutdown_answers == 1 else delay
            elif response.fenced and self.starting and not self.loading_logs:
                delay = _WHILE_STARTING
            if response.should_shut_down and self._may_shut_down:
                self._may_shut_down.set()
            if not response.fenced and self.starting:
                self._start_running()
                if self._unassigned:
                    process = self._context.process
                    process.call_later(_TO_ASSIGN_DIRECTORIES, self._assign_directories)
        self._next_heartbeat.set(self._context.clock.monotonic + delay)
