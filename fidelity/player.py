"""Plays one scenario on a real cluster, from boot to report."""

import fcntl
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from fidelity.admin import GROUP, Admin, RefusedError
from fidelity.capacity import preload, size_disks
from fidelity.cases import with_offsets_topic
from fidelity.clients import make_clients
from fidelity.cluster import Cluster
from fidelity.history import chores_started, real_changes
from fidelity.metadata import Quorum, ZooKeeper
from fidelity.network import Network
from fidelity.outcome import Outcome, checkpoints
from fidelity.process import Node, wait_for
from fidelity.release import TOOLS, ZOOKEEPER, Release
from fidelity.report import RealReport
from fidelity.sandbox import WORK, sandboxed
from fidelity.snapshot import Snapshot, take_snapshot
from fidelity.stage import Stage
from fidelity.support import check_playable
from fidelity.timeline import Timeline
from kafkasim.spec.actions.cluster_changes import AddBroker
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.preflight import opening_inventory
from kafkasim.spec.scenario import Scenario
from kafkasim.world.boot import TO_SETTLE
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import OFFSETS_TOPIC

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
    lists = (path.read_text().split("\n")[:-1] for path in sorted(WORK.glob("*/classes.*")))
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
        self._patient = patient
        everyone = opening_inventory(scenario)
        actions = [step.action for step in scenario.timeline if step.action]
        for action in actions:
            action.add_to(everyone)
        self._groups = sorted(everyone.groups())
        later = [action for action in actions if isinstance(action, AddBroker)]
        self._cluster = cluster = Cluster(scenario.cluster, release, Network(everyone.nodes), later)
        self._plane = ZooKeeper(cluster) if cluster.zookeeper else Quorum(cluster, release)
        clients = make_clients(scenario, release, cluster)
        inventory = opening_inventory(scenario)
        self._stage = Stage(cluster, clients, Admin(cluster), inventory, self._plane.controller)

    def play(self) -> Outcome:
        scenario, stage = self._scenario, self._stage
        # Booting takes every processor, so clusters that run side by side take turns at it.
        with ExitStack() as turn:
            turn.enter_context(_turn("boot"))
            began = time.monotonic()
            for node in stage.nodes.values():
                node.load()
            for client in stage.clients.values():
                client.wait_until_loaded()
            size_disks(scenario, self._cluster)
            self._cluster.boot()
            try:
                self._create_topics()
            except RefusedError as error:
                return Outcome(refused=str(error), wall_seconds=round(time.monotonic() - began, 1))
            # As the simulator does. ZooKeeper's pings go by the last request, and the JVMs are
            # still compiling what they ran at boot.
            time.sleep(TO_SETTLE / SECOND)
            zero, snapshots = self._run_timeline(turn.close)
        for node in stage.nodes.values():
            node.freeze(True)  # They have no more to do, and would use the processors.
        history = self._plane.history()
        reports = {
            at: RealReport(scenario, history, seen).fields() for at, seen in snapshots.items()
        }
        brokers = self._cluster.every_broker.values()
        changes = real_changes(scenario, history, brokers, stage.admin.refusals, zero)
        started = tuple(chores_started(self._cluster.brokers, zero))
        wall_seconds = round(time.monotonic() - began, 1)
        return Outcome(reports, changes, wall_seconds=wall_seconds, started=started)

    def _create_topics(self) -> None:
        scenario, admin = self._scenario, self._stage.admin
        admin.create_topics(scenario.topics)
        for quota in scenario.quotas:
            admin.set_quota(quota)
        for name, group in scenario.groups.items():
            admin.configure(GROUP, name, group.config)
        for broker in self._cluster.brokers.values():
            wait_for(partial(self._knows, broker, len(scenario.topics)), "the topics")
        preload(scenario, admin)
        for name in self._groups if OFFSETS_TOPIC in scenario.topics else ():
            wait_for(partial(self._has_coordinator, name), "the offsets topic")

    def _has_coordinator(self, group: str) -> bool:
        if (broker := self._cluster.coordinator(group)) is None:
            return False
        stored = self._cluster.ask(broker, "offset_fetch", 7, group_id=group, topics=None)
        return stored is not None and not stored["error_code"]

    def _knows(self, broker: Node, topics: int) -> bool:
        view = self._cluster.ask(broker, "metadata", 9, topics=None)
        return view is not None and len(view["topics"]) == topics

    def _run_timeline(self, end_turn: Callable[[], None]) -> tuple[float, dict[float, Snapshot]]:
        stage = self._stage
        timeline = Timeline(self._scenario, stage, self._patient)
        timeline.at(_CLIENTS_START_UP, end_turn)
        taken: dict[float, Future[Snapshot]] = {}
        with ThreadPoolExecutor() as threads:

            def look(at: float) -> None:
                seen = (stage.cluster, stage.controller, stage.clients.values(), self._groups)
                taken[at] = threads.submit(take_snapshot, *seen)

            for at in checkpoints(self._scenario):
                # Just before, so that a step at the same time cannot spoil the view.
                timeline.at(at - 0.2, partial(look, at))
            timeline.run()
        for node in stage.nodes.values():
            node.check()
        return timeline.zero, {at: future.result() for at, future in taken.items()}
