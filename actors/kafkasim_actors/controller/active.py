"""The controller in charge: it decides, applies the records, and answers once they commit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from kafkasim_actors.controller import admin, replication
from kafkasim_actors.controller.cluster_control import ClusterControl
from kafkasim_actors.controller.configs import MIN_ISR
from kafkasim_actors.controller.groups.coordinator import GroupCoordinator
from kafkasim_actors.controller.store import Store
from kafkasim_actors.controller.view import View
from kafkasim_actors.events import UncleanElectionRequested
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call
from kafkasim_actors.runtime.time import MS, SECOND
from kafkasim_actors.runtime.timers import every
from kafkasim_protocol.errors import ApiError
from kafkasim_protocol.image import ClusterImage
from kafkasim_protocol.messages.admin import (
    CLUSTER_DEFAULT,
    AdminRequest,
    AdminResponse,
    ElectLeadersRequest,
)
from kafkasim_protocol.messages.control import (
    PRODUCER_ID_BLOCK,
    AllocateProducerIdsRequest,
    AllocateProducerIdsResponse,
    AlterPartitionRequest,
    AlterPartitionResponse,
    BrokerHeartbeatRequest,
    BrokerRegistrationRequest,
)
from kafkasim_protocol.records import (
    ConfigRecord,
    ControllerEpochRecord,
    LogRecord,
    PartitionRecord,
    ProducerIdsRecord,
    RemoveTopicRecord,
)

UNCLEAN_ELECTION_INTERVAL = 300 * SECOND
Decision = tuple[Sequence[LogRecord], object]


class ActiveController:
    def __init__(
        self, process: Process, static: dict[str, str], committed: ClusterImage, store: Store
    ) -> None:
        self._process = process
        self._loop = process.loop
        self._static = static
        self._store = store
        # Ahead of the committed image by the writes in flight.
        self._state = ClusterImage(committed.snapshot())
        self._image = self._state.metadata
        config = self._image.broker_config(static)
        session_timeout = config.broker_session_timeout_ms * MS
        self._cluster = ClusterControl(self._image, static, session_timeout, self._loop.now)
        self._rules: dict[type, Callable[[Any], Decision]] = {
            BrokerRegistrationRequest: lambda r: self._cluster.register(r, self._loop.now),
            BrokerHeartbeatRequest: lambda r: self._cluster.heartbeat(r, self._loop.now),
            AlterPartitionRequest: self._alter_partition,
            AllocateProducerIdsRequest: self._allocate_producer_ids,
            **dict.fromkeys(get_args(AdminRequest), self._administer),
        }
        self.write([ControllerEpochRecord(process.name, self._image.controller.epoch + 1)])
        if CLUSTER_DEFAULT not in self._image.configs:
            self.write([ConfigRecord(CLUSTER_DEFAULT, {MIN_ISR: str(config.min_insync_replicas)})])
        self.groups = GroupCoordinator(process, config, self._state, self.write)

        every(process, session_timeout // 8, self._fence_stale_brokers)
        self._periodically(UNCLEAN_ELECTION_INTERVAL, replication.elect_where_leaderless)
        if config.auto_leader_rebalance_enable:
            interval = config.leader_imbalance_check_interval_seconds * SECOND
            self._periodically(interval, replication.elect_preferred_leaders)

    def handle(self, request: Any, call: Call) -> None:
        rule = self._rules.get(type(request))
        if rule is None:
            self.groups.handle(request, call.reply)
            return
        try:
            records, response = rule(request)
        except ApiError as error:
            records, response = (), request.refuse(error.code)
        self.write(records, partial(call.reply, response))

    def write(
        self, records: Sequence[LogRecord], then: Callable[[], object] = lambda: None
    ) -> None:
        for record in records:
            self._state.apply(record)
        self._store.append(records, then)

    def _view(self) -> View:
        return View(self._image, self._static)

    def _periodically(self, period: int, rule: Callable[[View], Sequence[LogRecord]]) -> None:
        every(self._process, period, lambda: self.write(rule(self._view())))

    def _fence_stale_brokers(self) -> None:
        while records := self._cluster.fence_one_stale_broker(self._loop.now):
            self.write(records)

    def _administer(self, request: AdminRequest) -> Decision:
        try:
            records: list[LogRecord] = [*admin.decide(self._view(), request, self._process.random)]
        except ApiError as error:
            return (), AdminResponse(error.code, error.message)
        if getattr(request, "validate_only", False):
            return (), AdminResponse(0)
        if isinstance(request, ElectLeadersRequest) and request.unclean:
            elected = (record.name for record in records if isinstance(record, PartitionRecord))
            self._process.emit(UncleanElectionRequested(tuple(elected)))
        for removed in [record for record in records if isinstance(record, RemoveTopicRecord)]:
            records += self.groups.forget_topic(removed.name)
        return records, AdminResponse(0)

    def _alter_partition(self, request: AlterPartitionRequest) -> Decision:
        self._cluster.check_broker_epoch(request.broker_id, request.broker_epoch)
        view = self._view()
        results = [
            replication.alter_partition(view, request.broker_id, p) for p in request.partitions
        ]
        records = [record for changes, _ in results for record in changes]
        return records, AlterPartitionResponse(0, tuple(decision for _, decision in results))

    def _allocate_producer_ids(self, request: AllocateProducerIdsRequest) -> Decision:
        self._cluster.check_broker_epoch(request.broker_id, request.broker_epoch)
        first = self._image.next_producer_id
        return [ProducerIdsRecord(first + PRODUCER_ID_BLOCK)], AllocateProducerIdsResponse(0, first)
