"""Carries out the changes. Those that Kafka makes by admin requests cross the bus, and can fail."""

from functools import partial
from random import Random

from kafkasim.errors import InputError
from kafkasim.spec.actions.base import Change
from kafkasim.spec.actions.client_changes import (
    AddConsumer,
    AddProcessor,
    AddProducer,
    DeleteGroup,
    Produce,
    RemoveClient,
    ResetOffsets,
    UpdateClient,
)
from kafkasim.spec.actions.cluster_changes import (
    AddBroker,
    ElectLeaders,
    Reassign,
    RemoveBroker,
    ResizeDisk,
)
from kafkasim.spec.actions.faults import Heal
from kafkasim.spec.actions.rolling_restart import RESTARTABLE, RollingRestart
from kafkasim.spec.actions.set_quota import SetQuota
from kafkasim.spec.actions.topic_changes import AddPartitions, CreateTopic, DeleteTopic, SetConfig
from kafkasim.spec.reading.configs import IGNORED
from kafkasim.world import client_changes
from kafkasim.world.disks import check_size, resize_disks
from kafkasim.world.faults import Faults
from kafkasim.world.removal import Removal, check_removal
from kafkasim.world.rolling_restart import Roll
from kafkasim.world.world import Done, World
from kafkasim_actors.apps.admin import reset_offsets
from kafkasim_actors.apps.reassigner import Reassigner
from kafkasim_actors.controller.admin import decide
from kafkasim_actors.controller.view import View
from kafkasim_protocol.errors import ApiError
from kafkasim_protocol.messages.alter_partition_reassignments import (
    AlterPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.messages.common import (
    CLUSTER_DEFAULT,
    broker_resource,
    group_resource,
    topic_resource,
)
from kafkasim_protocol.messages.create_partitions import CreatePartitionsRequest
from kafkasim_protocol.messages.delete_topics import DeleteTopicsRequest
from kafkasim_protocol.messages.elect_leaders import ElectLeadersRequest
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.names import broker_name


class Changes:
    def __init__(self, world: World, faults: Faults) -> None:
        self._world = world
        self._faults = faults
        self._reassigner = Reassigner()

    def dry_run(self, change: Change) -> None:
        """Raise InputError if the cluster would refuse this, going by what it has committed."""
        world = self._world
        if isinstance(change, Produce):
            self._check_produce(change)
        elif isinstance(change, ResetOffsets | DeleteGroup):
            groups = world.committed.groups
            stored = groups.groups.get(change.group) or groups.consumer_groups.get(change.group)
            if stored and stored.members:
                cause = "still has members; stop its consumers first"
                raise InputError(f"group: {change.group} {cause}")
        for request in self._requests(change):
            try:
                decide(View(world.committed.metadata, world.config), request, Random(0))
            except ApiError as error:
                raise InputError(str(error)) from None

    def check(self, change: Change) -> None:
        """Raise InputError if it cannot even start now."""
        world = self._world
        match change:
            case Heal(fault=int(fault)):
                self._faults.get(fault)
            case Heal() | RemoveClient():
                world.resolve(change.target or ())
            case RollingRestart():
                world.resolve(change.target, RESTARTABLE)
            case AddBroker() if change.id in world.leaving:
                # The new one would be unregistered in its place.
                raise InputError(f"id: broker {change.id} is still being removed")
            case RemoveBroker():
                check_removal(world, change.id)
            case ResizeDisk():
                check_size(world.resolve(change.target, ("broker",)), change.dir, change.size)
            case AddProducer() | AddConsumer() | AddProcessor():
                if change.stop is not None and change.stop <= world.loop.now:
                    now = world.loop.time()
                    raise InputError(f"stop: that time has passed; it is now {now:g} s")
            case UpdateClient():
                client_changes.check_update(world.resolve(change.target), change)
            case SetConfig():
                client_changes.check_config(world.resolve(change.target or ()), change)
            case Produce():
                client_changes.check_console(world)

    def apply(self, change: Change, done: Done) -> None:
        """Start one that `check` has passed. `done` is called at its end, with any error."""
        world = self._world
        match change:
            case RemoveBroker():
                verify = self._verify_moves if change.throttle else lambda: None
                Removal(world, change, self._reassigner, verify, done).start()
                return
            case Reassign() if change.throttle:
                self._reassign_throttled(change, done)
                return
            case RollingRestart():
                roll = Roll(world, change, done)
                world.rolling_restarts.append(roll.snapshot)
                roll.go_on()
                return
            case ResetOffsets():
                job = partial(reset_offsets, change.group, change.topic, change.to)
                world.admin.submit(job, done)
                return
            case DeleteGroup():
                world.admin.submit(lambda admin: admin.delete_group(change.group), done)
                return
            case Heal():
                self._heal(change)
            case AddBroker():
                world.add_broker(change).start()
            case ResizeDisk():
                resize_disks(world.resolve(change.target, ("broker",)), change.dir, change.size)
            case AddProducer() | AddConsumer() | AddProcessor():
                world.add_clients(change.name, change)
            case UpdateClient():
                client_changes.update(world.resolve(change.target), change)
            case RemoveClient():
                for host in world.resolve(change.target):
                    world.remove(host)
            case Produce():
                client_changes.produce(world, change)
            case SetConfig():
                client_changes.configure(world.resolve(change.target or ()), change)
        if requests := self._requests(change):
            world.administer(requests, done)
        else:
            done(None)

    def nodes_of(self, change: Change) -> list[str]:
        """The nodes that it changes directly."""
        match change:
            case SetConfig() | UpdateClient() | RemoveClient():
                return [host.name for host in self._world.resolve(change.target or ())]
            case ResizeDisk():
                return [host.name for host in self._world.resolve(change.target, ("broker",))]
            case AddBroker() | RemoveBroker():
                return [broker_name(change.id)]
        return []

    def _requests(self, change: Change) -> list[AdminRequest]:
        match change:
            case CreateTopic():
                return [change.request(change.topic)]
            case DeleteTopic():
                return [DeleteTopicsRequest(change.topic)]
            case AddPartitions():
                return [CreatePartitionsRequest(change.topic, change.partitions)]
            case Reassign():
                return [AlterPartitionReassignmentsRequest(change.partition, change.replicas)]
            case SetQuota():
                return [change.request()]
            case ElectLeaders():
                return [ElectLeadersRequest(change.partition, unclean=change.type == "unclean")]
            case SetConfig():
                config = {name: value for name, value in change.config.items() if value != IGNORED}
                return [IncrementalAlterConfigsRequest(r, config) for r in self._resources(change)]
        return []

    def _resources(self, change: SetConfig) -> list[str]:
        if change.topic is not None:
            return [topic_resource(change.topic)]
        if change.group is not None:
            return [group_resource(change.group)]
        hosts = self._world.resolve(change.target or ())
        ids = [host.setup.broker_id for host in hosts if host.info.role == "broker"]
        if len(ids) == len(self._world.brokers):
            return [CLUSTER_DEFAULT]
        return [broker_resource(broker_id) for broker_id in ids]

    def _heal(self, heal: Heal) -> None:
        world, faults = self._world, self._faults
        if heal.fault is not None:
            faults.heal(faults.get(heal.fault))
            return
        hosts = world.resolve(heal.target) if heal.target else list(world.hosts.values())
        faults.heal_hosts(hosts)
        for host in hosts:
            if host.gave_up:
                host.restart()

    def _reassign_throttled(self, change: Reassign, done: Done) -> None:
        def started(error: Exception | None) -> None:
            if change.verify:
                self._verify_moves()
            done(error)

        job = partial(
            self._reassigner.execute, {change.partition: change.replicas}, change.throttle
        )
        self._world.admin.submit(job, started)

    def _verify_moves(self) -> None:
        self._world.admin.submit(self._reassigner.verify, lambda error: None, background=True)

    def _check_produce(self, record: Produce) -> None:
        metadata = self._world.committed.metadata
        topic = metadata.topics.get(record.topic)
        if not topic and not metadata.broker_config(self._world.config).auto_create_topics_enable:
            raise InputError(f"UNKNOWN_TOPIC_OR_PARTITION: there is no topic {record.topic}")
        if topic and (record.partition or 0) >= topic.partitions:
            last = topic.partitions - 1
            raise InputError(f"partition: {record.topic} has partitions 0 to {last}")
