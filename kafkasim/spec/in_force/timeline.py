"""Plays a timeline's changes on the brokers, topics and clients."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from kafkasim.spec.actions.base import Action
from kafkasim.spec.actions.client_changes import (
    CONSOLE_PRODUCER,
    AddConsumer,
    AddProcessor,
    AddProducer,
    Produce,
    RemoveClient,
    UpdateClient,
)
from kafkasim.spec.actions.cluster_changes import AddBroker, Reassign, RemoveBroker
from kafkasim.spec.actions.topic_changes import AddPartitions, CreateTopic, DeleteTopic, SetConfig
from kafkasim.spec.clients import (
    ClientSpec,
    ConsumerSpec,
    ProcessorSpec,
    ProducerSpec,
)
from kafkasim.spec.cluster import ClusterSpec
from kafkasim.spec.in_force.clients import (
    AnyClient,
    Consumer,
    Processor,
    Producer,
    may_create,
)
from kafkasim.spec.in_force.cluster import MIN_ISR, Brokers, Topic
from kafkasim.spec.timeline import Step
from kafkasim.spec.topics import TopicSpec
from kafkasim_protocol.names import broker_name
from kafkasim_protocol.settings import (
    ConfigError,
    broker_config,
)
from kafkasim_protocol.settings.names import TOPIC_SYNONYMS

# A change to any other of the brokers' defaults is not worth going over every topic for.
_FOLLOWED = (MIN_ISR, "max.message.bytes", "cleanup.policy", "segment.bytes")


@dataclass
class Moment:
    """What is new or has changed at one time, each with the place in the scenario that did it.

    It has only the clients that are active. A route is a client and one of its topics.
    """

    now: int
    topics: dict[str, str] = field(default_factory=dict)
    clients: dict[AnyClient, str] = field(default_factory=dict)
    routes: dict[tuple[AnyClient, str], str] = field(default_factory=dict)


class InForce:
    def __init__(
        self,
        cluster: ClusterSpec,
        topics: Mapping[str, TopicSpec],
        clients: Iterable[tuple[tuple[str, str], ClientSpec]],
        timeline: Sequence[Step],
    ) -> None:
        self.cluster = cluster
        self.brokers = Brokers(cluster)
        self.topics: dict[str, Topic] = {}
        self.most_partitions: dict[str, int] = {}  # Of every topic that there has been.
        self.declared = set(topics) | {
            step.action.topic for step in timeline if isinstance(step.action, CreateTopic)
        }
        self.not_created: dict[str, str] = {}  # Why a topic was not made for a client.
        self.timeline = timeline
        self._controller = broker_config(cluster.config)
        self._inventory = cluster.inventory(topics)
        self._by_name: dict[str, AnyClient] = {}
        self._by_topic: dict[str, list[AnyClient]] = defaultdict(list)
        self._by_start: dict[int, list[AnyClient]] = defaultdict(list)
        self._by_metric_name: dict[str, str] = {}
        self._moment = Moment(0)
        for name, topic in topics.items():
            self._create_topic(name, topic, f"topics.{name}")
        for (section, name), spec in clients:
            self._inventory.add(spec.nodes(name))
            self._inventory.topics.update(spec.all_topics)
            self._add_client(name, spec, f"{section}.{name}")

    def moments(self) -> Iterator[Moment]:
        """Play the timeline. Raises InputError at a target that the scenario does not have."""
        actions: dict[int, list[tuple[str, Action]]] = defaultdict(list)
        times = {0, *self._by_start}
        for number, step in enumerate(self.timeline):
            if step.action:
                actions[step.at].append((f"timeline.{number}", step.action))
            if isinstance(step.action, ClientSpec):
                times.add(step.action.start)
        for now in sorted(times | actions.keys()):
            self._moment.now = now
            for place, action in actions[now]:
                with suppress(ConfigError):  # The run will refuse it, and say so.
                    self._apply(action, place)
                    action.add_to(self._inventory)
            yield self._finish_moment()

    def setting(self, topic: Topic, name: str, partition: int | None) -> dict[Any, list[str]]:
        """The values that a topic setting has on a topic's brokers.

        Each comes with the brokers that it is inherited from, if it is not the topic's own.
        """
        if name in topic.overrides:
            return {topic.overrides[name]: []}
        values = self.brokers.values(TOPIC_SYNONYMS[name])
        if len(values) == 1 or (replicas := topic.replicas(partition)) is None:
            return values
        held = {value: [b for b in names if b in replicas] for value, names in values.items()}
        return {value: names for value, names in held.items() if names}

    def _finish_moment(self) -> Moment:
        moment, now = self._moment, self._moment.now
        clients = {client: client.place for client in self._by_start.pop(now, ())} | moment.clients
        moment.clients = {c: place for c, place in clients.items() if c.is_active(now)}
        for client, place in moment.clients.items():
            moment.routes |= {(client, name): place for name in client.topics}
        for name, place in moment.topics.items():
            for client in self._by_topic.get(name, ()):
                if client.is_active(now):
                    moment.routes.setdefault((client, name), place)
        for (client, name), place in moment.routes.items():
            if name not in self.topics:
                self._auto_create(name, client, place)
        moment.topics = {name: at for name, at in moment.topics.items() if name in self.topics}
        self._moment = Moment(now)
        return moment

    def _apply(self, action: Action, place: str) -> None:
        now = self._moment.now
        match action:
            case CreateTopic():
                self._create_topic(action.topic, action, place)
            case DeleteTopic() if self._controller.delete_topic_enable:
                if self._change_topic(action.topic, place):
                    del self.topics[action.topic], self._by_metric_name[_metric_name(action.topic)]
            case AddPartitions():
                if topic := self._change_topic(action.topic, place):
                    topic.partitions = max(topic.partitions, action.partitions)
                    self._count_partitions(action.topic)
            case Reassign():
                name, _, number = action.partition.rpartition("/")
                if (topic := self._change_topic(name, place)) and int(number) < topic.partitions:
                    topic.place(int(number), action.replicas)
            case SetConfig(topic=str(name)):
                if topic := self._change_topic(name, place):
                    topic.configure(action.config)
            case SetConfig(target=tuple(targets)):
                self._configure_brokers(targets, action.config, place)
                for client in self._change_clients(targets, place):
                    client.configure(action.config)
            case AddBroker():
                self.brokers.add(action)
                self._moment.topics |= dict.fromkeys(self.not_created, place)
            case RemoveBroker():
                self.brokers.remove(broker_name(action.id))
            case AddProducer() | AddConsumer() | AddProcessor():
                self._add_client(action.name, action, place)
            case UpdateClient():
                with suppress(ValueError):  # A rate past the limit.
                    for client in self._change_clients(action.target, place):
                        client.change_pace(action, now)
            case RemoveClient():
                for client in self._split_off(action.target):
                    client.stop = min(client.stop, now)
            case Produce():
                self._produce(action, place)

    def _change_topic(self, name: str, place: str) -> Topic | None:
        self._moment.topics[name] = place
        return self.topics.get(name)

    def _create_topic(self, name: str, spec: TopicSpec, place: str) -> None:
        factor = spec.replication_factor or self._controller.default_replication_factor
        topic = Topic(
            spec.partition_count(self._controller.num_partitions),
            len(spec.assignment[0]) if spec.assignment else factor,
        )
        for number, replicas in enumerate(spec.assignment or ()):
            topic.place(number, replicas)
        if spec.config:
            topic.configure(spec.config)
        if name not in self.topics and topic.partitions > 0:
            self._add_topic(name, topic, place)

    def _auto_create(self, name: str, client: AnyClient, place: str) -> None:
        if True not in self.brokers.values("auto.create.topics.enable"):
            self.not_created[name] = "auto.create.topics.enable is false"
        elif not may_create(client, name):
            self.not_created[name] = "allow.auto.create.topics is false"
        else:
            # Any broker may be the one that is asked. The largest values raise no false alarm.
            partitions = max(self.brokers.values("num.partitions"))
            factor = max(self.brokers.values("default.replication.factor"))
            self._add_topic(name, Topic(partitions, factor, automatic=True), place)

    def _add_topic(self, name: str, topic: Topic, place: str) -> None:
        factor, brokers = topic.replication_factor, len(self.brokers.configs)
        if other := self._by_metric_name.get(_metric_name(name)):
            self.not_created[name] = f"Kafka refuses a name that collides with {other}"
        elif not 0 < factor <= brokers:
            setting = "default.replication.factor" if topic.automatic else "its replication factor"
            self.not_created[name] = f"{setting} is {factor}, with a broker count of {brokers}"
        else:
            self.topics[name] = topic
            self.not_created.pop(name, None)
            self._by_metric_name[_metric_name(name)] = name
            self._moment.topics[name] = place
            self._count_partitions(name)

    def _count_partitions(self, name: str) -> None:
        most = max(self.most_partitions.get(name, 0), self.topics[name].partitions)
        self.most_partitions[name] = most

    def _configure_brokers(
        self, targets: Sequence[str], changes: Mapping[str, str | None], place: str
    ) -> None:
        found = dict.fromkeys(name for target in targets for name in self._candidates(target))
        if names := [name for name in found if name in self.brokers.configs]:
            by_role = any(
                t.startswith(("leader:", "follower:", "coordinator:")) or t == "controller"
                for t in targets
            )
            self.brokers.configure(names, changes, by_role)
            if any(TOPIC_SYNONYMS[setting] in changes for setting in _FOLLOWED):
                self._moment.topics |= dict.fromkeys(self.topics, place)

    def _candidates(self, target: str) -> list[str]:
        selector, _, partition = target.partition(":")
        names = self._inventory.candidates(target)
        if selector in ("leader", "follower") and partition:
            name, _, number = partition.rpartition("/")
            if name in self.topics and (replicas := self.topics[name].replicas(int(number))):
                return replicas[:1] if selector == "leader" else replicas[1:2]
        return names

    def _add_client(self, name: str, spec: ClientSpec, place: str) -> None:
        if isinstance(spec, ProducerSpec):
            self._enter(Producer(name, spec, place, self._moment.now))
        elif isinstance(spec, ProcessorSpec):
            self._enter(Processor(name, spec, place, self._moment.now))
        elif isinstance(spec, ConsumerSpec):
            self._enter(Consumer(name, spec, place, self._moment.now))

    def _produce(self, record: Produce, place: str) -> None:
        """The record counts as a producer that is active at this moment alone."""
        if CONSOLE_PRODUCER not in self._by_name:
            self._add_client(CONSOLE_PRODUCER, ProducerSpec(topics=(record.topic,), rate=0), place)
        spec = ProducerSpec(topics=(record.topic,), partition=record.partition)
        once = Producer(CONSOLE_PRODUCER, spec, place, self._moment.now)
        once.key = None if record.key is None else record.key.encode()
        once.value = None if record.value is None else record.value.encode()
        if isinstance(console := self._by_name[CONSOLE_PRODUCER], Producer):
            once.config = console.config
        self._moment.clients[once] = place

    def _enter(self, client: AnyClient) -> None:
        self._by_name |= dict.fromkeys(client.names, client)
        self._by_start[client.start].append(client)
        for topic in client.topics:
            self._by_topic[topic].append(client)

    def _change_clients(self, targets: Sequence[str], place: str) -> list[AnyClient]:
        clients = self._split_off(targets)
        for client in clients:
            client.place = self._moment.clients[client] = place
        return clients

    def _split_off(self, targets: Sequence[str]) -> list[AnyClient]:
        """The clients that targets stand for, apart from any instances that they leave out."""
        chosen: dict[AnyClient, set[str]] = defaultdict(set)
        for name in (name for target in targets for name in self._inventory.candidates(target)):
            if name in self._by_name:
                chosen[self._by_name[name]].add(name)
        clients = []
        for client, names in chosen.items():
            if len(names) < len(client.names):
                client.names -= names
                client = copy(client)
                client.names = names
                self._enter(client)
            clients.append(client)
        return clients


def _metric_name(topic: str) -> str:
    return topic.replace(".", "_")
