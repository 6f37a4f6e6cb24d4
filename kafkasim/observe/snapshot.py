"""The whole cluster at one moment. Only `world/` holds actors; everything else reads this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from kafkasim.spec.actions.base import Fault
from kafkasim.spec.inventory import NodeInfo
from kafkasim_actors.apps.consumer import ConsumerSetup
from kafkasim_actors.apps.producer import ProducerSetup
from kafkasim_actors.broker.context import BrokerSetup
from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.snapshots import (
    BrokerSnapshot,
    ConsumerSnapshot,
    ProducerSnapshot,
    TermSnapshot,
    VoterSnapshot,
    ZooKeeperSnapshot,
)
from kafkasim_protocol.metadata.records import PartitionRecord

Setup = TypeVar("Setup")
State = TypeVar("State")


@dataclass(frozen=True, slots=True)
class NodeSnapshot(Generic[Setup, State]):
    name: str
    info: NodeInfo
    setup: Setup
    up: bool
    frozen: bool
    wanted: bool  # It has been started, and not retired.
    gave_up: bool  # It exited over an error that starting again would not cure.
    state: State | None  # Of its latest process, even if that has died.


BrokerNode = NodeSnapshot[BrokerSetup, BrokerSnapshot]
ProducerNode = NodeSnapshot[ProducerSetup, ProducerSnapshot]
ConsumerNode = NodeSnapshot[ConsumerSetup, ConsumerSnapshot]


class FaultSnapshot(NamedTuple):
    id: int
    action: Fault
    nodes: tuple[str, ...]
    since: int
    until: int | None
    in_force_on: tuple[str, ...]
    hits: int

    def to_data(self) -> dict[str, Any]:
        details = {k: v for k, v in self.action.to_data().items() if k not in ("action", "target")}
        return {
            "id": self.id,
            "action": self.action.action,
            "target": self.nodes[0] if len(self.nodes) == 1 else list(self.nodes),
            "since": self.since / SECOND,
            "until": None if self.until is None else self.until / SECOND,
            "hits": self.hits,
            "active": bool(self.in_force_on),
            "details": details,
        }


@dataclass(frozen=True)
class ClusterSnapshot:
    now: int
    timestamp: int  # The same moment, as Kafka stamps records.
    mode: str
    config: dict[str, str]  # The scenario's `cluster.config`.
    nodes: Mapping[str, NodeSnapshot[Any, Any]]
    brokers: Mapping[int, BrokerNode]
    controllers: Mapping[str, NodeSnapshot[Any, VoterSnapshot]]
    zookeeper: NodeSnapshot[None, ZooKeeperSnapshot] | None
    producers: Mapping[str, ProducerNode]
    consumers: Mapping[str, ConsumerNode]
    real_clients: Mapping[str, bool]  # Whether each is connected.
    terms: Mapping[str, TermSnapshot | None]  # For each node that can be the controller.
    active: TermSnapshot | None  # The controller that really is in charge.
    faults: tuple[FaultSnapshot, ...]  # Those in force, and the latest that have ended.
    addresses: Mapping[int, str]  # Where real clients find each broker.
    bus_messages: int
    bus_bytes: int
    digest: str

    @property
    def faults_in_force(self) -> list[FaultSnapshot]:
        return [fault for fault in self.faults if fault.in_force_on]


def ahead_in_epochs(
    consumers: Iterable[ConsumerNode], partitions: Mapping[str, PartitionRecord]
) -> str | None:
    """A partition whose commit comes from a deleted topic of the same name, in a later epoch.

    Kafka's consumer takes all metadata for stale until the new topic reaches that epoch.
    """
    for consumer in consumers:
        for name, position in consumer.state.positions.items() if consumer.state else ():
            if name in partitions and position.epoch > partitions[name].leader_epoch:
                return name
    return None
