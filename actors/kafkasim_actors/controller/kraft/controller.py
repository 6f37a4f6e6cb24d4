"""The controller actor under KRaft: a voter that is in charge while it leads the quorum."""

from dataclasses import dataclass

import anyio

from kafkasim_actors.controller.active import ActiveController
from kafkasim_actors.controller.admin import MIN_ISR
from kafkasim_actors.controller.kraft.cluster_control import ClusterControl
from kafkasim_actors.controller.kraft.leader import QuorumLeader
from kafkasim_actors.controller.kraft.voter import Voter
from kafkasim_actors.controller.metadata_feed import MetadataPolls
from kafkasim_actors.controller.metrics import controller_metrics
from kafkasim_actors.controller.replication import elect_preferred_leaders, elect_where_leaderless
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.kernel.timers import every
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.snapshots import ControllerMetrics, VoterSnapshot
from kafkasim_protocol.messages.broker_heartbeat import BrokerHeartbeatRequest
from kafkasim_protocol.messages.broker_registration import BrokerRegistrationRequest
from kafkasim_protocol.messages.common import CLUSTER_DEFAULT
from kafkasim_protocol.messages.fetch_metadata import FetchMetadataRequest
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.metadata.records import ConfigRecord
from kafkasim_protocol.settings import broker_config

UNCLEAN_ELECTION_INTERVAL = 300 * SECOND  # unclean.leader.election.interval.ms


@dataclass(frozen=True)
class ControllerSetup:
    config: dict[str, str]
    voters: tuple[str, ...]


class Controller:
    """Losing the lead loses sessions, rebalances in progress and writes not yet committed."""

    def __init__(self, setup: ControllerSetup, process: Process) -> None:
        self._static = setup.config
        self._process = process
        config = broker_config(setup.config)
        self.voter = process.seam(Voter)(process, setup.voters, config, self._take_charge)
        self.active: ActiveController | None = None  # Of its latest term.

    async def run(self) -> None:
        self.start()
        await self._process.stopping()
        await self.shut_down()
        self._process.exit("shut down cleanly")

    def start(self) -> None:
        self.voter.start()

    async def shut_down(self) -> None:
        handed_over = anyio.Event()
        self.voter.hand_over(handed_over.set)
        await handed_over.wait()

    def snapshot(self) -> VoterSnapshot:
        voter = self.voter
        return VoterSnapshot(
            role=voter.state,
            epoch=voter.epoch,
            log_end_offset=voter.log.end_offset,
            high_watermark=voter.log.high_watermark,
        )

    def metrics(self) -> ControllerMetrics:
        """ControllerMetadataMetricsPublisher: a standby too reports what it has seen committed."""
        log = self.voter.log
        return controller_metrics(log.committed.metadata, log.unclean_elections)

    def _take_charge(self, leader: QuorumLeader) -> None:
        thread, committed = leader.thread, leader.log.committed
        polls = MetadataPolls(thread, committed.metadata)
        leader.on_commit = polls.publish
        state = ClusterImage(committed.snapshot())
        self.active = active = ActiveController(thread, self._static, state, leader)
        config = active.config
        # ConfigurationControlManager.maybeGenerateElrSafetyRecords: with ELRs, all brokers must
        # go by one minimum, whatever their own files say.
        if CLUSTER_DEFAULT not in state.metadata.configs:
            active.write(
                [ConfigRecord(CLUSTER_DEFAULT, {MIN_ISR: str(config.min_insync_replicas)})]
            )

        session_timeout = config.broker_session_timeout_ms * MS
        clock = thread.clock
        brokers = ClusterControl(state.metadata, active.view, session_timeout, clock.monotonic)
        active.rules[BrokerRegistrationRequest] = lambda request: brokers.register(
            request, clock.monotonic
        )
        active.rules[BrokerHeartbeatRequest] = lambda request: brokers.heartbeat(
            request, clock.monotonic
        )
        active.handlers[FetchMetadataRequest] = polls.fetch

        def fence_stale_brokers() -> None:
            while records := brokers.fence_one_stale_broker(clock.monotonic):
                active.write(records)

        every(thread, session_timeout // 8, fence_stale_brokers, monotonic=True)
        active.periodically(UNCLEAN_ELECTION_INTERVAL, elect_where_leaderless)
        if config.auto_leader_rebalance_enable:
            interval = config.leader_imbalance_check_interval_seconds * SECOND
            active.periodically(interval, elect_preferred_leaders)
