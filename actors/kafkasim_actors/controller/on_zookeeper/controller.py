"""The controller actor under ZooKeeper: in charge while its broker holds /controller."""

from collections.abc import Callable
from functools import partial

from kafkasim_actors.clients.zookeeper_session import ZooKeeperSession
from kafkasim_actors.controller import replication
from kafkasim_actors.controller.active import ActiveController, Decision
from kafkasim_actors.controller.election import without
from kafkasim_actors.controller.on_zookeeper.pusher import MetadataPusher
from kafkasim_actors.controller.on_zookeeper.store import ZooKeeperStore
from kafkasim_actors.controller.zookeeper_rules import deletion, reassignment
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.messages.controlled_shutdown import (
    ControlledShutdownRequest,
    ControlledShutdownResponse,
)
from kafkasim_protocol.messages.incremental_alter_configs import IncrementalAlterConfigsRequest
from kafkasim_protocol.messages.zookeeper import Op, Verb, Znode, ZooKeeperResponse
from kafkasim_protocol.metadata import zpaths
from kafkasim_protocol.metadata.image import ClusterImage, MetadataImage
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord, SnapshotFooterRecord
from kafkasim_protocol.metadata.ztree import Tree
from kafkasim_protocol.names import NO_LEADER

_FIRST_IMBALANCE_CHECK = 5 * SECOND
_OFFSETS_PER_TERM = 2**32

OnElected = Callable[[int, int], None]  # Takes the new epoch, and the version of its node.


class ControllerElection:
    """KafkaController.elect: whoever creates the ephemeral node /controller is in charge."""

    def __init__(self, broker_id: int, session: ZooKeeperSession, on_elected: OnElected) -> None:
        self._broker_id = broker_id
        self._session = session
        self._on_elected = on_elected

    def watch(self) -> None:
        """Stand whenever /controller is vacant."""
        self._session.get_tree(zpaths.CONTROLLER, self._on_controller, watcher=self.watch)

    def stand(self) -> None:
        self._session.get_tree(zpaths.CONTROLLER_EPOCH, self._claim)

    def _on_controller(self, nodes: tuple[Znode, ...]) -> None:
        if not nodes:
            self.stand()

    def _claim(self, nodes: tuple[Znode, ...]) -> None:
        # KafkaZkClient.registerControllerAndIncrementControllerEpoch. Done in two steps, a slow
        # candidate could raise the epoch after its node had gone, and fence the real controller.
        epoch, version = (nodes[0].data, nodes[0].version) if nodes else (0, -1)
        ops = [
            Op(Verb.CHECK, zpaths.CONTROLLER_EPOCH, version=version),
            Op(Verb.CREATE_EPHEMERAL, zpaths.CONTROLLER, {"brokerid": self._broker_id}),
            Op(Verb.PUT, zpaths.CONTROLLER_EPOCH, epoch + 1),
        ]

        def on_result(response: ZooKeeperResponse) -> None:
            if not response.error:
                self._on_elected(epoch + 1, version + 1)

        self._session.multi(ops, on_result)


class ZooKeeperController:
    """It lives as long as its broker's session. A deposed one learns so late, but is fenced."""

    def __init__(self, static: dict[str, str], broker_id: int, session: ZooKeeperSession) -> None:
        self._static = static
        self._session = session
        self.active: ActiveController | None = None  # Of its latest term.
        session.thread.seam(ControllerElection)(broker_id, session, self._on_elected).watch()

    def _on_elected(self, epoch: int, epoch_version: int) -> None:
        self._session.get_tree("/", partial(self._take_charge, epoch, epoch_version))

    def _take_charge(self, epoch: int, epoch_version: int, nodes: tuple[Znode, ...]) -> None:
        tree = Tree({node.path: node for node in nodes})
        state = ClusterImage(zpaths.records_in(tree))
        image = state.metadata
        named = {
            replica for partition in image.partitions.values() for replica in partition.replicas
        }
        dead = sorted(named - image.brokers.keys())
        for broker_id in dead:
            image.apply(BrokerRecord(broker_id, epoch=-1, incarnation=0, rack=None))
        # Offsets, and so topic ids, of different terms must never meet.
        image.apply(SnapshotFooterRecord(epoch * _OFFSETS_PER_TERM))

        thread = self._session.thread.fork()
        store = ZooKeeperStore(thread, self._session, epoch_version, state)
        self.active = active = ActiveController(thread, self._static, state, store)
        active.rules[ControlledShutdownRequest] = partial(_controlled_shutdown, active)
        configure = active.rules[IncrementalAlterConfigsRequest]

        def configure_and_elect(request: IncrementalAlterConfigsRequest) -> Decision:
            # KafkaController.enableTopicUncleanLeaderElection. KRaft waits for its periodic check.
            thread.call_later(
                0, lambda: active.write(replication.elect_where_leaderless(active.view()))
            )
            return configure(request)

        active.rules[IncrementalAlterConfigsRequest] = configure_and_elect
        for broker_id in dead:
            active.write(_take_offline(active.image, broker_id))
        for broker_id in image.unfenced_brokers():
            active.write(replication.remove_offline_replicas(active.view(), broker_id))

        def start_pushing() -> None:
            store.on_commit = MetadataPusher(thread, store.committed).publish
            store.on_commit(())

        active.write(replication.elect_where_leaderless(active.view()), start_pushing)
        active.write(reassignment.resume(active.view()))
        active.write(deletion.resume(active.view()))
        self._watch_brokers(active)
        if active.config.auto_leader_rebalance_enable:
            interval = active.config.leader_imbalance_check_interval_seconds * SECOND
            active.periodically(interval, replication.rebalance_leaders, _FIRST_IMBALANCE_CHECK)

    def _watch_brokers(self, active: ActiveController) -> None:
        if active.in_charge:
            again = partial(self._watch_brokers, active)
            self._session.get_tree(zpaths.BROKER_IDS, partial(_on_brokers, active), again)


