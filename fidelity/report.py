"""The fields of kafkasim's report, for a moment of a real run, by their paths."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from fidelity.cases import pins_offsets_topic
from fidelity.clients import client_specs
from fidelity.harms import Harms, LeaderLog, redelivered
from fidelity.ledger import Consumed, Entry, Produced, read_consumer, read_producer
from fidelity.logs import identity
from fidelity.metadata import History
from fidelity.sandbox import WORK
from fidelity.snapshot import Group, Replica, Snapshot
from kafkasim.spec.actions.topic_changes import CreateTopic, SetConfig
from kafkasim.spec.clients import ClientSpec, ConsumerSpec, ProcessorSpec
from kafkasim.spec.scenario import Scenario
from kafkasim_protocol.names import NO_LEADER, OFFSETS_TOPIC, broker_name, split_partition, topic_of
from kafkasim_protocol.settings import broker_config, topic_config

Fields = Iterator[tuple[str, Any]]
_STAMP = 8  # Bytes at the end of a value that ProcessorApp overwrites in each copy.


class RealReport:
    def __init__(self, scenario: Scenario, history: History, snapshot: Snapshot) -> None:
        self._scenario = scenario
        self._history = history
        self._snapshot = snapshot
        now = snapshot.time
        self._existing = history.partitions_at(now)
        self._states = {
            name: state
            for name, state in self._existing.items()
            if name in snapshot.replicas
            or (topic_of(name) == OFFSETS_TOPIC and pins_offsets_topic(scenario))
        }
        self._leading = {
            name: _leading(
                snapshot.replicas[name], history.last_leader(name, now), state.leader == NO_LEADER
            )
            for name, state in self._states.items()
            if name in snapshot.replicas
        }
        self._produced: dict[str, Produced] = {}
        self._consumed: dict[str, Consumed] = {}
        self._members = defaultdict[str, dict[str, ClientSpec]](dict)
        for name, family, spec in client_specs(scenario):
            if isinstance(spec, ConsumerSpec | ProcessorSpec):
                self._consumed[name] = read_consumer(WORK / name / "ledger", now)
                self._members[spec.group or family][name] = spec
            if not isinstance(spec, ConsumerSpec):
                self._produced[name] = read_producer(WORK / name / "ledger", now)
        logs = defaultdict[str, LeaderLog](lambda: LeaderLog([], 0, False))
        logs |= {name: self._leader_log(name, replica) for name, replica in self._leading.items()}
        self._harms = Harms(self._produced.values(), logs, now, history.deletions_at(now))

    def fields(self) -> dict[str, Any]:
        parts = (
            self._servers,
            self._partitions,
            self._producers,
            self._consumers,
            self._processors,
            self._groups,
        )
        return {path: value for part in parts for path, value in part()}

    def _servers(self) -> Fields:
        name, epoch = self._snapshot.controller or (None, None)
        yield "controller.active", name
        if epoch is not None:
            yield "controller.epoch", epoch
        for broker, fenced in sorted(self._history.fenced_at(self._snapshot.time).items()):
            if broker in self._snapshot.brokers:
                yield f"brokers.{broker}.fenced", fenced
        yield "cluster.brokers", sorted(self._snapshot.brokers)
        yield "cluster.partitions", sorted(n for n in self._existing if not n.startswith("__"))

    def _partitions(self) -> Fields:
        for name in sorted(self._states, key=split_partition):
            state, path = self._states[name], f"partitions.{name}"
            yield f"{path}.leader", None if state.leader == NO_LEADER else state.leader
            yield f"{path}.leader_epoch", state.leader_epoch
            yield f"{path}.replicas", state.replicas
            yield f"{path}.isr", sorted(state.isr)
            yield f"{path}.elr", sorted(state.elr)
            # A last leader that is back as a follower has only what it had checkpointed.
            leading = self._leading.get(name) if state.leader != NO_LEADER else None
            if leading and leading.last_stable_offset is not None:
                yield f"{path}.last_stable_offset", leading.last_stable_offset
            for broker, replica in self._snapshot.replicas.get(name, {}).items():
                if broker in state.replicas:  # One that is down keeps what was moved away.
                    yield from _offsets(f"{path}.logs.{broker}", replica)

    def _producers(self) -> Fields:
        for name, produced in self._produced.items():
            yield f"producers.{name}.sent", len(produced.sent)
            yield f"producers.{name}.acked", len(produced.acked)
            yield f"producers.{name}.failed", produced.errors.total()
            yield f"producers.{name}.errors", dict(sorted(produced.errors.items()))
            yield f"producers.{name}.latency_ms.max", round(produced.longest_wait * 1000)
        yield "records.lost", len(self._harms.lost)
        yield "records.duplicated", self._harms.duplicated()
        yield "records.reordered", self._harms.reordered()
        yield "records.aborted", len(self._harms.aborted)

    def _processors(self) -> Fields:
        specs = {family: spec for _, family, spec in client_specs(self._scenario)}
        for name, spec in specs.items():
            if not isinstance(spec, ProcessorSpec):
                continue
            made, read = Counter[bytes](), Counter[bytes]()
            for partition, record, committed in self._records_of(spec.output):
                stable = self._leading[partition].last_stable_offset
                made[record.value[:-_STAMP]] += committed is not False
                if committed and (stable is None or record.offset < stable):
                    read[record.value[:-_STAMP]] += 1
            yield f"processors.{name}.copied", len(read)
            yield f"processors.{name}.duplicated", read.total() - len(read)
            if group := self._snapshot.groups.get(spec.group or name):
                # The offsets were read a moment after the logs, so later copies are not owed yet.
                notes = (WORK / node / "ledger" for node in spec.names(name))
                later = (read_consumer(path, group.seen_at).processed for path in notes)
                earlier = (self._consumed[node].processed for node in spec.names(name))
                since = {e[1:] for a, b in zip(later, earlier, strict=True) for e in a[len(b) :]}
                owed = (
                    record
                    for partition, record, committed in self._records_of(*spec.topics)
                    if committed and record.offset < group.committed.get(partition, 0)
                    if (partition, record.offset) not in since
                )
                yield f"processors.{name}.missing", sum(not made[r.value[:-_STAMP]] for r in owed)

    def _records_of(self, *topics: str) -> Iterator[tuple[str, Any, bool | None]]:
        for name, replica in self._leading.items():
            if topic_of(name) in topics:
                yield from ((name, *outcome) for outcome in replica.segments.outcomes())

    def _consumers(self) -> Fields:
        for name, consumed in self._consumed.items():
            owned = consumed.assignment if name in self._snapshot.running else ()
            yield f"consumers.{name}.processed", len(consumed.processed)
            yield f"consumers.{name}.assignment", sorted(owned, key=split_partition)
            if name in self._snapshot.gave_up:
                yield f"consumers.{name}.up", False
        for members in self._members.values():
            for name, spec in members.items():
                if isinstance(spec, ConsumerSpec) and spec.commit_every:
                    yield f"consumers.{name}.failed_commits", self._consumed[name].failed_commits

    def _groups(self) -> Fields:
        for name, members in self._members.items():
            path, group = f"groups.{name}", self._snapshot.groups.get(name)
            processed: list[Entry] = [e for m in members for e in self._consumed[m].processed]
            yield f"{path}.redelivered", redelivered(processed)
            yield f"{path}.skipped", self._skipped(members, group)
            if group is None or self._is_deposed(group.coordinator):
                continue
            if pins_offsets_topic(self._scenario):
                yield f"{path}.coordinator", group.coordinator
            if group.protocol:
                yield f"{path}.protocol", group.protocol
            yield f"{path}.state", group.state
            yield f"{path}.members", group.members
            if group.generation is not None:
                yield f"{path}.generation", group.generation
            yield f"{path}.committed", dict(sorted(group.committed.items()))

    def _is_deposed(self, coordinator: str) -> bool:
        """One that is cut off from the controller still answers."""
        states = (s for name, s in self._existing.items() if topic_of(name) == OFFSETS_TOPIC)
        return all(broker_name(state.leader) != coordinator for state in states)

    def _skipped(self, members: Iterable[str], group: Group | None) -> int:
        # Its offsets are read a moment after the logs, and may cover records processed since.
        until, committed = (group.seen_at, group.committed) if group else (self._snapshot.time, {})
        notes = (read_consumer(WORK / member / "ledger", until) for member in members)
        return self._harms.skipped([entry for n in notes for entry in n.processed], committed)

    def _leader_log(self, name: str, replica: Replica) -> LeaderLog:
        topic = topic_of(name)
        own = dict(self._scenario.topics[topic].config) if topic in self._scenario.topics else {}
        for action in (step.action for step in self._scenario.timeline):
            if isinstance(action, CreateTopic | SetConfig) and action.topic == topic:
                own |= {key: value for key, value in action.config.items() if value}
        config = topic_config(broker_config(self._scenario.cluster.config), own)
        return LeaderLog(
            [identity(topic, record.key, record.value) for record in replica.segments.records()],
            replica.log_start_offset or min(replica.segments.data, default=0),
            "compact" in config.cleanup_policy,
            frozenset(
                identity(topic, record.key, record.value)
                for record, committed in replica.segments.outcomes()
                if committed is False
            ),
        )


def _leading(replicas: dict[int, Replica], leader: int, offline: bool) -> Replica:
    """Until a leader with a wiped disk leads again, what the others hold is not lost."""
    longest = max(replicas.values(), key=lambda replica: replica.segments.end_offset)
    last = replicas.get(leader, longest)
    return longest if offline and not last.segments.end_offset else last


def _offsets(path: str, replica: Replica) -> Fields:
    if replica.log_start_offset is not None:
        yield f"{path}.log_start_offset", replica.log_start_offset
    if replica.high_watermark is not None:
        yield f"{path}.high_watermark", replica.high_watermark
    yield f"{path}.log_end_offset", replica.segments.end_offset
    yield f"{path}.segments", len(replica.segments.data)
    yield f"{path}.size_bytes", replica.segments.size
