"""Liveness: once every fault has healed, everything must get moving again."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from kafkasim.check.cluster import Brokers, Partition
from kafkasim.check.settings import ClusterSettings, Settings
from kafkasim.check.violations import Violate
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim.spec.cluster import NetworkSpec
from kafkasim.spec.reading.configs import IGNORED
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.snapshots import ConsumerSnapshot
from kafkasim_protocol.names import NO_LEADER, OFFSETS_TOPIC

# TCP's longest wait between retransmissions, and a request timeout on either side of it.
RECOVERY_TIME = 180 * SECOND
_WORKABLE_LATENCY = 100 * MS
_WORKABLE_BANDWIDTH = 1_000_000
# What a consumer may have to sit out, with the defaults.
_CONSUMER_WAITS = {
    "max.poll.interval.ms": 300_000,
    "session.timeout.ms": 45_000,
    "fetch.max.wait.ms": 500,
    "metadata.max.age.ms": 300_000,
    # Those whose defaults the rest covers. The last four are librdkafka's.
    "request.timeout.ms": 0,
    "socket.timeout.ms": 0,
    "fetch.wait.max.ms": 0,
    "fetch.error.backoff.ms": 0,
    "topic.metadata.refresh.interval.ms": 0,
}

# What is wrong, with whom, a mark that changes on any progress, and extra time that it may take.
Ailment = tuple[str, str, Hashable, int]


def _quorum_lost(cluster: ClusterSnapshot) -> bool:
    """Whether so many voters were wiped or removed that no leader can be elected again."""
    voters = cluster.controllers.values()
    gone = sum(not v.wanted or bool(v.state and v.state.role == "observer") for v in voters)
    return 2 * gone > len(voters)


def _longest_waits_ms(cluster: ClusterSnapshot) -> Counter[str]:
    """By group, since a rebalance waits for its slowest member."""
    longest = Counter[str]()
    for node in cluster.consumers.values():
        config = {n: text for n, text in node.setup.config.items() if text != IGNORED}
        setting, group = Settings({}, config).of_node, node.setup.group
        own = sum(setting(*wait) for wait in _CONSUMER_WAITS.items())
        longest[group] = max(longest[group], own)
    return longest


class RecoveryAudit:
    def __init__(
        self,
        network: NetworkSpec,
        settings: ClusterSettings,
        brokers: Brokers,
        partitions: Mapping[str, Partition],
        violate: Violate,
    ) -> None:
        self._settings = settings
        self._brokers = brokers
        self._partitions = partitions
        self._violate = violate
        self.offsets_topic_grew = False
        self.rebalances = Counter[str]()  # By group.
        # Kafka promises nothing on a network that its timeouts cannot cope with.
        self._workable = (
            network.latency + network.jitter <= _WORKABLE_LATENCY
            and network.bandwidth >= _WORKABLE_BANDWIDTH
        )
        self._round_trip = 2 * (network.latency + network.jitter)
        self._ailing: dict[tuple[str, str, Hashable], int] = {}

    def patrol(self, cluster: ClusterSnapshot) -> None:
        now = cluster.now
        setting = self._settings.on_controller("").of_node
        session_ms = setting("broker.session.timeout.ms", 9000)
        heartbeat_ms = setting("broker.heartbeat.interval.ms", 2000)
        sessions_last = session_ms > 2 * heartbeat_ms and heartbeat_ms * MS > self._round_trip
        if (
            cluster.faults_in_force
            or any(n.up and n.state and n.state.loading_logs for n in cluster.brokers.values())
            or not self._workable
            or not sessions_last
            or _quorum_lost(cluster)
            or any(map(self._awaits_an_operator, self._partitions.values()))
            or any(disk.full for node in cluster.brokers.values() for disk in node.disks)
        ):
            self._ailing.clear()
            return
        calm_since = max((fault.until or 0 for fault in cluster.faults), default=0)
        slowest_ms = session_ms + setting("replica.socket.timeout.ms", 30_000)
        allowed = RECOVERY_TIME + (slowest_ms + setting("replica.fetch.backoff.ms", 1000)) * MS
        before, self._ailing = self._ailing, {}
        for problem, subject, mark, extra in (*self._servers(cluster), *self._consumers(cluster)):
            since = self._ailing[problem, subject, mark] = before.get((problem, subject, mark), now)
            if (waited := now - max(since, calm_since)) > allowed + extra:
                detail = f"{problem} after {waited // SECOND} s with no fault in force"
                self._violate("recovery", subject, detail)

    def _awaits_an_operator(self, partition: Partition) -> bool:
        """Kafka holds no election for it, or none that any of its replicas can win."""
        state = partition.state
        if state is None or state.leader != NO_LEADER:
            return False
        removed = bool(state.elr) and set(state.elr).isdisjoint(state.replicas)
        return removed or state.name in self._brokers.passed_over

    def _servers(self, cluster: ClusterSnapshot) -> Iterator[Ailment]:
        for broker_id, node in cluster.brokers.items():
            if node.wanted and not self._brokers.is_active(broker_id):
                yield "it is still fenced", node.name, None, 0
        for name, partition in self._partitions.items():
            if (state := partition.state) is None:
                continue
            if state.leader == NO_LEADER or partition.leader is None:
                yield "it still has no leader", name, None, 0
                continue
            log = partition.leader.log
            if log.high_watermark < log.end_offset:
                yield "its high watermark is stuck", name, log.high_watermark, 0
            for broker in state.replicas:
                if broker not in state.isr and broker in cluster.brokers:
                    if self._is_throttled(name, state.leader, broker):
                        continue  # The replicas in sync may leave nothing of the rate to it.
                    replica = partition.replicas.get(broker)
                    mark = replica.log.end_offset if replica else None
                    yield f"broker {broker} is still out of sync", name, mark, 0

    def _is_throttled(self, partition: str, leader: int, follower: int) -> bool:
        settings = self._settings
        return (
            settings.throttle("leader", leader, partition) is not None
            or settings.throttle("follower", follower, partition) is not None
        )

    def _consumers(self, cluster: ClusterSnapshot) -> Iterator[Ailment]:
        """One that sits in poll() with records there to be read, unless it waits for another."""
        if cluster.coordinator == "brokers" and not self._groups_can_work(cluster):
            return
        waits_ms: Counter[str] | None = None
        for name, node in cluster.consumers.items():
            state, group = node.state, node.setup.group
            if node.up and state and state.polling and (self._behind(state) or not state.in_group):
                waits_ms = waits_ms or _longest_waits_ms(cluster)
                mark = (tuple(state.positions.items()), self.rebalances[group])
                yield "it still makes no progress", name, mark, waits_ms[group] * MS

    def _groups_can_work(self, cluster: ClusterSnapshot) -> bool:
        """Kafka waits for ever for enough brokers to create the offsets topic. If that is given
        more partitions, brokers that have started since disagree with the rest on a group's.
        """
        prefix = f"{OFFSETS_TOPIC}/"
        states = [p.state for name, p in self._partitions.items() if name.startswith(prefix)]
        if any(states):
            return not self.offsets_topic_grew
        files = (Settings({}, node.setup.config) for node in cluster.brokers.values())
        wanted = max(file.of_node("offsets.topic.replication.factor", 3) for file in files)
        return wanted <= len(self._brokers)

    def _behind(self, consumer: ConsumerSnapshot) -> bool:
        behind = False
        for name, position in consumer.positions.items():
            partition = self._partitions.get(name)
            if partition is None or partition.state is None or partition.leader is None:
                continue
            # With a commit from a deleted topic of the same name, Kafka's consumer takes all
            # metadata for stale until the new topic reaches that epoch.
            if position.epoch > partition.state.leader_epoch:
                return False
            behind = behind or 0 <= position.offset < partition.leader.log.last_stable_offset
        return behind