def _take_offline(image: MetadataImage, broker_id: int) -> list[PartitionRecord]:
    """ReplicaStateMachine's OfflineReplica. It elects nobody: that takes another epoch."""
    return [
        state._replace(
            leader=NO_LEADER if state.leader == broker_id else state.leader,
            isr=without(state.isr, broker_id) or state.isr,
            leader_epoch=state.leader_epoch + 1,
            partition_epoch=state.partition_epoch + 1,
        )
        for state in image.partitions.values()
        if broker_id in state.isr
    ]


def _on_brokers(active: ActiveController, nodes: tuple[Znode, ...]) -> None:
    """A broker with a new epoch has been away, however briefly, and is treated so."""
    known = active.image.brokers
    registered = (zpaths.broker_record(node) for node in nodes if node.path != zpaths.BROKER_IDS)
    live = {broker.broker_id: broker for broker in registered}
    dead = [
        old._replace(fenced=True)
        for old in sorted(known.values())
        if not old.fenced and (old.broker_id not in live or live[old.broker_id].epoch != old.epoch)
    ]
    if dead and active.in_charge:
        _on_broker_failure(active, dead)
    for broker_id, new in live.items():
        if broker_id in known and known[broker_id].epoch == new.epoch:
            new = known[broker_id]._replace(offline_partitions=new.offline_partitions)
        _change(active, new)


def _on_broker_failure(active: ActiveController, dead: list[BrokerRecord]) -> None:
    """KafkaController.onReplicasBecomeOffline. Brokers that are missed together never succeed
    each other.
    """
    view, gone = active.view(*dead), [broker.broker_id for broker in dead]
    orphans = (state for state in view.image.partitions.values() if state.leader in gone)
    changes = (new for s in orphans for new in view.change(s._replace(isr=without(s.isr, *gone))))
    active.write([*dead, *(new for new in changes if new.leader != NO_LEADER)])
    for broker_id in gone:
        active.write(_take_offline(active.image, broker_id))


def _change(active: ActiveController, new: BrokerRecord) -> None:
    if active.in_charge and new != active.image.brokers.get(new.broker_id):
        returns = new.active and not active.image.is_active(new.broker_id)
        active.write(replication.change_broker(active.view(new), new))
        if returns:  # KafkaController.onBrokerStartup.
            active.write(reassignment.resume(active.view(), new.broker_id))
            active.write(deletion.resume(active.view()))


def _controlled_shutdown(active: ActiveController, request: ControlledShutdownRequest) -> Decision:
    """KafkaController.doControlledShutdown. A leader with no successor in sync goes on leading."""
    leaving = request.broker_id
    old = replication.check_broker_epoch(active.image, leaving, request.broker_epoch)
    view = active.view(new := old._replace(in_controlled_shutdown=True))
    kept = {
        state.name: state
        for state in view.image.partitions.values()
        if state.leader == leaving and not any(view.can_serve(b, state.name) for b in state.isr)
    }
    moved = [
        state for state in replication.remove_from_isrs(view, leaving) if state.name not in kept
    ]
    # It is taken offline once more where it is the last of an ISR that it cannot lead.
    changed = {state.name for state in moved}
    moved += [
        state
        for state in _take_offline(view.image, leaving)
        if view.image.partitions[state.name].leader == NO_LEADER
        and len(state.replicas) > 1
        and state.name not in changed
    ]
    # There is no point in waiting for a partition that has no other replica.
    remaining = tuple(name for name, state in kept.items() if len(state.replicas) > 1)
    return [new, *moved], ControlledShutdownResponse(0, remaining)
