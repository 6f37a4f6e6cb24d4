"""Changes the simulated clients. Each check raises InputError for a change that cannot be made."""

from dataclasses import replace
from functools import partial

from kafkasim.errors import InputError
from kafkasim.spec.actions.client_changes import CONSOLE_PRODUCER, Produce, UpdateClient
from kafkasim.spec.actions.topic_changes import SetConfig
from kafkasim.spec.clients import ProducerSpec, record_period
from kafkasim.spec.inventory import CLIENTS
from kafkasim.spec.reading.configs import refusing_config
from kafkasim.world.host import AnyHost
from kafkasim.world.setups import NUMBERED
from kafkasim.world.world import World
from kafkasim_actors.apps.producer import Producer
from kafkasim_protocol.settings import consumer_config, producer_config
from kafkasim_protocol.settings.processor import processor_config
from kafkasim_protocol.settings.profiles import changed


def check_update(hosts: list[AnyHost], change: UpdateClient) -> None:
    for host in hosts:
        if host.info.role == "processor" and change.commit_every:
            with refusing_config():
                processor_config(host.setup.config, change.commit_every, host.setup.profile)


def update(hosts: list[AnyHost], change: UpdateClient) -> None:
    for host in hosts:
        old = host.setup
        if host.info.role == "producer":
            workload = replace(old.workload, period=record_period(change.rate, change.interval))
            host.setup = replace(old, workload=workload)
            host.tell(partial(Producer.change_workload, workload=workload))
            continue
        interval = old.interval if change.interval is None else change.interval
        commit_every = change.commit_every or old.commit_every
        host.setup = replace(old, interval=interval, commit_every=commit_every)
        if host.actor:
            host.actor.change_pace(host.setup)
        if commit_every and not old.commit_every and host.info.role == "consumer":
            host.restart()  # enable.auto.commit is read only at start-up.


def check_config(hosts: list[AnyHost], change: SetConfig) -> None:
    for host, config in _configs(hosts, change).items():
        profile = host.setup.profile
        with refusing_config():
            if host.info.role == "processor":
                processor_config(config, host.setup.commit_every, profile)
            elif host.info.role == "producer":
                producer_config(config, profile)
            else:
                consumer_config(config, profile)
        if host.name == CONSOLE_PRODUCER and "transactional.id" in config:
            raise InputError(f"config: {CONSOLE_PRODUCER} does not write in transactions")
        by_pattern = host.info.role == "consumer" and host.setup.pattern
        if by_pattern and consumer_config(config, profile).group_protocol != "consumer":
            raise InputError(
                f"config: {host.name} has a pattern, which needs the consumer protocol"
            )


def configure(hosts: list[AnyHost], change: SetConfig) -> None:
    for host, config in _configs(hosts, change).items():
        host.setup = replace(host.setup, config=config)
        host.restart()  # A Kafka client reads its settings only when it starts.


def _configs(hosts: list[AnyHost], change: SetConfig) -> dict[AnyHost, dict[str, str]]:
    """As in a scenario, an id that is given to a family gets each instance's number."""
    configs = {}
    for host in (host for host in hosts if host.info.role in CLIENTS):
        config = configs[host] = changed(host.setup.config, change.config, host.setup.profile)
        for name in NUMBERED:
            if change.config.get(name) and host.name not in (change.target or ()):
                config[name] += host.name.removeprefix(host.info.family or "")
    return configs


def check_console(world: World) -> None:
    host = world.producers.get(CONSOLE_PRODUCER)
    if CONSOLE_PRODUCER in world.hosts and not (host and host.up):
        raise InputError(f"{CONSOLE_PRODUCER}, which sends these records, is not running")
    if host and host.setup.settings.transactional_id:
        raise InputError(
            f"{CONSOLE_PRODUCER} sends these records, and must have no transactional.id"
        )


def produce(world: World, record: Produce) -> None:
    if CONSOLE_PRODUCER not in world.hosts:
        world.add_clients(CONSOLE_PRODUCER, ProducerSpec(topics=(record.topic,), rate=0))
    key = None if record.key is None else record.key.encode()
    value = None if record.value is None else record.value.encode()
    host = world.producers[CONSOLE_PRODUCER]
    host.tell(lambda producer: producer.send(record.topic, record.partition, key, value))
