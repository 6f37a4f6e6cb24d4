"""The report: the state of a run, as plain data."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from kafkasim.observe.ledger import GroupLedger, PartitionLedger, ProducerLedger
from kafkasim.world.external import memberships, presence
from kafkasim.world.world import World
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.storage.log import Log
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER, split_partition, topic_of

if TYPE_CHECKING:
    from kafkasim.engine import Engine

Data = dict[str, Any]
REPORT_VERSION = 1
EVENTS_IN_REPORT = 200


def build_report(engine: "Engine") -> Data:
    return outline(engine) | {"partitions": dict(partitions(engine.world))}


def outline(engine: "Engine") -> Data:
    """The report with its partitions left empty. In a large cluster they are nearly all of it."""
    world = engine.world
    checker = world.checker
    return {
        "version": REPORT_VERSION,
        "scenario": engine.scenario.name,
        "seed": engine.scenario.seed,
        "time": world.loop.now / SECOND,
        "digest": world.bus.digest.hexdigest()[:32],
        "wall_seconds": round(engine.wall_seconds, 3),
        "bus_messages": world.bus.messages,
        "bootstrap_servers": ",".join(world.addresses.values()) or None,
        "records": records(world),
        **_control_plane(world),
        "brokers": _brokers(world),
        "partitions": {},
        "producers": _producers(world),
        "consumers": _consumers(world),
        "groups": groups(world),
        "faults": [fault.to_data() for fault in world.faults.all()],
        "events": checker.journal.after(checker.journal.last_id - EVENTS_IN_REPORT),
        "findings": engine.findings(),
        "violations": [
            {"invariant": found.invariant, "at": found.at / SECOND, "detail": found.detail}
            for found in checker.invariants.violations
        ],
        "expectations": list(engine.expectations),
    }


def records(world: World) -> Data:
    ledger = world.checker.ledger
    accounts, written = ledger.producers.values(), ledger.partitions.values()
    return {
        "sent": sum(account.sent for account in accounts),
        "acked": sum(account.acked for account in accounts),
        "failed": sum(account.failed for account in accounts),
        "pending": sum(account.pending for account in accounts),
        "lost": sum(partition.lost().size for partition in written if partition.acked),
        "duplicated": sum(partition.history.duplicated for partition in written),
        "reordered": sum(partition.history.reordered for partition in written),
    }


def _control_plane(world: World) -> Data:
    plane = world.control_plane
    controllers = {}
    for name, host in plane.controllers.items():
        assert host.actor
        voter = host.actor.voter
        controllers[name] = {
            "up": host.up,
            "frozen": host.frozen,
            "role": str(voter.role) if host.up else None,
            "epoch": voter.epoch,
            "log_end_offset": voter.log.end_offset,
            "high_watermark": voter.log.high_watermark,
        }
    zookeeper = None
    if (keeper := plane.zookeeper) and keeper.actor:
        sizes = {"sessions": len(keeper.actor.sessions), "nodes": len(keeper.actor.tree.nodes)}
        zookeeper = {"up": keeper.up, "frozen": keeper.frozen, **sizes}
    active, epoch = plane.active, world.checker.image.metadata.controller.epoch
    return {
        "controller": {"active": active and active.name, "epoch": epoch, "mode": plane.mode},
        "controllers": controllers,
        "zookeeper": zookeeper,
    }


def _brokers(world: World) -> Data:
    metadata = world.checker.image.metadata
    leaders = Counter(state.leader for state in metadata.partitions.values())
    replicas = Counter(chain.from_iterable(s.replicas for s in metadata.partitions.values()))
    found = {}
    for broker_id, host in sorted(world.brokers.items()):
        registration = metadata.brokers.get(broker_id)
        metrics = host.actor.context.topic_metrics.values() if host.actor else ()
        found[str(broker_id)] = {
            "up": host.up,
            "frozen": host.frozen,
            "fenced": registration is None or registration.fenced,
            "rack": host.part.rack,
            "address": world.addresses.get(broker_id),
            "leaders": leaders[broker_id],
            "replicas": replicas[broker_id],
            "bytes_in": sum(topic.bytes_in for topic in metrics),
        }
    return found


def partitions(world: World) -> Iterator[tuple[str, Data]]:
    states = world.checker.image.metadata.partitions
    for name in sorted(states, key=split_partition):
        yield name, _partition(world, states[name])


def _offsets(log: Log | None) -> Data:
    return {
        "log_start_offset": log.start_offset if log else 0,
        "high_watermark": log.high_watermark if log else 0,
        "log_end_offset": log.end_offset if log else 0,
        "segments": len(log.segments) if log else 0,
        "size_bytes": log.size if log else 0,
    }


def _partition(world: World, state: PartitionRecord) -> Data:
    ledger = world.checker.ledger.partitions[state.name]
    logs = {b: log for b, log in sorted(ledger.replicas.items()) if log.topic_id == state.topic_id}
    return {
        "leader": None if state.leader == NO_LEADER else state.leader,
        "leader_epoch": state.leader_epoch,
        "replicas": list(state.replicas),
        "isr": sorted(state.isr),
        "elr": sorted(state.elr),
        **_offsets(ledger.log),
        "leaderless_seconds": ledger.leaderless.total(world.loop.now) / SECOND,
        "unavailable_seconds": ledger.unavailable.total(world.loop.now) / SECOND,
        "logs": {str(b): _offsets(log) | {"log_dir": log.log_dir} for b, log in logs.items()},
    }


def _producers(world: World) -> Data:
    accounts = world.checker.ledger.producers
    found = {}
    for name in dict.fromkeys([*world.producers, *accounts]):
        account = accounts.get(name) or ProducerLedger()
        latencies = account.latencies
        figures = {
            "p50": latencies.quantile(0.5),
            "p99": latencies.quantile(0.99),
            "max": latencies.max,
        }
        found[name] = {
            "up": name in world.producers and world.producers[name].up,
            "external": False,
            "sent": account.sent,
            "acked": account.acked,
            "failed": account.failed,
            "pending": account.pending,
            "errors": dict(account.errors),
            "latency_ms": {label: round(value / MS, 3) for label, value in figures.items()},
        }
        if name in world.external:
            found[name] |= presence(world.external[name])
    return found


def _consumers(world: World) -> Data:
    processed = world.checker.ledger.processed
    found = {}
    for name in dict.fromkeys([*world.consumers, *processed]):
        host = world.consumers.get(name)
        owned = host.actor.client.subscriptions.positions if host and host.up and host.actor else ()
        found[name] = {
            "up": bool(host and host.up),
            "external": False,
            "group": host.setup.group if host else None,
            "processed": processed[name],
            "assignment": sorted(owned, key=split_partition),
        }
    if world.external:
        for name, data in memberships(world.external, world.checker.image.groups).items():
            if name in found:
                found[name] |= data
    return found


def groups(world: World) -> Data:
    checker = world.checker
    active = world.control_plane.active
    coordinated = active.groups.groups if active else {}
    topics: dict[str, set[str]] = {name: set() for name in (*coordinated, *checker.ledger.groups)}
    for host in world.consumers.values():
        topics.setdefault(host.setup.group, set()).update(host.setup.topics)
    found = {}
    for name in sorted(topics):
        # With no controller in charge, a group is what the next one will load.
        group = coordinated.get(name) or checker.image.groups.groups.get(name)
        resting = "Stable" if group and group.members else "Empty"
        account = checker.ledger.groups.get(name) or GroupLedger()
        stored = checker.image.groups.offsets.get(name, {})
        committed = {p: stored[p][0].offset for p in sorted(stored, key=split_partition)}
        read = topics[name].union(map(topic_of, (*committed, *account.readings)))
        lags = [
            _lag(
                checker.ledger.partitions[state.name],
                committed.get(state.name),
                world.loop.timestamp,
            )
            for topic in read & checker.image.metadata.topics.keys()
            for state in checker.image.metadata.partitions_of(topic)
        ]
        found[name] = {
            "state": str(getattr(group, "state", resting)),
            "generation": group.generation if group else 0,
            "members": len(group.members) if group else 0,
            "rebalances": account.rebalances,
            "processed": account.processed,
            "redelivered": account.redelivered,
            "skipped": checker.ledger.skipped(name),
            "lag": sum(count for count, _ in lags),
            "lag_seconds": max((age for _, age in lags), default=0.0),
            "committed": committed,
        }
    return found


def _lag(partition: PartitionLedger, committed: int | None, timestamp: int) -> tuple[int, float]:
    """Records past the commit, and the age of the oldest one that is still there."""
    log = partition.log
    if log is None:
        return 0, 0.0
    offset = log.start_offset if committed is None else committed
    if offset >= log.high_watermark:
        return 0, 0.0
    written = timestamp
    if batch := next(log.batches_from(offset), None):
        runs = (run for run in batch.runs() if batch.base_offset + run[0] + run[1] > offset)
        written = next(runs, (0, 0, batch.max_timestamp))[2]
    return log.high_watermark - offset, max(timestamp - written, 0) / 1000
