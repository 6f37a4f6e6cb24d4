"""The broker actor: puts the parts together, and routes requests to them."""

from typing import Any

import anyio

from kafkasim_actors.broker.apis import request_handlers
from kafkasim_actors.broker.context import BrokerContext, BrokerSetup
from kafkasim_actors.broker.forwarding import Forwarder
from kafkasim_actors.broker.lifecycle import BrokerLifecycle
from kafkasim_actors.broker.log_manager import LogManager
from kafkasim_actors.broker.metadata_listener import MetadataListener
from kafkasim_actors.broker.replica_manager import ReplicaManager
from kafkasim_actors.broker.request_handlers import RequestHandlerPool
from kafkasim_actors.runtime.channel import BROKER_PORT
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call, listen

_NO_LOG_DIRS = "shut down, because all its log directories have failed"


class Broker:
    """A crash loses everything here. The next process has only the log directories."""

    def __init__(self, setup: BrokerSetup, process: Process) -> None:
        self._process = process
        self.context = context = BrokerContext(process, setup)
        self.logs = LogManager(context)
        self.replicas = replicas = ReplicaManager(context, self.logs)
        self.lifecycle = BrokerLifecycle(context, self.logs, self._start_serving)
        self._pool = RequestHandlerPool(context, replicas)
        forwarder = Forwarder(context)
        self._metadata = MetadataListener(
            context, self.logs, replicas, forwarder.on_controller_lost
        )
        self._handlers = request_handlers(context, replicas, forwarder)

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._start)
            await self._process.stopping()
            if self.lifecycle.running and self.context.config.controlled_shutdown_enable:
                await self.lifecycle.controlled_shutdown()
            self.logs.shut_down()
            self._process.exit("shut down cleanly")

    def on_disk_failure(self) -> None:
        self.logs.take_failed_dirs_offline()
        if self.logs.all_dirs_failed:
            self._process.give_up(_NO_LOG_DIRS)
        else:
            self.replicas.apply_metadata(self.logs.offline_partitions)
            self.lifecycle.heartbeat()

    async def _start(self) -> None:
        if self.logs.all_dirs_failed:
            self._process.give_up(_NO_LOG_DIRS)
        elif await self.lifecycle.register():
            # Only now: older metadata could still name this broker's last process as a leader.
            self._metadata.fetch()
            self.lifecycle.heartbeat()
        else:
            self._process.exit("exited, because it could not register in time")

    def _start_serving(self) -> None:
        self.logs.start_chores()
        listen(self._process, BROKER_PORT, self._on_request, one_at_a_time=True)

    def _on_request(self, request: Any, call: Call) -> None:
        handler = self._handlers[type(request)]
        if wait := self._pool.admit(request):
            self._process.call_later(wait, handler, request, call)
        else:
            handler(request, call)
