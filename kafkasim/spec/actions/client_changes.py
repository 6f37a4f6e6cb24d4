"""Changes to clients."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from kafkasim.errors import InputError, listing
from kafkasim.spec.actions.base import Change, Done
from kafkasim.spec.clients import ClientSpec, ConsumerSpec, ProducerSpec, record_period
from kafkasim.spec.inventory import CLIENTS, Inventory, NodeInfo
from kafkasim.spec.limits import MAX_CLIENTS
from kafkasim.spec.reading.fields import Count, Duration, Index, Name, Rate, Text
from kafkasim.spec.reading.problems import within
from kafkasim.spec.reading.targets import Targets
from kafkasim_actors.apps.producer import Producer
from kafkasim_protocol.names import topic_name_problem

if TYPE_CHECKING:
    from kafkasim.world.world import World

CONSOLE_PRODUCER = "console-producer"


class _AddClient(Change, ClientSpec):
    name: Name
    """Its name, which is also its client id."""

    @model_validator(mode="after")
    def _check_own_name(self) -> Self:
        with within("name"):
            self.check_name(self.name)
        return self

    def check(self, cast: Inventory) -> None:
        staying, names = cast.staying(), self.names(self.name)
        taken = {*staying, *(part.family for part in staying.values())}
        for name in filter(taken.__contains__, [self.name, *names]):
            raise InputError(f"name: there is a client {name} already")
        if sum(part.role in CLIENTS for part in staying.values()) + len(names) > MAX_CLIENTS:
            raise InputError(f"the limit is {MAX_CLIENTS:,} clients")

    def add_to(self, cast: Inventory) -> None:
        cast.add(self.parts(self.name))
        cast.topics.update(self.topics)

    def apply(self, world: World, done: Done) -> None:
        if self.stop is not None and self.stop <= world.loop.now:
            raise InputError(f"stop: that time has passed; it is now {world.loop.time():g} s")
        world.add_clients(self.name, self)
        done(None)

    def summary(self) -> str:
        return f"{self.action.replace('_', ' ')} {self.name}"


class AddProducer(_AddClient, ProducerSpec):
    """Start a new producer."""

    action: Literal["add_producer"] = "add_producer"


class AddConsumer(_AddClient, ConsumerSpec):
    """Start a new consumer."""

    action: Literal["add_consumer"] = "add_consumer"


class UpdateClient(Change):
    """Change how fast running clients work."""

    action: Literal["update_client"] = "update_client"
    target: Targets
    """The clients."""
    rate: Rate | None = None
    """A producer's records a second; 0 is idle."""
    interval: Duration | None = None
    """A producer's time between records, or a consumer's time to process each."""
    commit_every: Count | None = None
    """The number of records after which a consumer commits."""

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._require_any("rate", "interval", "commit_every")
        self._refuse_both("rate", "interval")
        return self

    def check(self, cast: Inventory) -> None:
        names = cast.check_targets(self.target, CLIENTS, self.action)
        if self.rate is not None:
            cast.check_targets(self.target, ("producer",), "rate")
        if self.commit_every is not None:
            cast.check_targets(self.target, ("consumer",), "commit_every")
        if any(cast.parts[name].role == "producer" for name in names):
            try:
                record_period(self.rate, self.interval)
            except ValueError as error:
                raise InputError(f"interval: {error}") from None

    def apply(self, world: World, done: Done) -> None:
        for host in world.resolve(self.target):
            old = host.setup
            if host.part.role == "producer":
                workload = replace(old.workload, period=record_period(self.rate, self.interval))
                host.setup = replace(old, workload=workload)
                host.tell(partial(Producer.change_workload, workload=workload))
                continue
            interval = old.interval if self.interval is None else self.interval
            commit_every = self.commit_every or old.commit_every
            host.setup = replace(old, interval=interval, commit_every=commit_every)
            if host.actor:
                host.actor.change_pace(host.setup)
            if commit_every and not old.commit_every:
                host.restart()  # enable.auto.commit is read only at start-up.
        done(None)

    def summary(self) -> str:
        changes = {
            k: v for k, v in self.to_data().items() if k in ("rate", "interval", "commit_every")
        }
        return f"set {listing(f'{k}={v}' for k, v in changes.items())} on {listing(self.target)}"


class RemoveClient(Change):
    """Close clients gracefully, for good."""

    action: Literal["remove_client"] = "remove_client"
    target: Targets
    """The clients."""

    def check(self, cast: Inventory) -> None:
        cast.check_targets(self.target, CLIENTS, self.action)

    def add_to(self, cast: Inventory) -> None:
        cast.leaving.update(cast.check_targets(self.target, CLIENTS, self.action))

    def apply(self, world: World, done: Done) -> None:
        for host in world.resolve(self.target):
            world.remove(host)
        done(None)

    def summary(self) -> str:
        return f"remove {listing(self.target)}"


class Produce(Change):
    """Send one record."""

    action: Literal["produce"] = "produce"
    topic: Name
    """The topic."""
    key: Text | None = None
    """Its key. The default is null."""
    value: Text | None = None
    """Its value. The default is null, which is a tombstone on a compacted topic."""
    partition: Index | None = None
    """The partition's number. The default is the partitioner's choice."""

    def check(self, cast: Inventory) -> None:
        if problem := topic_name_problem(self.topic):
            raise InputError(f"topic: INVALID_TOPIC_EXCEPTION: {problem}")

    def add_to(self, cast: Inventory) -> None:
        cast.topics.add(self.topic)
        cast.parts.setdefault(CONSOLE_PRODUCER, NodeInfo("producer", CONSOLE_PRODUCER))

    def dry_run(self, world: World) -> None:
        metadata = world.checker.image.metadata
        topic = metadata.topics.get(self.topic)
        if topic is None and not metadata.broker_config(world.config).auto_create_topics_enable:
            raise InputError(f"UNKNOWN_TOPIC_OR_PARTITION: there is no topic {self.topic}")
        if topic and (self.partition or 0) >= topic.partitions:
            raise InputError(f"partition: {self.topic} has partitions 0 to {topic.partitions - 1}")

    def apply(self, world: World, done: Done) -> None:
        if CONSOLE_PRODUCER not in world.hosts:
            world.add_clients(CONSOLE_PRODUCER, ProducerSpec(topics=(self.topic,), rate=0))
        host = world.producers.get(CONSOLE_PRODUCER)
        if host is None or not host.up:
            raise InputError(f"{CONSOLE_PRODUCER}, which sends these records, is not running")
        key, value = (None if text is None else text.encode() for text in (self.key, self.value))
        host.tell(lambda producer: producer.send(self.topic, self.partition, key, value))
        done(None)

    def summary(self) -> str:
        return f"hand {CONSOLE_PRODUCER} a record for {self.topic}"
