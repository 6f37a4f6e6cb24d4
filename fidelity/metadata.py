"""The history of the cluster's metadata, from the KRaft log or from ZooKeeper."""

import json
import re
import subprocess
from dataclasses import dataclass, field, replace
from typing import Any

from fidelity.cluster import Cluster
from fidelity.logs import Segments
from fidelity.release import Release
from fidelity.sandbox import WORK
from fidelity.zookeeper_log import Write, writes
from kafkasim_protocol.names import NO_LEADER, ZOOKEEPER, broker_name, topic_of

_LEADER_UNCHANGED = -2
_STATE = re.compile(r"/brokers/topics/([^/]+)/partitions/(\d+)/state")


@dataclass(frozen=True)
class PartitionState:
    leader: int
    leader_epoch: int
    replicas: list[int]
    isr: list[int]
    elr: list[int] = field(default_factory=list)


@dataclass
class History:
    """Each change with its time, in order. A deleted partition's state is None."""

    partitions: list[tuple[float, str, PartitionState | None]] = field(default_factory=list)
    fencing: list[tuple[float, int, bool]] = field(default_factory=list)

    def partitions_at(self, moment: float) -> dict[str, PartitionState]:
        states = {name: state for at, name, state in self.partitions if at <= moment}
        return {name: state for name, state in states.items() if state}

    def deletions_at(self, moment: float) -> dict[str, float]:
        """When each partition was last deleted."""
        return {name: at for at, name, state in self.partitions if at <= moment and not state}

    def fenced_at(self, moment: float) -> dict[int, bool]:
        return {broker: fenced for at, broker, fenced in self.fencing if at <= moment}

    def last_leader(self, partition: str, moment: float) -> int:
        states = (
            state for at, name, state in self.partitions if name == partition and at <= moment
        )
        return [NO_LEADER, *(s.leader for s in states if s and s.leader != NO_LEADER)][-1]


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
            elif kind == "RemoveTopicRecord":
                for name in [name for name in states if topic_of(name) == topics[data["topicId"]]]:
                    del states[name]
                    history.partitions.append((at, name, None))
            elif kind == "ClearElrRecord":  # One that names no topic is for all.
                for name, state in states.items():
                    if data["topicName"] in ("", topic_of(name)):
                        states[name] = replace(state, elr=[])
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
    """Goes by the nodes that the brokers and the controller write."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def controller(self) -> tuple[str, int] | None:
        nodes = {write.path: write.data for write in self._writes()}
        if not (claim := nodes.get("/controller")):
            return None
        broker = json.loads(claim)["brokerid"]
        if not self._cluster.every_broker[broker].up:
            return None
        return broker_name(broker), int(nodes["/controller_epoch"] or 0)

    def history(self) -> History:
        history = History()
        states: dict[str, PartitionState] = {}
        placed: dict[str, list[int]] = {}

        def note(at: float, name: str, state: PartitionState) -> None:
            states[name] = replace(state, replicas=placed[name])
            history.partitions.append((at, name, states[name]))

        for at, path, data in self._writes():
            if found := re.fullmatch(r"/brokers/ids/(\d+)", path):
                history.fencing.append((at, int(found[1]), data is None))
            elif (
                found := re.fullmatch(r"/admin/delete_topics/([^/]+)", path)
            ) and data is not None:
                # Clients lose it at once. Its nodes stay until every replica has been deleted.
                for name in [name for name in states if topic_of(name) == found[1]]:
                    del states[name], placed[name]
                    history.partitions.append((at, name, None))
            elif (found := re.fullmatch(r"/brokers/topics/([^/]+)", path)) and data:
                for number, replicas in json.loads(data)["partitions"].items():
                    placed[name := f"{found[1]}/{number}"] = replicas
                    if name in states:
                        note(at, name, states[name])
            elif (found := _STATE.fullmatch(path)) and data:
                name, node = f"{found[1]}/{found[2]}", json.loads(data)
                if name in placed:
                    note(
                        at,
                        name,
                        PartitionState(node["leader"], node["leader_epoch"], [], node["isr"]),
                    )
        return history

    def _writes(self) -> list[Write]:
        return list(writes(WORK / ZOOKEEPER / "data/version-2"))
