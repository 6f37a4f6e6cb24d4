"""Liveness: once every fault has healed, everything must get moving again."""

from collections.abc import Hashable, Iterator

from kafkasim.observe.recorder import Checker
from kafkasim.observe.snapshot import ClusterSnapshot, ahead_in_epochs
from kafkasim.spec.cluster import NetworkSpec
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_protocol.names import NO_LEADER
from kafkasim_protocol.settings import consumer_config

# TCP's longest wait between retransmissions, and a request timeout on either side of it.
RECOVERY_TIME = 180 * SECOND
_WORKABLE_LATENCY = 100 * MS
_WORKABLE_BANDWIDTH = 1_000_000

# What is wrong, with whom, a mark that changes on any progress, and extra time that it may take.
Ailment = tuple[str, str, Hashable, int]


class Recovery:
    def __init__(self, checker: Checker, network: NetworkSpec) -> None:
        self._checker = checker
        # Kafka promises nothing on a network that its timeouts cannot cope with.
        self._workable = (
            network.latency + network.jitter <= _WORKABLE_LATENCY
            and network.bandwidth >= _WORKABLE_BANDWIDTH
        )
        self._ailing: dict[tuple[str, str, Hashable], int] = {}

    def patrol(self, cluster: ClusterSnapshot) -> None:
        now = cluster.now
        config = self._checker.image.metadata.broker_config(cluster.config)
        sessions_last = config.broker_session_timeout_ms > 2 * config.broker_heartbeat_interval_ms
        if cluster.faults_in_force or not self._workable or not sessions_last:
            self._ailing.clear()
            return
        calm_since = max((fault.until or 0 for fault in cluster.faults), default=0)
        slowest_ms = config.broker_session_timeout_ms + config.replica_socket_timeout_ms
        allowed = RECOVERY_TIME + (slowest_ms + config.replica_fetch_backoff_ms) * MS
        before, self._ailing = self._ailing, {}
        for problem, subject, mark, extra in (*self._servers(cluster), *self._consumers(cluster)):
            since = self._ailing[problem, subject, mark] = before.get((problem, subject, mark), now)
            if (waited := now - max(since, calm_since)) > allowed + extra:
                detail = f"{problem} after {waited // SECOND} s with no fault in force"
                self._checker.invariants.violate("recovery", subject, detail)

    def _servers(self, cluster: ClusterSnapshot) -> Iterator[Ailment]:
        metadata = self._checker.image.metadata
        for broker_id, node in cluster.brokers.items():
            if node.wanted and not metadata.is_active(broker_id):
                yield "it is still fenced", node.name, None, 0
        for state in metadata.partitions.values():
            partition = self._checker.ledger.partitions[state.name]
            if state.leader == NO_LEADER or partition.log is None:
                yield "it still has no leader", state.name, None, 0
                continue
            if partition.log.high_watermark < partition.log.end_offset:
                yield "its high watermark is stuck", state.name, partition.log.high_watermark, 0
            for replica in state.replicas:
                if replica not in state.isr and replica in cluster.brokers:
                    log = partition.replicas.get(replica)
                    mark = log.end_offset if log else None
                    yield f"broker {replica} is still out of sync", state.name, mark, 0

    def _consumers(self, cluster: ClusterSnapshot) -> Iterator[Ailment]:
        """One that sits in poll() with records there to be read, unless it waits for another."""
        ledger = self._checker.ledger
        for name, node in cluster.consumers.items():
            if not (node.up and node.state and node.state.polling):
                continue
            config = consumer_config(node.setup.config)
            positions = node.state.positions
            logs = [
                (p, ledger.partitions[partition].log)
                for partition, p in positions.items()
                if partition in ledger.partitions
            ]
            behind = any(log and 0 <= p.offset < log.high_watermark for p, log in logs)
            behind = behind and not ahead_in_epochs([node], self._checker.image.metadata.partitions)
            if behind or not node.state.in_group:
                waits_ms = config.max_poll_interval_ms + config.session_timeout_ms
                waits_ms += config.fetch_max_wait_ms + config.metadata_max_age_ms
                account = ledger.groups.get(node.setup.group)
                mark = (ledger.processed[name], account.rebalances if account else 0)
                yield "it still makes no progress", name, mark, waits_ms * MS
