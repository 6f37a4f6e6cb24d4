"""What a remedy is, and the clients and topics that it may change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kafkasim.lab.draft import Draft, Layout, LibrdkafkaSettings, Path, Settings, TopicSettings
from kafkasim.lab.harm import Harm
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.faults import SlowDisk, SlowNetwork
from kafkasim.spec.clients import ConsumerSpec, ProcessorSpec, ProducerSpec
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol.names import topic_of
from kafkasim_protocol.patterns import matching
from kafkasim_protocol.settings.values import INT_MAX

_ROUND_MS = (60_000, 120_000, 300_000, 600_000, 1_800_000, 3_600_000, 86_400_000, 604_800_000)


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
        self.reading = harm.kind in ("redelivered", "skipped", "stalled", "died", "lagging")
        self.producers = {p: s for p, s in producers.items() if not topics.isdisjoint(s.topics)}
        accounts = harm.base.report["producers"]
        self.errors = {
            error
            for path, spec in self.producers.items()
            for name in spec.names(self.name(path))
            for error in accounts.get(name, {}).get("errors", ())
        }
        self.strikes = [nodes for nodes in [*harm.base.strikes, harm.base.restarted] if nodes]
        actions = [step.action for step in layout.scenario.timeline]
        self.faults = {action.action for action in actions if isinstance(action, Fault)}
        self.faults |= {"stop"} if harm.base.restarted else set()
        self.duration_ms = -(-layout.scenario.duration // MS)

    def name(self, path: Path) -> str:
        return self.layout.clients[path][0]

    def struck(self, *roles: str) -> int:
        """How many nodes of these roles met a fault."""
        nodes = {node for nodes in self.strikes for node in nodes}
        return len(nodes.intersection(self.layout.inventory.with_role(*roles)))

    def delay_ms(self, kind: type[SlowDisk | SlowNetwork]) -> int:
        """The most latency that a fault of this kind adds."""
        actions = (step.action for step in self.layout.scenario.timeline)
        return max((each.latency for each in actions if isinstance(each, kind)), default=0) // MS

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


def producers_of(draft: Draft, case: Case) -> Iterator[Settings]:
    return map(draft.client, case.producers)


def consumers_of(draft: Draft, case: Case) -> Iterator[Settings]:
    return map(draft.client, case.consumers)


def classic_consumers_of(draft: Draft, case: Case) -> Iterator[Settings]:
    """The consumer protocol refuses their settings for the session and the assignor."""
    return (c for c in consumers_of(draft, case) if "consumer" not in c.values("group.protocol"))


def is_librdkafka(client: Settings) -> bool:
    return isinstance(client, LibrdkafkaSettings)


def consumer_groups_of(draft: Draft, case: Case) -> Iterator[Settings]:
    """The groups that have a member with the consumer protocol."""
    names = (
        spec.group or case.name(path)
        for path, spec in case.consumers.items()
        if "consumer" in draft.client(path).values("group.protocol")
    )
    return map(draft.group, dict.fromkeys(names))


def topics_of(draft: Draft, case: Case) -> Iterator[TopicSettings]:
    return map(draft.topic, case.topics)
