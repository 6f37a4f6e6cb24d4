"""Plays one scenario on a real cluster, from boot to report."""

import fcntl
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from fidelity.cases import is_compared, with_offsets_topic
from fidelity.clients import client_specs, make_clients
from fidelity.cluster import Cluster
from fidelity.metadata import History, Quorum, ZooKeeper
from fidelity.network import Network
from fidelity.outcome import Outcome, checkpoints
from fidelity.process import Node, wait_for
from fidelity.release import TOOLS, ZOOKEEPER, Release
from fidelity.report import RealReport
from fidelity.sandbox import WORK, sandboxed
from fidelity.snapshot import Snapshot, take_snapshot
from fidelity.support import check_playable
from fidelity.timeline import Timeline
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.preflight import opening_inventory
from kafkasim.spec.scenario import Scenario
from kafkasim.world.boot import TO_SETTLE
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.errors import Error
from kafkasim_protocol.names import NO_LEADER, OFFSETS_TOPIC

_WARM_UP = Path(__file__).with_name("scenarios") / "warm-up.yaml"
_CLIENTS_START_UP = 5


def play(scenario: Scenario, release: Release, keep: Path | None = None) -> Outcome:
    """`keep` is a folder for the nodes' logs and the clients' notes."""
    check_playable(scenario)
    prepare(release)
    return sandboxed(_play, scenario.to_data(), release, keep and keep.resolve())


def prepare(release: Release) -> None:
    metadata = "zookeeper" if release.version == ZOOKEEPER else "kraft"
    with _turn("install"):
        release.install()
        if not release.class_archive.exists():
            scenario = load_scenario(_WARM_UP, overrides=[f"cluster.metadata={metadata}"])
            release.archive_classes(sandboxed(_classes_used, with_offsets_topic(scenario), release))


@contextmanager
def _turn(purpose: str) -> Iterator[None]:
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / f"{purpose}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _classes_used(data: dict[str, object], release: Release) -> list[str]:
    _Player(load_scenario(data), release, patient=True).play()
    lists = (path.read_text().split("\n")[:-1] for path in WORK.glob("*/classes"))
    return list(dict.fromkeys(line.split(" id: ")[0] for lines in lists for line in lines))


def _play(data: dict[str, object], release: Release, keep: Path | None) -> Outcome:
    try:
        return _Player(load_scenario(data), release).play()
    finally:
        if keep:
            shutil.copytree(WORK, keep, ignore=shutil.ignore_patterns("data"), dirs_exist_ok=True)


class _Player:
    def __init__(self, scenario: Scenario, release: Release, patient: bool = False) -> None:
        self._scenario = scenario
        self._release = release
        self._patient = patient
        inventory = opening_inventory(scenario)
        self._groups = sorted({info.group for info in inventory.nodes.values() if info.group})
        names = dict.fromkeys([*inventory.nodes, *(name for name, _, _ in client_specs(scenario))])
        self._cluster = Cluster(scenario.cluster, release, Network(names))
        self._clients: dict[str, Node] = make_clients(scenario, release, self._cluster)

    def play(self) -> Outcome:
        # Booting takes every processor, so clusters that run side by side take turns at it.
        with ExitStack() as turn:
            turn.enter_context(_turn("boot"))
            began = time.monotonic()
            for client in self._clients.values():
                client.load()
            for client in self._clients.values():
                client.wait_until_loaded()
            self._cluster.boot()
            if refusal := self._create_topics():
                return Outcome(refused=refusal, wall_seconds=round(time.monotonic() - began, 1))
            cluster = self._cluster
            if cluster.zookeeper:  # Pings go by the last request, so pause as the simulator does.
                time.sleep(TO_SETTLE / SECOND)
            plane = ZooKeeper(cluster) if cluster.zookeeper else Quorum(cluster, self._release)
            zero, snapshots = self._run_timeline(plane, turn.close)
        history = plane.history()
        reports = {
            at: RealReport(self._scenario, history, snapshot).fields()
            for at, snapshot in snapshots.items()
        }
        changes = _leader_changes(history, zero, max(s.time for s in snapshots.values()))
        leaders = {
            name: each for name, each in changes.items() if is_compared(name, self._scenario)
        }
        return Outcome(reports, leaders, wall_seconds=round(time.monotonic() - began, 1))

    def _create_topics(self) -> str | None:
        """Returns the error, if a topic is refused."""
        cluster = self._cluster
        topics = [
            {
                "name": name,
                "num_partitions": -1 if spec.assignment else spec.partitions or -1,
                "replication_factor": -1 if spec.assignment else spec.replication_factor or -1,
                "assignments": [
                    {"partition_index": number, "broker_ids": replicas}
                    for number, replicas in enumerate(spec.assignment or ())
                ],
                "configs": [{"name": key, "value": value} for key, value in spec.config.items()],
            }
            for name, spec in self._scenario.topics.items()
        ]
        made = cluster.administer("create_topics", 5, topics=topics, timeout=60_000)["topics"]
        if errors := [Error(topic["error_code"]).name for topic in made if topic["error_code"]]:
            return errors[0]
        for broker in cluster.brokers.values():
            wait_for(partial(self._knows, broker, len(made)), "the topics")
        for group in self._groups if OFFSETS_TOPIC in self._scenario.topics else ():
            wait_for(partial(self._has_coordinator, group), "the offsets topic")
        return None

    def _has_coordinator(self, group: str) -> bool:
        if (broker := self._cluster.coordinator(group)) is None:
            return False
        stored = self._cluster.ask(broker, "offset_fetch", 7, group_id=group, topics=None)
        return stored is not None and not stored["error_code"]

    def _knows(self, broker: Node, topics: int) -> bool:
        view = self._cluster.ask(broker, "metadata", 9, topics=None)
        return view is not None and len(view["topics"]) == topics

    def _run_timeline(
        self, plane: Quorum | ZooKeeper, end_turn: Callable[[], None]
    ) -> tuple[float, dict[float, Snapshot]]:
        cluster, clients = self._cluster, self._clients
        timeline = Timeline(self._scenario, cluster, clients, plane.controller, self._patient)
        timeline.at(_CLIENTS_START_UP, end_turn)
        taken: dict[float, Future[Snapshot]] = {}
        with ThreadPoolExecutor() as threads:

            def look(at: float) -> None:
                seen = (cluster, plane.controller, clients.values(), self._groups)
                taken[at] = threads.submit(take_snapshot, *seen)

            for at in checkpoints(self._scenario):
                # Just before, so that a step at the same time cannot spoil the view.
                timeline.at(at - 0.2, partial(look, at))
            timeline.run()
        for node in (*cluster.servers, *clients.values()):
            node.check()
        return timeline.zero, {at: future.result() for at, future in taken.items()}


def _leader_changes(
    history: History, zero: float, end: float
) -> dict[str, list[tuple[float, int | None]]]:
    leaders = {name: state.leader for name, state in history.partitions_at(zero).items()}
    changes: dict[str, list[tuple[float, int | None]]] = {}
    for at, name, state in history.partitions:
        if zero < at <= end and state.leader != leaders.get(name):
            leaders[name] = state.leader
            leader = None if state.leader == NO_LEADER else state.leader
            changes.setdefault(name, []).append((round(at - zero, 1), leader))
    return changes
