"""Applies a scenario's timeline to real processes, in real time."""

import sched
import shutil
import signal
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count

from fidelity import HarnessError
from fidelity.clients import client_specs, order
from fidelity.cluster import Cluster
from fidelity.process import Node
from kafkasim.spec.actions.base import Action, Fault
from kafkasim.spec.actions.client_changes import CONSOLE_PRODUCER, Produce
from kafkasim.spec.actions.faults import Freeze, Isolate, Stop, WipeDisk
from kafkasim.spec.actions.topic_changes import SetConfig
from kafkasim.spec.inventory import ANY_NODE
from kafkasim.spec.preflight import opening_inventory
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import broker_name

LATEST = 1.0  # Seconds by which a step may be late before the run is worthless.
_TOPIC, _SET, _DELETE = 2, 0, 1

Undo = Callable[[], None]


class Timeline:
    def __init__(
        self,
        scenario: Scenario,
        cluster: Cluster,
        clients: dict[str, Node],
        controller: Callable[[], tuple[str, int] | None],
        patient: bool,
    ) -> None:
        self._cluster = cluster
        self._patient = patient
        self._controller = controller
        self._nodes = {node.name: node for node in cluster.servers} | clients
        self._inventory = opening_inventory(scenario)
        self._duration = scenario.duration / SECOND
        self._order = count()
        self.zero = time.time()
        self._steps = sched.scheduler(lambda: time.time() - self.zero)
        for name, _, spec in client_specs(scenario):
            self.at(spec.start / SECOND, clients[name].start)
            if spec.stop is not None:
                self.at(spec.stop / SECOND, partial(clients[name].end, signal.SIGTERM))
        for step in scenario.timeline:
            if step.action:
                self.at(step.at / SECOND, partial(self._apply, step.at, step.action))

    def at(self, moment: float, step: Callable[[], object]) -> None:
        def on_time() -> None:
            if (late := time.time() - self.zero - moment) > LATEST and not self._patient:
                raise HarnessError(f"the machine is too busy: {late:.1f} s late at {moment:g} s")
            step()

        if moment <= self._duration:
            self._steps.enterabs(moment, next(self._order), on_time)

    def run(self) -> None:
        self._steps.run()

    def _apply(self, now: int, action: Action) -> None:
        if isinstance(action, Produce):
            self._nodes[CONSOLE_PRODUCER].tell(order(action))
        elif isinstance(action, SetConfig):
            self._set_config(action)
        else:
            assert isinstance(action, Fault)
            for undo in self._impose(action):
                if action.duration:
                    self.at((now + action.duration) / SECOND, undo)

    def _impose(self, fault: Fault) -> list[Undo]:
        names = self._resolve(fault.target, fault.roles)
        nodes = [self._nodes[name] for name in names]
        if isinstance(fault, Isolate):
            others = set(self._resolve(fault.from_) if fault.from_ else self._nodes) - set(names)
            links = [(name, other) for name in names for other in others]
            back = [] if fault.one_way else [(other, name) for name, other in links]
            return [self._cluster.network.cut(links + back)]
        if isinstance(fault, Freeze):
            for node in nodes:
                node.freeze(True)
            return [partial(node.freeze, False) for node in nodes]
        for node in nodes:
            node.end(signal.SIGTERM if isinstance(fault, Stop) else signal.SIGKILL)
        for node in nodes:
            if isinstance(fault, WipeDisk):
                node.wait_until_gone()
                shutil.rmtree(node.folder / "data")
            if fault.duration:
                node.load()
        return [node.start for node in nodes]

    def _resolve(self, targets: Iterable[str], roles: tuple[str, ...] = ANY_NODE) -> list[str]:
        names = []
        for target in targets:
            if target == "controller":
                found = (self._controller() or [None])[0]
            elif target.startswith("leader:"):
                leader = self._cluster.leaders().get(target.removeprefix("leader:"))
                found = None if leader is None else broker_name(leader)
            elif target.startswith("coordinator:"):
                node = self._cluster.coordinator(target.removeprefix("coordinator:"))
                found = node.name if node else None
            elif not target.startswith(("follower:", "client:")):
                names += self._inventory.candidates(target, roles)
                continue
            else:
                found = None
            if found is None:
                raise HarnessError(f"the harness finds no node for the target {target}")
            names.append(found)
        return list(dict.fromkeys(names))

    def _set_config(self, action: SetConfig) -> None:
        changes = [
            {"name": name, "config_operation": _DELETE if value is None else _SET, "value": value}
            for name, value in action.config.items()
        ]
        resource = {"resource_type": _TOPIC, "resource_name": action.topic, "configs": changes}
        answer = self._cluster.administer("incremental_alter_configs", 1, resources=[resource])
        if (outcome := answer["responses"][0])["error_code"]:
            raise HarnessError(f"set_config was refused: {outcome['error_message']}")
