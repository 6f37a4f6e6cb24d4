"""The history of the cluster's metadata, from the KRaft log or from ZooKeeper."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from kazoo.client import KazooClient
from kazoo.recipe.watchers import ChildrenWatch, DataWatch

from fidelity.cluster import Cluster
from fidelity.logs import Segments
from fidelity.release import Release
from kafkasim_protocol.names import NO_LEADER, ZOOKEEPER, broker_name

_LEADER_UNCHANGED = -2


@dataclass(frozen=True)
class PartitionState:
    leader: int
    leader_epoch: int
    replicas: list[int]
    isr: list[int]
    elr: list[int] = field(default_factory=list)


@dataclass
class History:
    """Each change with its time, in order."""

    partitions: list[tuple[float, str, PartitionState]] = field(default_factory=list)
    fencing: list[tuple[float, int, bool]] = field(default_factory=list)

    def partitions_at(self, moment: float) -> dict[str, PartitionState]:
        return {name: state for at, name, state in self.partitions if at <= moment}

    def fenced_at(self, moment: float) -> dict[int, bool]:
        return {broker: fenced for at, broker, fenced in self.fencing if at <= moment}

    def last_leader(self, partition: str, moment: float) -> int:
        states = (
            state for at, name, state in self.partitions if name == partition and at <= moment
        )
        return [state.leader for state in states if state.leader != NO_LEADER][-1]


class Quorum:
    def __init__(self, cluster: Cluster, release: Release) -> None:
        self._cluster = cluster
        self._release = release
        self.controller = cluster.quorum_leader

    def history(self) -> History:
        history = History()
        topics: dict[str, str] = {}
        states: dict[str, PartitionState] = {}
        for at, kind, data in self._records():
            if kind == "TopicRecord":
                topics[data["topicId"]] = data["name"]
            elif kind in ("PartitionRecord", "PartitionChangeRecord"):
                name = f"{topics[data['topicId']]}/{data['partitionId']}"
                before = states.get(name, PartitionState(NO_LEADER, -1, [], []))
                states[name] = _changed(before, data)
                history.partitions.append((at, name, states[name]))
            elif kind == "RegisterBrokerRecord":
                history.fencing.append((at, data["brokerId"], data["fenced"]))
            elif kind == "BrokerRegistrationChangeRecord" and data.get("fenced"):
                history.fencing.append((at, data["brokerId"], data["fenced"] > 0))
        return history

    def _records(self) -> list[tuple[float, str, dict[str, Any]]]:
        folders = (
            node.folder / "data/__cluster_metadata-0" for node in self._cluster.control_plane
        )
        records = list(max(map(Segments.read, folders), key=lambda log: log.end_offset).records())
        decoded = subprocess.check_output(
            [*self._release.java(), "MetadataDecoder"],
            input="\n".join(record.value.hex() for record in records),
            text=True,
        )
        lines = (line.split(" ", 1) for line in decoded.splitlines())
        return [
            (record.timestamp / 1000, kind, json.loads(fields))
            for record, (kind, fields) in zip(records, lines, strict=True)
        ]


def _changed(state: PartitionState, data: dict[str, Any]) -> PartitionState:
    """A change record names only what changes, and naming a leader begins an epoch."""
    if data.get("leader", _LEADER_UNCHANGED) != _LEADER_UNCHANGED:
        state = replace(state, leader=data["leader"], leader_epoch=state.leader_epoch + 1)
    lists = {"replicas": "replicas", "isr": "isr", "elr": "eligibleLeaderReplicas"}
    named = {ours: data[theirs] for ours, theirs in lists.items() if data.get(theirs) is not None}
    return replace(state, **named)


class ZooKeeper:
    """Watches the nodes that the controller writes, from now on."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._history = History()
        self._client = KazooClient("{}:{}".format(*cluster.address(ZOOKEEPER)))
        self._client.start()
        ChildrenWatch(self._client, "/brokers/ids", self._note_brokers)
        for topic in self._client.get_children("/brokers/topics"):
            path = f"/brokers/topics/{topic}"
            for number, replicas in self._read(path)["partitions"].items():
                note: Callable[..., None] = partial(self._note_state, f"{topic}/{number}", replicas)
                DataWatch(self._client, f"{path}/partitions/{number}/state", note)

    def controller(self) -> tuple[str, int] | None:
        if not self._client.exists("/controller"):
            return None
        broker = self._read("/controller")["brokerid"]
        if not self._cluster.brokers[broker].up:
            return None
        return broker_name(broker), self._read("/controller_epoch")

    def history(self) -> History:
        self._client.stop()
        return self._history

    def _read(self, path: str) -> Any:
        return json.loads(self._client.get(path)[0])

    def _note_brokers(self, ids: list[str]) -> None:
        self._history.fencing += [
            (time.time(), b, str(b) not in ids) for b in self._cluster.brokers
        ]

    def _note_state(self, name: str, replicas: list[int], node: bytes, stat: Any, _: Any) -> None:
        data = json.loads(node)
        state = PartitionState(data["leader"], data["leader_epoch"], replicas, data["isr"])
        self._history.partitions.append((stat.mtime / 1000, name, state))
