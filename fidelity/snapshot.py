"""What can only be seen while the cluster runs: its logs, high watermarks and groups."""

import re
import struct
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from fidelity.cluster import Cluster
from fidelity.history import generations
from fidelity.logs import Segments
from fidelity.process import Node
from kafkasim_protocol.names import OFFSETS_TOPIC, split_partition

_EARLIEST = -2
_ANY_REPLICA = -2  # Kafka's id for debugging, which a follower answers too.
_GROUP_METADATA_KEY = 2
# A GroupMetadataValue begins with its version, its protocol type and its generation.
_GENERATION = re.compile(rb".{3,4}consumer(.{4})", re.DOTALL)


@dataclass
class Replica:
    segments: Segments
    log_start_offset: int | None = None
    high_watermark: int | None = None
    last_stable_offset: int | None = None


@dataclass
class Group:
    state: str
    members: int
    generation: int | None
    committed: dict[str, int]
    seen_at: float
    coordinator: str
    protocol: str | None  # None until the group is made.


@dataclass
class Snapshot:
    """What did not answer is left out."""

    time: float
    controller: tuple[str, int] | None
    replicas: dict[str, dict[int, Replica]] = field(default_factory=dict)
    groups: dict[str, Group] = field(default_factory=dict)
    running: set[str] = field(default_factory=set)
    gave_up: set[str] = field(default_factory=set)
    brokers: set[int] = field(default_factory=set)  # Those that belong to the cluster.


def take_snapshot(
    cluster: Cluster,
    controller: Callable[[], tuple[str, int] | None],
    clients: Iterable[Node],
    groups: Iterable[str],
) -> Snapshot:
    snapshot = Snapshot(time.time(), None)
    for node in clients:
        if node.running:
            snapshot.running.add(node.name)
        elif node.up or node.gave_up:  # Nobody told it to end.
            snapshot.gave_up.add(node.name)
    snapshot.brokers = set(brokers := dict(cluster.brokers))
    for number, broker in brokers.items():
        for folder in broker.folder.glob("data/**/[!_]*-[0-9]*"):
            if folder.name.rpartition("-")[2].isdigit():
                name = "/".join(folder.name.rsplit("-", 1))
                snapshot.replicas.setdefault(name, {})[number] = Replica(Segments.read(folder))
    snapshot.controller = controller()
    for name, replicas in snapshot.replicas.items():
        for number, replica in replicas.items():
            _ask_offsets(cluster, brokers[number], name, replica)
    for name in groups:
        if group := _ask_group(cluster, name):
            snapshot.groups[name] = group
    return snapshot


def _ask_offsets(cluster: Cluster, broker: Node, partition: str, replica: Replica) -> None:
    topic, number = split_partition(partition)
    wanted = [{"name": topic, "partitions": [{"partition_index": number, "timestamp": _EARLIEST}]}]
    listed = cluster.ask(broker, "list_offsets", 5, replica_id=_ANY_REPLICA, topics=wanted)
    if not listed or (first := listed["topics"][0]["partitions"][0])["error_code"]:
        return
    replica.log_start_offset = first["offset"]
    place = {"partition": number, "fetch_offset": first["offset"], "partition_max_bytes": 1}
    fetched = cluster.ask(broker, "fetch", 11, topics=[{"topic": topic, "partitions": [place]}])
    if fetched and not (answer := fetched["responses"][0]["partitions"][0])["error_code"]:
        replica.high_watermark = answer["high_watermark"]
        replica.last_stable_offset = answer["last_stable_offset"]


def _ask_group(cluster: Cluster, name: str) -> Group | None:
    if (broker := cluster.coordinator(name)) is None:
        return None
    described = cluster.ask(broker, "describe_groups", 5, groups=[name])
    stored = cluster.ask(broker, "offset_fetch", 7, group_id=name, topics=None)
    if not described or not stored or stored["error_code"]:
        return None
    committed = {
        f"{topic['name']}/{partition['partition_index']}": partition["committed_offset"]
        for topic in stored["topics"]
        for partition in topic["partitions"]
    }
    seen = partial(Group, committed=committed, seen_at=time.time(), coordinator=broker.name)
    if not cluster.zookeeper:
        newer = cluster.ask(broker, "consumer_group_describe", 0, group_ids=[name])
        if not newer:
            return None
        if not (group := newer["groups"][0])["error_code"]:
            members, epoch = len(group["members"]), group["group_epoch"]
            return seen(group["group_state"], members, epoch, protocol="consumer")
    if (group := described["groups"][0])["error_code"]:
        return None
    if group["group_state"] == "Dead":
        return seen("Empty", 0, 0, protocol=None)
    # No request gives the generation of a classic group to an outsider.
    if group["group_state"] == "Stable":
        generation = _stored_generation(broker, name)
    elif group["group_state"] == "PreparingRebalance":
        left = rf"rebalance group {re.escape(name)} in state \w+ with old generation (\d+)"
        generation = next(map(int, reversed(re.findall(left, broker.log.read_text()))), None)
    else:
        logged = generations(cluster.every_broker.values())
        own = [(at, value[0]) for at, path, value in logged if path == f"groups.{name}.generation"]
        generation = max(own, default=(0, 0))[1]
    return seen(group["group_state"], len(group["members"]), generation, protocol="classic")


def _stored_generation(coordinator: Node, group: str) -> int | None:
    """A stable group's is in its last record. The brokers' own logs would give a later one, if
    the coordinator has lost records and gone back."""
    key = struct.pack(">hh", _GROUP_METADATA_KEY, len(group.encode())) + group.encode()
    folders = coordinator.folder.glob(f"data/**/{OFFSETS_TOPIC}-*")
    values = [r.value for each in folders for r in Segments.read(each).records() if r.key == key]
    found = _GENERATION.match(values[-1] or b"") if values else None
    return int.from_bytes(found[1]) if found else None
