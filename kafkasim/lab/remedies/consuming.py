"""Remedies in consumers' settings and numbers."""

from itertools import count

from kafkasim.lab import placement
from kafkasim.lab.draft import Draft, Path
from kafkasim.lab.remedies.case import (
    Case,
    classic_consumers_of,
    consumer_groups_of,
    consumers_of,
    is_librdkafka,
    remedy,
)
from kafkasim.lab.remedies.servers import allow_group_sessions, allow_sessions
from kafkasim.spec.clients import ConsumerSpec, ProcessorSpec
from kafkasim.spec.inventory import READERS
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol.settings.consumer import UNSUPPORTED

_HEADROOM = 1.25  # Consumers that only just keep up never catch up.
_MOST_CONSUMERS = 64


@remedy("start from the oldest record when there is no usable offset")
def from_earliest(draft: Draft, case: Case) -> None:
    for consumer in consumers_of(draft, case):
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


@remedy(
    "store each offset only once its record has been processed",
    "The application has to call store_offsets itself.",
)
def store_after_processing(draft: Draft, case: Case) -> None:
    for consumer in filter(is_librdkafka, consumers_of(draft, case)):
        consumer.put("enable.auto.offset.store", False)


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
    for consumer in classic_consumers_of(draft, case) if case.struck(*READERS) else ():
        consumer.at_most("session.timeout.ms", 10_000)
        consumer.at_most("heartbeat.interval.ms", min(consumer.values("session.timeout.ms")) // 3)
        allow_sessions(draft, consumer)
    for group in consumer_groups_of(draft, case) if case.struck(*READERS) else ():
        three_heartbeats = 3 * max(group.values("consumer.heartbeat.interval.ms"))
        group.at_most("consumer.session.timeout.ms", max(three_heartbeats, 10_000))
        allow_group_sessions(draft, group)


@remedy("have a consumer that reads from a follower ask the leader again sooner")
def shorter_stay_at_follower(draft: Draft, case: Case) -> None:
    for consumer in consumers_of(draft, case):
        if any(consumer.values("client.rack")):
            consumer.at_most("metadata.max.age.ms", 30_000)


@remedy("keep a silent consumer in its group", "One that is dead then holds its partitions too.")
def longer_session(draft: Draft, case: Case) -> None:
    if not case.faults - {"crash", "power_loss"}:
        return
    for consumer in classic_consumers_of(draft, case):
        consumer.at_least("session.timeout.ms", case.outlasting())
        if is_librdkafka(consumer):  # It refuses a session that is longer than this.
            consumer.at_least("max.poll.interval.ms", case.outlasting())
        allow_sessions(draft, consumer)
    for group in consumer_groups_of(draft, case):
        group.at_least("consumer.session.timeout.ms", case.outlasting())
        allow_group_sessions(draft, group)


@remedy("have consumers give up sooner on a broker that is silent")
def shorter_fetches(draft: Draft, case: Case) -> None:
    for consumer in consumers_of(draft, case) if case.faults else ():
        consumer.at_most("request.timeout.ms", 5000)
        consumer.at_most("fetch.max.wait.ms", 500)


@remedy("have fetches return at once, and wait long enough for them")
def prompt_fetches(draft: Draft, case: Case) -> None:
    for consumer in consumers_of(draft, case):
        consumer.at_most("fetch.min.bytes", 1)
        consumer.at_most("fetch.max.wait.ms", 500)
        consumer.at_least("request.timeout.ms", 30_000)


@remedy("fetch less at a time")
def smaller_fetches(draft: Draft, case: Case) -> None:
    slow = "slow_network" in case.faults or "network" in draft.data
    for consumer in consumers_of(draft, case) if slow else ():
        consumer.at_most("max.partition.fetch.bytes", 16_384)


@remedy("give each consumer a group.instance.id of its own")
def static_members(draft: Draft, case: Case) -> None:
    consumers = list(consumers_of(draft, case))
    ids = [consumer.values("group.instance.id")[0] for consumer in consumers]
    if (None in ids and case.struck(*READERS)) or len(set(ids) - {None}) < len(ids) - ids.count(
        None
    ):
        for number, consumer in enumerate(consumers, 1):
            consumer.put("group.instance.id", f"member{number}")


def _assignor(draft: Draft, case: Case, name: str) -> None:
    consumers = list(classic_consumers_of(draft, case))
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


@remedy("give the group's members an assignor in common")
def common_assignor(draft: Draft, case: Case) -> None:
    consumers = classic_consumers_of(draft, case)
    offers = [set(each.values("partition.assignment.strategy")[0]) for each in consumers]
    if offers and not set.intersection(*offers):
        _assignor(draft, case, "range")


@remedy("use the consumer protocol (KIP-848), in which no member waits for the whole group")
def consumer_protocol(draft: Draft, case: Case) -> None:
    if sum(spec.instances or 1 for spec in case.consumers.values()) > 1:
        for consumer in consumers_of(draft, case):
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


def _consumers_needed(draft: Draft, case: Case) -> int:
    if not (each := max((_processing_ms(draft, case, p) for p in case.consumers), default=0)):
        return 0
    accounts = case.base.report["producers"]
    sent = sum(
        accounts[name]["sent"]
        for path, spec in case.producers.items()
        for name in spec.names(case.name(path))
        if name in accounts
    )
    return min(int(_HEADROOM * sent * each / case.duration_ms) + 1, _MOST_CONSUMERS)


@remedy("run enough instances to keep up, with a partition for each")
def more_instances(draft: Draft, case: Case) -> None:
    """Only with no timeline, whose steps would strike the new instances too."""
    if len(case.consumers) != 1 or any(step.action for step in case.layout.scenario.timeline):
        return
    ((path, spec),) = case.consumers.items()
    if any(draft.client(path).values("group.instance.id")):
        return
    needed = _consumers_needed(draft, case)
    for name in case.topics:
        placement.repartition(draft, name, needed)
    if needed > (spec.instances or 1):
        draft.set((*path, "instances"), needed)


@remedy("run enough consumers to keep up, with a partition for each")
def enough_consumers(draft: Draft, case: Case) -> None:
    members = sum(spec.instances or 1 for spec in case.consumers.values())
    needed = _consumers_needed(draft, case)
    if needed > members:
        _add_consumers(draft, case, needed - members)
    for name in case.topics:
        placement.repartition(draft, name, needed)
