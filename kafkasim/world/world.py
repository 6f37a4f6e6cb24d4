"""All the nodes of one run, on one loop and one bus."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from kafkasim.errors import InputError, suggestion
from kafkasim.observe.snapshot import RollingRestartSnapshot
from kafkasim.spec.clients import ClientSpec, ConsumerSpec, ProcessorSpec, ProducerSpec
from kafkasim.spec.cluster import BrokerSpec
from kafkasim.spec.inventory import ANY_NODE, EXTERNAL, READERS, Inventory, NodeInfo
from kafkasim.spec.scenario import Scenario
from kafkasim.world import setups
from kafkasim.world.agenda import Agenda, Phase
from kafkasim.world.control_plane import ControlPlane
from kafkasim.world.external import ExternalHost, Presence, StandIn
from kafkasim.world.host import AnyHost, Host
from kafkasim_actors.apps.admin import Admin
from kafkasim_actors.apps.consumer import Consumer, ConsumerSetup
from kafkasim_actors.apps.processor import Processor, ProcessorSetup
from kafkasim_actors.apps.producer import Producer, ProducerSetup
from kafkasim_actors.broker.broker import Broker
from kafkasim_actors.broker.context import BrokerSetup
from kafkasim_actors.clients.admin import AdminClient
from kafkasim_actors.events import Event
from kafkasim_actors.observer import Observer
from kafkasim_actors.runtime.loop import VirtualLoop
from kafkasim_actors.runtime.node import Node, Runtime
from kafkasim_actors.seams import Seams
from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.names import (
    NO_LEADER,
    OFFSETS_TOPIC,
    TRANSACTIONS_TOPIC,
    broker_name,
    partition_name,
)

OPERATOR = "admin"
Done = Callable[[Exception | None], None]  # Called when a change has ended, with any error.

_ROLLING_RESTARTS_KEPT = 200
_COORDINATORS = ("coordinator:", "transaction-coordinator:")


class World:
    def __init__(
        self,
        scenario: Scenario,
        loop: VirtualLoop,
        observer: Observer,
        committed: ClusterImage,
        seams: Seams,
    ) -> None:
        self.loop = loop
        self.committed = committed  # Targets and changes are judged by this, not by a node's view.
        self._observer = observer
        self.config = scenario.cluster.config
        self._disk_size = scenario.cluster.disk
        self.coordinator = scenario.cluster.coordinator
        self.runtime = Runtime(loop, scenario.seed, observer, seams)
        self.bus = self.runtime.bus
        self.agenda = Agenda()
        self.on_removal: list[Callable[[AnyHost], None]] = []
        self.hosts: dict[str, AnyHost] = {}
        # Every action needs it, so it is kept until a host comes or goes.
        self._roster: tuple[dict[str, NodeInfo], set[str]] | None = None
        self.brokers: dict[int, Host[BrokerSetup, Broker]] = {}
        self.leaving: set[int] = set()  # Brokers that are being removed.
        self.rolling_restarts = deque[Callable[[], RollingRestartSnapshot]](
            maxlen=_ROLLING_RESTARTS_KEPT
        )
        self.producers: dict[str, Host[ProducerSetup, Producer]] = {}
        self.consumers: dict[str, Host[ConsumerSetup, Consumer]] = {}
        self.processors: dict[str, Host[ProcessorSetup, Processor]] = {}
        self.external: dict[str, ExternalHost] = {}
        self.addresses: dict[int, str] = {}  # Where real clients find each broker, if they can.
        self.control_plane = ControlPlane(
            scenario.cluster, self.runtime, self.brokers, committed.metadata
        )
        self.hosts |= {host.name: host for host in self.control_plane.hosts}
        self._admin_node = Node(OPERATOR, self.runtime, partial(Admin, self.brokers.keys))
        self.admin: Admin = self._admin_node.start()

    def inventory(self) -> Inventory:
        nodes, awaited = self._roster = self._roster or self._take_roster()
        stored = self.committed.groups
        return Inventory(
            dict(nodes),
            awaited | set(self.committed.metadata.topics),
            self.config,
            bool(self.addresses),
            leaving=set(map(broker_name, self.leaving)) & self.control_plane.nodes.keys(),
            voters=self.control_plane.nodes,
            coordinator=self.coordinator,
            stored_groups={*stored.groups, *stored.consumer_groups, *stored.offsets},
        )

    def _take_roster(self) -> tuple[dict[str, NodeInfo], set[str]]:
        """The nodes, and the clients' topics, which may be created for them at any moment."""
        clients: list[AnyHost] = [*self.producers.values(), *self.consumers.values()]
        awaited = {topic for host in clients for topic in host.setup.topics}
        for host in self.processors.values():
            awaited.update(host.setup.topics, [host.setup.output])
        return {name: host.info for name, host in self.hosts.items()}, awaited

    def _enter(self, host: AnyHost) -> None:
        self.hosts[host.name], self._roster = host, None

    def emit(self, event: Event) -> None:
        self._observer.event(OPERATOR, event)

    def add_broker(self, spec: BrokerSpec) -> AnyHost:
        setup = self.control_plane.broker_setup(spec)
        name, info = broker_name(spec.id), spec.node_info(self.config)
        host = self.brokers[spec.id] = Host(name, info, self.runtime, Broker, setup)
        self._enter(host)
        host.node.disk.mount(info.log_dirs, spec.disk or self._disk_size)
        return host

    def add_clients(self, family: str, spec: ClientSpec) -> None:
        host: AnyHost
        for number, (name, info) in enumerate(spec.nodes(family).items(), 1):
            if isinstance(spec, ProducerSpec):
                producing = setups.producer(spec, number, self.brokers.keys)
                host = self.producers[name] = Host(name, info, self.runtime, Producer, producing)
            elif isinstance(spec, ProcessorSpec):
                copying = setups.processor(spec, spec.group or family, number, self.brokers.keys)
                host = self.processors[name] = Host(name, info, self.runtime, Processor, copying)
                self._observer.copies_to(name, family, copying.group, spec.topics, spec.output)
            else:
                assert isinstance(spec, ConsumerSpec)
                consuming = setups.consumer(spec, spec.group or family, number, self.brokers.keys)
                host = self.consumers[name] = Host(name, info, self.runtime, Consumer, consuming)
            host.node.user = spec.user
            host.is_replaced = partial(self._shares_transactional_id, host)
            self._schedule_client(host, spec)

    def _shares_transactional_id(self, host: AnyHost) -> bool:
        own = host.setup.config.get("transactional.id")
        others: list[AnyHost] = [*self.producers.values(), *self.processors.values()]
        return any(h.up and h.setup.config.get("transactional.id") == own for h in others)

    def add_external(self, name: str) -> None:
        host: ExternalHost = Host(name, NodeInfo(EXTERNAL), self.runtime, StandIn, Presence())
        self.external[name] = host
        self._enter(host)
        host.start()

    def remove(self, host: AnyHost, then: Callable[[], None] = lambda: None) -> None:
        """Stop a node gracefully. A client's totals stay in the report."""

        def forget() -> None:
            if self.hosts.get(host.name) is host:
                del self.hosts[host.name]
                self._roster = None
                self.producers.pop(host.name, None)
                self.consumers.pop(host.name, None)
                self.processors.pop(host.name, None)
                if host.info.role == "broker":
                    del self.brokers[host.setup.broker_id]
                for hook in self.on_removal:
                    hook(host)
            then()

        self._retire(host, forget)

    def resolve(self, targets: Iterable[str], roles: tuple[str, ...] = ANY_NODE) -> list[AnyHost]:
        """The hosts that targets stand for now. Raises InputError if one stands for none."""
        inventory = self.inventory()
        names: dict[str, None] = {}
        for target in targets:
            found = inventory.candidates(target, roles)
            selector, colon, partition = target.partition(":")
            if partition and selector in ("leader", "follower"):
                found = [self._replica(selector, partition)]
            elif selector == "coordinator" and self.coordinator == "brokers" and partition:
                inventory.check_group(partition)
                found = [self._coordinator_of(partition)]
            elif selector == "transaction-coordinator" and self.coordinator == "brokers" and colon:
                found = [self._transaction_coordinator_of(partition, inventory.real_clients)]
            elif len(found) > 1 and (target == "controller" or target.startswith(_COORDINATORS)):
                active = self.control_plane.active
                found = [active.name] if active else []
            if not found or not all(name in inventory.nodes for name in found):
                raise InputError(f"target: {target} stands for no node now")
            names |= dict.fromkeys(found)
        for name in [name for name in names if name not in self.hosts]:
            self.add_external(name)
        return [self.hosts[name] for name in names]

    def administer(self, requests: Sequence[AdminRequest], done: Done) -> None:
        async def job(admin: AdminClient) -> None:
            for request in requests:
                await admin.call(request)

        self.admin.submit(job, done)

    def close(self) -> None:
        for node in [self._admin_node, *(host.node for host in self.hosts.values())]:
            node.on_exit = lambda process: None
            if node.process:
                node.process.fence()
        self.loop.unwind()

    def _schedule_client(self, host: AnyHost, spec: ClientSpec) -> None:
        def start() -> None:
            if self.hosts.get(host.name) is host:
                host.start()
                if host.info.role in READERS:
                    self._observer.subscribed(
                        host.name, host.setup.group, host.setup.topics, host.setup.pattern
                    )

        self._enter(host)
        if spec.start <= self.loop.now:
            start()
        else:
            self.agenda.add(spec.start, Phase.CLIENTS, start)
        if spec.stop is not None:
            self.agenda.add(spec.stop, Phase.CLIENTS, partial(self._retire, host))

    def _retire(self, host: AnyHost, then: Callable[[], None] = lambda: None) -> None:
        if host.info.role in READERS and self.hosts.get(host.name) is host:
            self._observer.subscribed(host.name, host.setup.group, (), None)
        host.retire(then)

    def _coordinator_of(self, group: str) -> str:
        if not (partition := self.committed.metadata.offsets_partition_of(group)):
            raise InputError(
                f"target: group {group} has no coordinator, as there is no {OFFSETS_TOPIC}"
            )
        return self._replica("leader", partition)

    def _transaction_coordinator_of(self, transactional_id: str, real_clients: bool) -> str:
        """Any name has a partition, so a slip in one would strike some other broker unnoticed."""
        writers: list[AnyHost] = [*self.producers.values(), *self.processors.values()]
        known = {host.setup.config.get("transactional.id", "") for host in writers} - {""}
        if known and not real_clients and transactional_id not in known:
            problem = f"no client has the transactional.id {transactional_id}"
            raise InputError(f"target: {problem}{suggestion(transactional_id, sorted(known))}")
        if (topic := self.committed.metadata.topics.get(TRANSACTIONS_TOPIC)) is None:
            problem = f"has no coordinator, as there is no {TRANSACTIONS_TOPIC}"
            raise InputError(f"target: transactional id {transactional_id} {problem}")
        number = offsets_partition_for(transactional_id, topic.partitions)
        return self._replica("leader", partition_name(TRANSACTIONS_TOPIC, number))

    def _replica(self, role: str, partition: str) -> str:
        state = self.committed.metadata.partitions.get(partition)
        if state is None:
            raise InputError(f"target: there is no partition {partition}")
        brokers = [state.leader] if state.leader != NO_LEADER else []
        if role == "follower":
            followers = [replica for replica in state.replicas if replica != state.leader]
            brokers = [replica for replica in followers if replica in state.isr] or followers
        if not brokers:
            raise InputError(f"target: {partition} has no {role} now")
        return broker_name(brokers[0])
