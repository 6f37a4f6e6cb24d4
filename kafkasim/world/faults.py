"""The faults in force, and the latest that have ended."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from kafkasim.errors import InputError
from kafkasim.observe.events import FaultHealed, FaultStarted
from kafkasim.observe.snapshot import FaultSnapshot
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.faults import NetworkFault, WipeDisk
from kafkasim.world.agenda import Phase
from kafkasim.world.host import AnyHost
from kafkasim.world.impose import Effect, impose
from kafkasim.world.world import World

ENDED_FAULTS_KEPT = 200


@dataclass(eq=False)
class ActiveFault:
    id: int
    action: Fault
    nodes: tuple[str, ...]
    other_end: tuple[str, ...]
    since: int
    until: int | None
    hosts: list[AnyHost]  # Those on which it is still in force.
    effect: Effect = field(init=False)

    @property
    def likeness(self) -> object:
        """The same for two faults that do the same to the same nodes."""
        what = repr(self.action.model_dump(exclude={"target", "from_", "duration", "note"}))
        return what, self.other_end, tuple(self.hosts)

    def snapshot(self) -> FaultSnapshot:
        return FaultSnapshot(
            id=self.id,
            action=self.action,
            nodes=self.nodes,
            other_end=self.other_end,
            since=self.since,
            until=self.until,
            in_force_on=tuple(host.name for host in self.hosts),
            hits=self.effect.hits(),
        )


class Faults:
    def __init__(self, world: World) -> None:
        self._world = world
        self._last_id = 0
        # It began or ended on some hosts, and no other in force does the same.
        self.on_change: Callable[[Fault], None] = lambda fault: None
        self._alike = Counter[object]()
        self.active: dict[int, ActiveFault] = {}
        self.ended: deque[ActiveFault] = deque(maxlen=ENDED_FAULTS_KEPT)
        world.on_removal.append(lambda host: self.heal_hosts([host]))

    def all(self) -> list[ActiveFault]:
        return sorted([*self.ended, *self.active.values()], key=lambda fault: fault.id)

    def check(self, action: Fault) -> None:
        """Raises InputError if it cannot start now."""
        hosts = self._world.resolve(action.target, action.roles)
        if isinstance(action, WipeDisk):
            self._world.inventory().check_wipe(host.name for host in hosts)
        self._other_end(action)

    def start(self, action: Fault) -> ActiveFault:
        """Call it once `check` has passed."""
        world, now = self._world, self._world.loop.now
        hosts, others = world.resolve(action.target, action.roles), self._other_end(action)
        until = None if action.duration is None else now + action.duration
        nodes = tuple(host.name for host in hosts)
        self._last_id += 1
        fault = ActiveFault(self._last_id, action, nodes, tuple(others), now, until, hosts)
        others = [name for name in others if name not in nodes] or others
        self.active[fault.id] = fault
        world.emit(FaultStarted(fault.id, action.action, nodes, action.describe(nodes, others)))
        fault.effect = impose(action, world, list(hosts), fault.id)
        self._alike[likeness := fault.likeness] += 1
        if self._alike[likeness] == 1:
            self.on_change(action)
        if until is not None:
            world.agenda.add(until, Phase.HEAL, partial(self.heal, fault))
        return fault

    def get(self, fault_id: int) -> ActiveFault:
        if fault_id not in self.active:
            state = "has already ended" if 0 < fault_id <= self._last_id else "does not exist"
            raise InputError(f"fault: fault {fault_id} {state}")
        return self.active[fault_id]

    def heal(self, fault: ActiveFault, only: set[AnyHost] | None = None) -> None:
        wanted = set(fault.hosts) if only is None else only
        healed = [host for host in fault.hosts if host in wanted]
        if not healed:
            return
        self._alike[likeness := fault.likeness] -= 1
        if not self._alike[likeness]:
            del self._alike[likeness]
        fault.hosts = [host for host in fault.hosts if host not in wanted]
        if fault.hosts:
            self._alike[fault.likeness] += 1
        else:
            fault.until = self._world.loop.now
            self.ended.append(self.active.pop(fault.id))
        nodes = tuple(host.name for host in healed)
        self._world.emit(FaultHealed(fault.id, fault.action.action, nodes))
        fault.effect.undo(healed)
        if likeness not in self._alike:
            self.on_change(fault.action)

    def heal_hosts(self, hosts: list[AnyHost]) -> None:
        wanted = set(hosts)
        for fault in list(self.active.values()):
            self.heal(fault, wanted)

    def _other_end(self, action: Fault) -> list[str]:
        targets = action.from_ if isinstance(action, NetworkFault) else None
        return [host.name for host in self._world.resolve(targets)] if targets else []
