"""The broker actor: puts the parts together, and routes requests to them."""

from typing import Any

import anyio

from kafkasim_actors.broker.apis.forwarding import Forwarder
from kafkasim_actors.broker.apis.routing import request_handlers
from kafkasim_actors.broker.context import BrokerContext, BrokerSetup, OnKRaft
from kafkasim_actors.broker.coordinators.groups import GroupCoordinatorService
from kafkasim_actors.broker.io_threads import IoThreads
from kafkasim_actors.broker.lifecycle.base import Lifecycle
from kafkasim_actors.broker.lifecycle.kraft import KRaftLifecycle
from kafkasim_actors.broker.lifecycle.metadata_publisher import MetadataPublisher
from kafkasim_actors.broker.lifecycle.zookeeper import ZooKeeperLifecycle
from kafkasim_actors.broker.log_manager import LogManager
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.runtime.channel import BROKER_PORT
from kafkasim_actors.runtime.idle import close_idle_connections
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call, listen
from kafkasim_actors.snapshots import (
    BrokerSnapshot,
    LeaderSnapshot,
    ReplicasSnapshot,
)

_NO_LOG_DIRS = "shut down, because all its log directories have failed"


class Broker:
    """A crash loses everything here. The next process has only the log directories."""

    def __init__(self, setup: BrokerSetup, process: Process) -> None:
        self._process = process
        process.bus.share_bandwidth(process.name)
        self._started_at = process.clock.now
        self.context = context = BrokerContext(process, setup)
        self.logs = LogManager(context, self.on_disk_failure)
        self.replicas = replicas = ReplicaManager(context, self.logs)
        self._io_threads = IoThreads(context, replicas)
        self._groups = GroupCoordinatorService(context, replicas) if setup.coordinates else None
        forwarder = Forwarder(context)
        publisher, plane = MetadataPublisher(context, self.logs, replicas), setup.control_plane
        self._lifecycle: Lifecycle = (
            KRaftLifecycle(
                context,
                plane,
                self.logs,
                publisher,
                on_running=self._start_serving,
                on_controller_lost=forwarder.on_controller_lost,
            )
            if isinstance(plane, OnKRaft)
            else ZooKeeperLifecycle(context, plane, self.logs, publisher, self._start_serving)
        )
        self._handlers = request_handlers(context, replicas, forwarder, self._groups)

    @property
    def controller(self) -> Any:
        """The controller actor that it hosts, under ZooKeeper. No actor imports another's type."""
        return self._lifecycle.controller

    async def run(self) -> None:
        await self.serve()
        self._process.exit("shut down cleanly")

    async def serve(self) -> None:
        """Until it has been told to stop, and has shut down."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._start)
            await self._process.stopping()
            self.replicas.in_controlled_shutdown = True
            await self._lifecycle.shut_down()
            # A stop in the middle of loading leaves no marker of a clean shutdown (KAFKA-10471).
            if not self._lifecycle.loading_logs:
                self.logs.shut_down()
            tasks.cancel_scope.cancel()

    def snapshot(self) -> BrokerSnapshot:
        metrics, lifecycle = self.context.topic_metrics, self._lifecycle
        return BrokerSnapshot(
            topics={topic: counts.snapshot() for topic, counts in metrics.items()},
            isr_shrinks=self.replicas.isr_shrinks,
            isr_expands=self.replicas.isr_expands,
            offline_dirs=len(self.logs.offline_dirs),
            replication_bytes_in=self.context.replication_bytes_in,
            replication_bytes_out=self.context.replication_bytes_out,
            leader_throttled_rate=self.replicas.leader_quota.rate,
            follower_throttled_rate=self.replicas.follower_quota.rate,
            coordinator=self._groups.snapshot() if self._groups else None,
            state=lifecycle.state.name.lower(),
            loading_logs=lifecycle.loading_logs,
            started_at=self._started_at,
            running_since=lifecycle.running_since,
        )

    def replicas_snapshot(self) -> ReplicasSnapshot:
        terms = ((name, held.leadership) for name, held in self.replicas.partitions.items())
        return ReplicasSnapshot(
            partitions={
                name: LeaderSnapshot(term.state, term.min_isr, term.under_min_isr) if term else None
                for name, term in terms
            },
            quotas=(*self.context.produce_quotas.snapshot(), *self.context.fetch_quotas.snapshot()),
            log_sizes={name: log.size for name, log in self.logs.logs.items()},
        )

    def on_disk_failure(self) -> None:
        self.logs.take_failed_dirs_offline()
        if self.logs.all_dirs_failed:
            self._process.give_up(_NO_LOG_DIRS)
        else:
            self.replicas.apply_metadata(self.logs.offline_partitions)
            self._lifecycle.report_offline_replicas()

    async def _start(self) -> None:
        if self.logs.all_dirs_failed:
            self._process.give_up(_NO_LOG_DIRS)
        else:
            await self._lifecycle.start()

    def _start_serving(self) -> None:
        self.logs.start_chores()
        close_idle_connections(self._process, self.context.config.connections_max_idle_ms)
        listen(self._process, BROKER_PORT, self._on_request, one_at_a_time=True)

    def _on_request(self, request: object, call: Call) -> None:
        handler = self._handlers[type(request)]
        if wait := self._io_threads.admit(request):
            self._process.call_later(wait, handler, request, call)
        else:
            handler(request, call)
