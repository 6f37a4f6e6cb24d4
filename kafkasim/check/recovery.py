"""Liveness: once every fault has healed, everything must get moving again."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from kafkasim.findings.stalls import Stalls, ahead_in_epochs
from kafkasim.spec.cluster import NetworkSpec
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_protocol.names import NO_LEADER
from kafkasim_protocol.settings import consumer_config

if TYPE_CHECKING:
    from kafkasim.world.world import World

# TCP's longest wait between retransmissions, and a request timeout on either side of it.
RECOVERY_TIME = 180 * SECOND
_WORKABLE_LATENCY = 100 * MS
_WORKABLE_BANDWIDTH = 1_000_000

# What is wrong, with whom, a mark that changes on any progress, and extra time that it may take.
Ailment = tuple[str, str, Hashable, int]


class Health:
    def __init__(self, world: "World", network: NetworkSpec) -> None:
        self._world = world
        self._checker = world.checker
        # Kafka promises nothing on a network that its timeouts cannot cope with.
        self._workable = (
            network.latency + network.jitter <= _WORKABLE_LATENCY
            and network.bandwidth >= _WORKABLE_BANDWIDTH
        )
        self._ailing: dict[tuple[str, str, Hashable], int] = {}
        self.stalls = Stalls(world)

    def patrol(self) -> None:
        world, now = self._world, self._world.loop.now
        self.stalls.patrol()
        config = self._checker.image.metadata.broker_config(world.config)
        sessions_last = config.broker_session_timeout_ms > 2 * config.broker_heartbeat_interval_ms
        if world.faults.active or not self._workable or not sessions_last:
            self._ailing.clear()
            return
        calm_since = max((fault.until or 0 for fault in world.faults.ended), default=0)
        slowest_ms = config.broker_session_timeout_ms + config.replica_socket_timeout_ms
        allowed = RECOVERY_TIME + (slowest_ms + config.replica_fetch_backoff_ms) * MS
        before, self._ailing = self._ailing, {}
        for problem, subject, mark, extra in (*self._servers(), *self._consumers()):
            since = self._ailing[problem, subject, mark] = before.get((problem, subject, mark), now)
            if (waited := now - max(since, calm_since)) > allowed + extra:
                detail = f"{problem} after {waited // SECOND} s with no fault in force"
                self._checker.invariants.violate("recovery", subject, detail)

    def settled(self) -> bool:
        """Whether, as of the last patrol, nothing was left to recover from or catch up on."""
        world = self._world
        return not (
            self._ailing
            or self.stalls.behind
            or any(account.pending for account in self._checker.ledger.producers.values())
            or any(host.wanted and not (host.up or host.gave_up) for host in world.hosts.values())
        )

    def _servers(self) -> Iterator[Ailment]:
        metadata = self._checker.image.metadata
        for broker_id, host in self._world.brokers.items():
            if host.wanted and not metadata.is_active(broker_id):
                yield "it is still fenced", host.name, None, 0
        for state in metadata.partitions.values():
            partition = self._checker.ledger.partitions[state.name]
            if state.leader == NO_LEADER or partition.log is None:
                yield "it still has no leader", state.name, None, 0
                continue
            if partition.log.high_watermark < partition.log.end_offset:
                yield "its high watermark is stuck", state.name, partition.log.high_watermark, 0
            for replica in state.replicas:
                if replica not in state.isr and replica in self._world.brokers:
                    log = partition.replicas.get(replica)
                    mark = log.end_offset if log else None
                    yield f"broker {replica} is still out of sync", state.name, mark, 0

    def _consumers(self) -> Iterator[Ailment]:
        """One that sits in poll() with records there to be read, unless it waits for another."""
        ledger = self._checker.ledger
        for name, host in self._world.consumers.items():
            if not (host.up and host.actor and host.actor.client.membership.polling):
                continue
            config = consumer_config(host.setup.config)
            positions = host.actor.client.subscriptions.positions.values()
            logs = [
                (p, ledger.partitions[p.partition].log)
                for p in positions
                if p.partition in ledger.partitions
            ]
            behind = any(log and 0 <= p.offset < log.high_watermark for p, log in logs)
            behind = behind and not ahead_in_epochs(self._world, [name])
            if behind or not host.actor.client.membership.in_group:
                waits_ms = config.max_poll_interval_ms + config.session_timeout_ms
                waits_ms += config.fetch_max_wait_ms + config.metadata_max_age_ms
                account = ledger.groups.get(host.setup.group)
                mark = (ledger.processed[name], account.rebalances if account else 0)
                yield "it still makes no progress", name, mark, waits_ms * MS
