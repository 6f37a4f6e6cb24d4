"""The changes that might cure a harm. Each edits nothing where the settings make it pointless."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from kafkasim.lab import placement
from kafkasim.lab.draft import Draft, Layout, Path, Settings, TopicSettings
from kafkasim.lab.harm import Harm
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.clients import ConsumerSpec, ProcessorSpec, ProducerSpec
from kafkasim.spec.inventory import READERS
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol.names import OFFSETS_TOPIC, topic_of
from kafkasim_protocol.patterns import matching
from kafkasim_protocol.settings.broker import mode_of
from kafkasim_protocol.settings.consumer import UNSUPPORTED
from kafkasim_protocol.settings.values import INT_MAX

_ROUND_MS = (60_000, 120_000, 300_000, 600_000, 1_800_000, 3_600_000, 86_400_000, 604_800_000)
_BATCH_OVERHEAD = 200  # Bytes, with room for a key.
_MIB = 1 << 20
_HEADROOM = 1.25  # Consumers that only just keep up never catch up.
_MOST_CONSUMERS = 64
_STREAMS_TRANSACTION_TIMEOUT_MS = 10_000
_MOST_FAILURES = 3  # Nobody keeps enough replicas to outlive more.


class Case:
    """The clients, topics and faults that a harm may have to do with."""

    def __init__(self, harm: Harm, layout: Layout) -> None:
        self.layout, self.base = layout, harm.base
        finding = harm.finding
        producers = {p: s for p, (_, s) in layout.clients.items() if isinstance(s, ProducerSpec)}
        # A processor is among the consumers and, as a writer of its input's records, the producers.
        largest = max((spec.record_size for spec in producers.values()), default=0)
        producers |= {
            path: ProducerSpec(topics=(spec.output,), instances=spec.instances, record_size=largest)
            for path, (_, spec) in layout.clients.items()
            if isinstance(spec, ProcessorSpec)
        }
        self.consumers: dict[Path, ConsumerSpec | ProcessorSpec] = {
            path: spec
            for path, (name, spec) in layout.clients.items()
            if not isinstance(spec, ProducerSpec)
            and finding.get("group") in (None, spec.group or name)
        }
        if name := finding.get("producer"):
            producers = {p: s for p, s in producers.items() if name in s.names(self.name(p))}
        if partition := finding.get("partition"):
            topics = {topic_of(partition)}
        elif finding.get("group") and self.consumers:
            topics = {topic for spec in self.consumers.values() for topic in spec.all_topics}
            plain = (spec for spec in self.consumers.values() if isinstance(spec, ConsumerSpec))
            for pattern in filter(None, (spec.pattern for spec in plain)):
                topics.update(matching(pattern, layout.inventory.topics))
        elif finding.get("producer") and producers:
            topics = {topic for spec in producers.values() for topic in spec.topics}
        else:
            topics = layout.inventory.topics - set(layout.scenario.cluster.internal_topics)
        self.topics = sorted(topics)
        self.processors = [p for p, s in self.consumers.items() if isinstance(s, ProcessorSpec)]
        # Whether a group waited behind a producer's open transaction.
        self.held_back = harm.kind == "stalled" and bool(finding.get("producer"))
        self.in_output = harm.kind in ("duplicated", "missing") and bool(finding.get("group"))
        self.reading = harm.kind in ("redelivered", "skipped", "stalled")
        self.producers = {p: s for p, s in producers.items() if not topics.isdisjoint(s.topics)}
        accounts = harm.base.report["producers"]
        self.errors = {
            error
            for path, spec in self.producers.items()
            for name in spec.names(self.name(path))
            for error in accounts.get(name, {}).get("errors", ())
        }
        self.strikes = [nodes for nodes in harm.base.strikes if nodes]
        actions = [step.action for step in layout.scenario.timeline]
        self.faults = {action.action for action in actions if isinstance(action, Fault)}
        self.duration_ms = -(-layout.scenario.duration // MS)

    def name(self, path: Path) -> str:
        return self.layout.clients[path][0]

    def struck(self, *roles: str) -> int:
        """How many nodes of these roles met a fault."""
        nodes = {node for nodes in self.strikes for node in nodes}
        return len(nodes.intersection(self.layout.inventory.with_role(*roles)))

    def outlasting(self, than_ms: int = 0) -> int:
        """A round time that is longer than the run, and so than any fault in it."""
        least = max(self.duration_ms, than_ms)
        return next((ms for ms in _ROUND_MS if ms > least), min(2 * least, INT_MAX))


@dataclass(frozen=True)
class Remedy:
    text: str  # An order, which may be joined to others with "and".
    apply: Callable[[Draft, Case], None]
    price: str = ""  # What it gives up that no outcome shows.


def remedy(text: str, price: str = "") -> Callable[[Callable[[Draft, Case], None]], Remedy]:
    return lambda apply: Remedy(text, apply, price)


def _producers(draft: Draft, case: Case) -> Iterator[Settings]:
    return map(draft.client, case.producers)


def _consumers(draft: Draft, case: Case) -> Iterator[Settings]:
    return map(draft.client, case.consumers)


def _classic_consumers(draft: Draft, case: Case) -> Iterator[Settings]:
    """The consumer protocol refuses their settings for the session and the assignor."""
    return (c for c in _consumers(draft, case) if "consumer" not in c.values("group.protocol"))


def _consumer_groups(draft: Draft, case: Case) -> Iterator[Settings]:
    """The groups that have a member with the consumer protocol."""
    names = (
        spec.group or case.name(path)
        for path, spec in case.consumers.items()
        if "consumer" in draft.client(path).values("group.protocol")
    )
    return map(draft.group, dict.fromkeys(names))


def _topics(draft: Draft, case: Case) -> Iterator[TopicSettings]:
    return map(draft.topic, case.topics)


# Producers


@remedy("wait for every in-sync replica")
def acks_all(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case):
        producer.put("acks", "all")


@remedy("make the producer idempotent, which takes acks=all and retries")
def idempotence(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case):
        producer.put("acks", "all")
        if 0 in producer.values("retries"):
            producer.put("retries", INT_MAX)
        producer.at_most("max.in.flight.requests.per.connection", 5)
        # It is on by default, once the other settings allow it.
        if False in producer.given("enable.idempotence"):
            producer.put("enable.idempotence", True)


@remedy("send one request at a time")
def one_in_flight(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case):
        producer.put("max.in.flight.requests.per.connection", 1)


@remedy("retry until the delivery timeout")
def unlimited_retries(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case):
        producer.put("retries", INT_MAX)


@remedy("let the producer wait out the outage")
def longer_delivery(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case):
        if min(producer.values("delivery.timeout.ms")) < case.duration_ms:
            producer.at_least("delivery.timeout.ms", case.outlasting())


@remedy("let the producer wait longer for an answer")
def longer_requests(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case):
        if min(producer.values("request.timeout.ms")) < case.duration_ms:
            producer.at_least("request.timeout.ms", case.outlasting())
            least = sum(max(producer.values(name)) for name in ("request.timeout.ms", "linger.ms"))
            producer.at_least("delivery.timeout.ms", case.outlasting(least))


@remedy("have the producer give up sooner on a broker that is silent")
def shorter_requests(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case) if case.faults else ():
        producer.at_most("request.timeout.ms", 5000)


@remedy("let a send block for longer", "The application's thread waits meanwhile.")
def longer_blocking(draft: Draft, case: Case) -> None:
    if not case.errors.isdisjoint(("BUFFER_EXHAUSTED", "METADATA_TIMEOUT")):
        for producer in _producers(draft, case):
            producer.at_least("max.block.ms", case.outlasting())


@remedy("give the producer a larger buffer")
def larger_buffer(draft: Draft, case: Case) -> None:
    for path, spec in case.producers.items() if "BUFFER_EXHAUSTED" in case.errors else ():
        accounts = case.base.report["producers"]
        sent = max(accounts.get(name, {}).get("sent", 0) for name in spec.names(case.name(path)))
        producer = draft.client(path)
        everything = sent * (spec.record_size + _BATCH_OVERHEAD)
        least = max(32 * _MIB, 2 * min(producer.values("buffer.memory")), everything)
        producer.at_least("buffer.memory", _whole_mib(least))


@remedy("send fewer and larger batches")
def larger_batches(draft: Draft, case: Case) -> None:
    if not case.errors.isdisjoint(("BUFFER_EXHAUSTED", "DELIVERY_TIMEOUT", "REQUEST_TIMED_OUT")):
        for producer in _producers(draft, case):
            producer.at_least("batch.size", 256 * 1024)
            producer.at_least("linger.ms", 100)
            least = sum(max(producer.values(name)) for name in ("request.timeout.ms", "linger.ms"))
            producer.at_least("delivery.timeout.ms", least)


@remedy("send each record at once")
def no_linger(draft: Draft, case: Case) -> None:
    for producer in _producers(draft, case) if case.struck("producer", "processor") else ():
        producer.put("linger.ms", 0)


@remedy("let the producer send records of this size")
def larger_requests(draft: Draft, case: Case) -> None:
    for path, spec in case.producers.items():
        producer, size = draft.client(path), spec.record_size + _BATCH_OVERHEAD
        for limit in ("max.request.size", "buffer.memory"):
            if min(producer.values(limit)) < size:
                producer.at_least(
                    limit, _whole_mib(size if limit == "max.request.size" else 32 * size)
                )


@remedy("let the topic take batches of this size")
def larger_messages(draft: Draft, case: Case) -> None:
    for path, spec in case.producers.items():
        size = max(spec.record_size + _BATCH_OVERHEAD, *draft.client(path).values("batch.size"))
        for name in sorted(set(spec.topics).intersection(case.topics)):
            if min((topic := draft.topic(name)).values("max.message.bytes")) < size:
                topic.at_least("max.message.bytes", _whole_mib(size))
            if min(topic.values("segment.bytes")) < size:
                topic.at_least("segment.bytes", _whole_mib(size))


@remedy("have clients refresh their metadata sooner")
def fresher_metadata(draft: Draft, case: Case) -> None:
    for path in case.consumers if case.reading else case.producers:
        draft.client(path).at_most("metadata.max.age.ms", 5000)


def _whole_mib(size: int) -> int:
    return -(-size // _MIB) * _MIB


# Topics and replicas


@remedy("require two in-sync replicas")
def two_in_sync(draft: Draft, case: Case) -> None:
    for name in case.topics:
        if placement.replication(draft, name) > 1:
            draft.topic(name).at_least("min.insync.replicas", 2)


@remedy("require every replica to be in sync", "Writes then stop when any one replica does.")
def all_in_sync(draft: Draft, case: Case) -> None:
    for name in case.topics:
        if (replicas := placement.replication(draft, name)) > 2:
            draft.topic(name).at_least("min.insync.replicas", replicas)


@remedy("let one replica be out of sync")
def one_to_spare(draft: Draft, case: Case) -> None:
    for name in case.topics:
        if (replicas := placement.replication(draft, name)) > 2:
            draft.topic(name).at_most("min.insync.replicas", replicas - 1)


@remedy("require fewer in-sync replicas", "An acknowledged record then has fewer copies.")
def fewer_in_sync(draft: Draft, case: Case) -> None:
    for name in case.topics:
        fewer = min(_min_isr(draft, name) - 1, placement.replication(draft, name))
        draft.topic(name).at_most("min.insync.replicas", max(1, fewer))


@remedy("require only the leader to be in sync", "An acknowledged record may then have one copy.")
def leader_in_sync(draft: Draft, case: Case) -> None:
    for topic in _topics(draft, case):
        topic.put("min.insync.replicas", 1)


def _min_isr(draft: Draft, topic: str) -> int:
    return int(max(draft.topic(topic).values("min.insync.replicas")))


@remedy("forbid unclean elections")
def clean_elections(draft: Draft, case: Case) -> None:
    for topic in _topics(draft, case):
        topic.put("unclean.leader.election.enable", False)


@remedy("allow unclean elections", "A replica that is behind may then lead, and lose records.")
def unclean_elections(draft: Draft, case: Case) -> None:
    for name in case.topics if case.faults else ():
        if placement.replication(draft, name) > 1:
            draft.topic(name).put("unclean.leader.election.enable", True)


@remedy("flush every write to disk")
def flush(draft: Draft, case: Case) -> None:
    for topic in _topics(draft, case) if "power_loss" in case.faults else ():
        topic.put("flush.messages", 1)


@remedy("stop compacting the topic", "It then no longer keeps the newest record of each key.")
def no_compaction(draft: Draft, case: Case) -> None:
    for topic in _topics(draft, case) if "INVALID_RECORD" in case.errors else ():
        topic.put("cleanup.policy", "delete")


@remedy("keep records for longer")
def longer_retention(draft: Draft, case: Case) -> None:
    for topic in _topics(draft, case):
        if any(0 <= ms < case.duration_ms for ms in topic.values("retention.ms")):
            topic.put("retention.ms", case.outlasting())


@remedy("lift the limit on the log's size")
def unlimited_size(draft: Draft, case: Case) -> None:
    for topic in _topics(draft, case):
        if max(topic.values("retention.bytes")) >= 0:
            topic.put("retention.bytes", -1)


def _replicate(draft: Draft, case: Case, replicas: Callable[[int], int]) -> None:
    for name in case.topics if case.struck("broker") else ():
        placement.replicate(draft, name, replicas(placement.replication(draft, name)))


@remedy("add a replica")
def another_replica(draft: Draft, case: Case) -> None:
    _replicate(draft, case, lambda now: now + 1)


@remedy("keep three replicas")
def three_replicas(draft: Draft, case: Case) -> None:
    _replicate(draft, case, lambda now: 3)


@remedy("keep enough replicas for the minimum ISR, beside those that fail")
def ample_replicas(draft: Draft, case: Case) -> None:
    struck = min(case.struck("broker"), _MOST_FAILURES)
    for name in case.topics if struck else ():
        placement.replicate(draft, name, struck + _min_isr(draft, name))


@remedy("put each replica on a rack of its own")
def separate_racks(draft: Draft, case: Case) -> None:
    for name in case.topics if case.struck("broker") > 1 else ():
        placement.spread(draft, name)


@remedy("keep the replicas where they were")
def same_placement(draft: Draft, case: Case) -> None:
    for name in case.topics:
        placement.pin(draft, name, case.base.placement)


@remedy("create the partition that the producer asks for")
def missing_partition(draft: Draft, case: Case) -> None:
    for spec in case.producers.values():
        for name in spec.topics:
            placement.repartition(draft, name, (spec.partition or 0) + 1)


@remedy("create the topic beforehand")
def missing_topic(draft: Draft, case: Case) -> None:
    brokers = len(case.layout.scenario.cluster.brokers)
    for name in case.topics:
        if name not in case.layout.topics and f"{name}/0" not in case.base.report["partitions"]:
            draft.set(("topics", name, "replication_factor"), min(brokers, 3))


# The offsets topic


def _offsets_topic(case: Case) -> bool:
    """Whether the harm may have to do with it."""
    return case.layout.scenario.cluster.coordinator == "brokers" and bool(case.consumers)


@remedy("give the offsets topic no more replicas than there are brokers")
def creatable_offsets(draft: Draft, case: Case) -> None:
    if _offsets_topic(case) and f"{OFFSETS_TOPIC}/0" not in case.base.report["partitions"]:
        placement.fit_offsets_topic(draft)


@remedy("give the offsets topic more replicas")
def replicated_offsets(draft: Draft, case: Case) -> None:
    if _offsets_topic(case) and case.struck("broker"):
        now = placement.replication(draft, OFFSETS_TOPIC)
        placement.replicate(draft, OFFSETS_TOPIC, max(3, now + 1))


@remedy("forbid unclean elections in the offsets topic")
def clean_offsets(draft: Draft, case: Case) -> None:
    if _offsets_topic(case):
        draft.topic(OFFSETS_TOPIC).put("unclean.leader.election.enable", False)


@remedy("require two in-sync replicas of the offsets topic")
def offsets_in_sync(draft: Draft, case: Case) -> None:
    if _offsets_topic(case) and placement.replication(draft, OFFSETS_TOPIC) > 1:
        draft.topic(OFFSETS_TOPIC).at_least("min.insync.replicas", 2)


@remedy("require fewer in-sync replicas of the offsets topic", "A commit then has fewer copies.")
def fewer_offsets_in_sync(draft: Draft, case: Case) -> None:
    if _offsets_topic(case):
        topic = draft.topic(OFFSETS_TOPIC)
        topic.at_most("min.insync.replicas", max(1, max(topic.values("min.insync.replicas")) - 1))


@remedy("flush every commit to disk")
def flush_offsets(draft: Draft, case: Case) -> None:
    if _offsets_topic(case) and "power_loss" in case.faults:
        draft.topic(OFFSETS_TOPIC).put("flush.messages", 1)


# The cluster


@remedy("run more controllers")
def more_controllers(draft: Draft, case: Case) -> None:
    if (struck := case.struck("controller")) and case.layout.scenario.cluster.voters < 5:
        placement.grow_quorum(draft, 3 if struck == 1 else 5)


@remedy("give each controller a rack of its own")
def separate_controllers(draft: Draft, case: Case) -> None:
    if case.struck("controller") > 1:
        placement.spread_quorum(draft)


@remedy("let the brokers coordinate groups, as they do in Kafka")
def coordinate_on_brokers(draft: Draft, case: Case) -> None:
    if case.struck("controller", "zookeeper"):
        draft.set(("cluster", "coordinator"), "brokers")
        placement.fit_offsets_topic(draft)


@remedy("move from ZooKeeper to KRaft")
def kraft(draft: Draft, case: Case) -> None:
    steps = draft.get("timeline") or ()
    targets = {name for step in steps for end in ("target", "from") for name in step.get(end, ())}
    # Under KRaft those would be other nodes, or none.
    if draft.get("cluster", "metadata") == "zookeeper" and not targets & {
        "controller",
        "zookeeper",
    }:
        draft.set(("cluster", "metadata"), "kraft")
        for path in (("cluster",), *draft.brokers().overrides):
            for name in draft.config(path):
                if mode_of(name) == "zookeeper":
                    draft.set((*path, "config", name), None)


def _broker_session(draft: Draft) -> str:
    zookeeper = draft.get("cluster", "metadata") == "zookeeper"
    return "zookeeper.session.timeout.ms" if zookeeper else "broker.session.timeout.ms"


@remedy("notice a dead broker sooner", "A short pause then gets a healthy broker fenced.")
def shorter_broker_session(draft: Draft, case: Case) -> None:
    if case.struck("broker"):
        brokers, session = draft.brokers(), _broker_session(draft)
        if session.startswith("broker") and max(brokers.values(session)) > 3000:
            brokers.at_most("broker.heartbeat.interval.ms", 500)
        brokers.at_most(session, 3000 if session.startswith("broker") else 6000)


@remedy("be slower to fence a silent broker", "A broker that is dead then leads for that long.")
def longer_broker_session(draft: Draft, case: Case) -> None:
    if not case.faults.isdisjoint(("isolate", "freeze", "slow_network")) or not case.faults:
        draft.brokers().at_least(_broker_session(draft), case.outlasting())


@remedy("drop a lagging follower from the ISR sooner")
def shorter_lag_time(draft: Draft, case: Case) -> None:
    if case.struck("broker") and case.faults - {"crash", "stop", "wipe_disk"}:
        brokers = draft.brokers()
        brokers.at_most("replica.lag.time.max.ms", 5000)
        brokers.at_most("replica.fetch.wait.max.ms", min(brokers.values("replica.lag.time.max.ms")))


@remedy("keep a slow follower in the ISR for longer")
def longer_lag_time(draft: Draft, case: Case) -> None:
    draft.brokers().at_least("replica.lag.time.max.ms", 30_000)


@remedy("let a broker hand over its partitions before it stops")
def controlled_shutdown(draft: Draft, case: Case) -> None:
    if "stop" in case.faults:
        draft.brokers().put("controlled.shutdown.enable", True)


@remedy("have brokers remember a producer for longer")
def longer_producer_ids(draft: Draft, case: Case) -> None:
    if min((brokers := draft.brokers()).values("producer.id.expiration.ms")) < case.duration_ms:
        brokers.at_least("producer.id.expiration.ms", case.outlasting())


@remedy("keep an empty group's offsets for longer")
def longer_offsets(draft: Draft, case: Case) -> None:
    brokers = draft.brokers()
    if min(brokers.values("offsets.retention.minutes")) * 60_000 < case.duration_ms:
        brokers.at_least("offsets.retention.minutes", -(-case.outlasting() // 60_000))


@remedy("let the brokers accept the group's members")
def admit_members(draft: Draft, case: Case) -> None:
    brokers = draft.brokers()
    members = sum(spec.instances or 1 for spec in case.consumers.values())
    brokers.at_least("group.max.size", members)
    for consumer in _classic_consumers(draft, case):
        _allow_sessions(draft, consumer)
    if any(_consumer_groups(draft, case)):
        brokers.at_least("group.consumer.max.size", members)
        brokers.put("group.consumer.migration.policy", "bidirectional")


def _allow_sessions(draft: Draft, consumer: Settings) -> None:
    sessions = consumer.values("session.timeout.ms")
    draft.brokers().at_most("group.min.session.timeout.ms", min(sessions))
    draft.brokers().at_least("group.max.session.timeout.ms", max(sessions))


def _allow_group_sessions(draft: Draft, group: Settings) -> None:
    sessions = group.values("consumer.session.timeout.ms")
    draft.brokers().at_most("group.consumer.min.session.timeout.ms", min(sessions))
    draft.brokers().at_least("group.consumer.max.session.timeout.ms", max(sessions))


# Consumers


@remedy("start from the oldest record when there is no usable offset")
def from_earliest(draft: Draft, case: Case) -> None:
    for consumer in _consumers(draft, case):
        consumer.put("auto.offset.reset", "earliest")


@remedy("commit after every record")
def commit_each(draft: Draft, case: Case) -> None:
    for path in case.consumers:
        consumer = draft.client(path)
        draft.set((*path, "commit_every"), 1)
        if True in consumer.given("enable.auto.commit"):
            consumer.put("enable.auto.commit", False)
        for step in consumer.overrides:
            if draft.get(*step, "commit_every"):
                draft.set((*step, "commit_every"), 1)


@remedy("auto-commit more often")
def commit_sooner(draft: Draft, case: Case) -> None:
    for path in case.consumers:
        consumer = draft.client(path)
        if not draft.get(*path, "commit_every") and path not in case.processors:
            consumer.put("enable.auto.commit", True)
            consumer.at_most("auto.commit.interval.ms", 500)


@remedy("commit in the background", "More is then processed twice when a consumer dies.")
def commit_without_waiting(draft: Draft, case: Case) -> None:
    for path in case.consumers:
        if draft.get(*path, "commit_every") and path not in case.processors:
            draft.set((*path, "commit_every"), None)
            draft.client(path).put("enable.auto.commit", True)


def _processing_ms(draft: Draft, case: Case, path: Path) -> float:
    """The longest that a consumer ever takes over one record."""
    steps = (case.layout.scenario.timeline[int(step[1])] for step in draft.client(path).overrides)
    later = (getattr(step.action, "interval", None) or 0 for step in steps)
    return max([case.consumers[path].interval, *later]) / MS


@remedy("take no more in one poll than fits in max.poll.interval.ms")
def smaller_polls(draft: Draft, case: Case) -> None:
    for path in case.consumers:
        consumer, each = draft.client(path), _processing_ms(draft, case, path)
        if 0 < each < (limit := min(consumer.values("max.poll.interval.ms"))):
            consumer.at_most("max.poll.records", max(1, int(limit / 2 / each)))


@remedy("take one record in each poll")
def single_polls(draft: Draft, case: Case) -> None:
    for path in case.consumers:
        if _processing_ms(draft, case, path):
            draft.client(path).put("max.poll.records", 1)


@remedy("allow more time between polls")
def longer_polls(draft: Draft, case: Case) -> None:
    for path in case.consumers:
        consumer = draft.client(path)
        poll = int(_processing_ms(draft, case, path) * max(consumer.values("max.poll.records")))
        limit = min(consumer.values("max.poll.interval.ms"))
        if limit < 2 * poll or (case.faults and limit < case.duration_ms):
            consumer.at_least("max.poll.interval.ms", case.outlasting(poll))


@remedy("notice a dead consumer sooner")
def shorter_session(draft: Draft, case: Case) -> None:
    for consumer in _classic_consumers(draft, case) if case.struck(*READERS) else ():
        consumer.at_most("session.timeout.ms", 10_000)
        consumer.at_most("heartbeat.interval.ms", min(consumer.values("session.timeout.ms")) // 3)
        _allow_sessions(draft, consumer)
    for group in _consumer_groups(draft, case) if case.struck(*READERS) else ():
        three_heartbeats = 3 * max(group.values("consumer.heartbeat.interval.ms"))
        group.at_most("consumer.session.timeout.ms", max(three_heartbeats, 10_000))
        _allow_group_sessions(draft, group)


@remedy("have a consumer that reads from a follower ask the leader again sooner")
def shorter_stay_at_follower(draft: Draft, case: Case) -> None:
    for consumer in _consumers(draft, case):
        if any(consumer.values("client.rack")):
            consumer.at_most("metadata.max.age.ms", 30_000)


@remedy("keep a silent consumer in its group", "One that is dead then holds its partitions too.")
def longer_session(draft: Draft, case: Case) -> None:
    if not case.faults - {"crash", "power_loss"}:
        return
    for consumer in _classic_consumers(draft, case):
        consumer.at_least("session.timeout.ms", case.outlasting())
        _allow_sessions(draft, consumer)
    for group in _consumer_groups(draft, case):
        group.at_least("consumer.session.timeout.ms", case.outlasting())
        _allow_group_sessions(draft, group)


@remedy("have consumers give up sooner on a broker that is silent")
def shorter_fetches(draft: Draft, case: Case) -> None:
    for consumer in _consumers(draft, case) if case.faults else ():
        consumer.at_most("request.timeout.ms", 5000)
        consumer.at_most("fetch.max.wait.ms", 500)


@remedy("have fetches return at once, and wait long enough for them")
def prompt_fetches(draft: Draft, case: Case) -> None:
    for consumer in _consumers(draft, case):
        consumer.at_most("fetch.min.bytes", 1)
        consumer.at_most("fetch.max.wait.ms", 500)
        consumer.at_least("request.timeout.ms", 30_000)


@remedy("fetch less at a time")
def smaller_fetches(draft: Draft, case: Case) -> None:
    slow = "slow_network" in case.faults or "network" in draft.data
    for consumer in _consumers(draft, case) if slow else ():
        consumer.at_most("max.partition.fetch.bytes", 16_384)


@remedy("give each consumer a group.instance.id of its own")
def static_members(draft: Draft, case: Case) -> None:
    consumers = list(_consumers(draft, case))
    ids = [consumer.values("group.instance.id")[0] for consumer in consumers]
    if (None in ids and case.struck(*READERS)) or len(set(ids) - {None}) < len(ids) - ids.count(
        None
    ):
        for number, consumer in enumerate(consumers, 1):
            consumer.put("group.instance.id", f"member{number}")


def _assignor(draft: Draft, case: Case, name: str) -> None:
    consumers = list(_classic_consumers(draft, case))
    strategies = {s for each in consumers for s in each.values("partition.assignment.strategy")}
    members = sum(spec.instances or 1 for spec in case.consumers.values())
    if members > 1 and {strategy[:1] for strategy in strategies} != {(name,)}:
        for consumer in consumers:
            consumer.put("partition.assignment.strategy", name)


@remedy("rebalance cooperatively, so that members keep their partitions meanwhile")
def cooperative(draft: Draft, case: Case) -> None:
    _assignor(draft, case, "cooperative-sticky")


@remedy("rebalance eagerly, so that members commit before they give up partitions")
def eager(draft: Draft, case: Case) -> None:
    _assignor(draft, case, "range")


@remedy("use the consumer protocol (KIP-848), in which no member waits for the whole group")
def consumer_protocol(draft: Draft, case: Case) -> None:
    if sum(spec.instances or 1 for spec in case.consumers.values()) > 1:
        for consumer in _consumers(draft, case):
            consumer.put("group.protocol", "consumer")
            for name in UNSUPPORTED["consumer"]:
                consumer.remove(name)


def _add_consumers(draft: Draft, case: Case, number: int) -> None:
    """Under a name of their own, since more `instances` would rename the target of a fault."""
    path = max(case.consumers, key=lambda p: len(set(case.consumers[p].topics) & set(case.topics)))
    processor = path in case.processors
    fields = (ProcessorSpec if processor else ConsumerSpec).model_fields
    spec = {name: value for name, value in draft.get(*path).items() if name in fields}
    spec |= {"group": case.consumers[path].group or case.name(path), "instances": number}
    spec["config"] = {k: v for k, v in draft.config(path).items() if k != "group.instance.id"}
    if path[0] == "timeline":
        spec.setdefault("start", draft.get(*path, "at"))
    nodes = case.layout.inventory.nodes
    taken = {*nodes, *(node.family for node in nodes.values())}
    names = (f"{case.name(path)}-spare{n if n > 1 else ''}" for n in count(1))
    name = next(name for name in names if name not in taken)
    if "transactional.id" in spec["config"]:
        spec["config"]["transactional.id"] = name
    draft.set(
        ("processors" if processor else "consumers", name),
        {k: v for k, v in spec.items() if v and (k, v) != ("instances", 1)},
    )


@remedy("run a spare consumer in the group")
def spare_consumer(draft: Draft, case: Case) -> None:
    if case.consumers and case.struck(*READERS):
        _add_consumers(draft, case, 1)


@remedy("run enough consumers to keep up, with a partition for each")
def enough_consumers(draft: Draft, case: Case) -> None:
    if not (each := max((_processing_ms(draft, case, p) for p in case.consumers), default=0)):
        return
    accounts = case.base.report["producers"]
    sent = sum(
        accounts[name]["sent"]
        for path, spec in case.producers.items()
        for name in spec.names(case.name(path))
        if name in accounts
    )
    members = sum(spec.instances or 1 for spec in case.consumers.values())
    needed = min(int(_HEADROOM * sent * each / case.duration_ms) + 1, _MOST_CONSUMERS)
    if needed > members:
        _add_consumers(draft, case, needed - members)
    for name in case.topics:
        placement.repartition(draft, name, needed)


# Transactions


def _transactional(draft: Draft, case: Case) -> Iterator[tuple[Path, Settings]]:
    writers = ((path, draft.client(path)) for path in case.producers)
    return ((path, each) for path, each in writers if any(each.values("transactional.id")))


@remedy(
    "copy in transactions, which commit the output and the input's offsets together",
    "Its output's readers need isolation.level=read_committed.",
)
def exactly_once(draft: Draft, case: Case) -> None:
    for path in case.processors if case.in_output else ():
        processor = draft.client(path)
        if not any(processor.values("transactional.id")):
            processor.put("transactional.id", case.name(path))
            processor.put("acks", "all")
            processor.put("enable.idempotence", True)
            processor.at_least("retries", 1)
            processor.at_most("max.in.flight.requests.per.connection", 5)
            processor.put("enable.auto.commit", False)


@remedy("commit the input's offsets only once the copies are acknowledged")
def commit_after_writing(draft: Draft, case: Case) -> None:
    for path in case.processors:
        draft.client(path).put("enable.auto.commit", False)


@remedy("have the coordinator abort an abandoned transaction sooner")
def shorter_transaction_timeout(draft: Draft, case: Case) -> None:
    for _, producer in _transactional(draft, case) if case.held_back else ():
        producer.at_most("transaction.timeout.ms", _STREAMS_TRANSACTION_TIMEOUT_MS)


@remedy("look for transactions that have timed out more often")
def prompt_transaction_cleanup(draft: Draft, case: Case) -> None:
    if case.held_back:
        draft.brokers().at_most("transaction.abort.timed.out.transaction.cleanup.interval.ms", 1000)


@remedy("put fewer records in each transaction")
def smaller_transactions(draft: Draft, case: Case) -> None:
    for path, _ in _transactional(draft, case):
        copies = isinstance(case.layout.clients[path][1], ProcessorSpec)
        field = (*path, "commit_every" if copies else "transaction_records")
        if size := draft.get(*field):
            draft.set(field, max(size // 10, 1))


@remedy("allow a transaction more time", "One that is abandoned then holds back readers longer.")
def longer_transaction_timeout(draft: Draft, case: Case) -> None:
    for _, producer in () if case.held_back else _transactional(draft, case):
        producer.at_least("transaction.timeout.ms", case.outlasting())
        _allow_timeout(draft, producer)


@remedy("let the brokers accept the producer's transactions")
def admit_transactions(draft: Draft, case: Case) -> None:
    cluster = case.layout.scenario.cluster
    for _, producer in _transactional(draft, case):
        _allow_timeout(draft, producer)
        if cluster.coordinator == "brokers":
            for name in ("replication.factor", "min.isr"):
                draft.brokers().at_most(f"transaction.state.log.{name}", len(cluster.brokers))


def _allow_timeout(draft: Draft, producer: Settings) -> None:
    longest = max(producer.values("transaction.timeout.ms"))
    draft.brokers().at_least("transaction.max.timeout.ms", longest)


@remedy(
    "give each producer a transactional.id of its own",
    "Neither fences the other then, so both go on writing.",
)
def own_transactional_ids(draft: Draft, case: Case) -> None:
    for path, producer in _transactional(draft, case):
        others = (s for p, (_, s) in case.layout.clients.items() if p != path)
        own = producer.values("transactional.id")[0]
        if any(spec.config.get("transactional.id") == own for spec in others):
            producer.put("transactional.id", f"{own}-{case.name(path)}")


@remedy("read without waiting for transactions", "The group is then given aborted records too.")
def read_uncommitted(draft: Draft, case: Case) -> None:
    for consumer in _consumers(draft, case) if case.held_back else ():
        consumer.put("isolation.level", "read_uncommitted")
