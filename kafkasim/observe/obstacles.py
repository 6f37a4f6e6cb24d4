"""What the faults in force keep nodes from doing, as of one snapshot."""

from collections.abc import Iterable
from itertools import chain

from kafkasim.errors import listing
from kafkasim.observe.snapshot import ClusterSnapshot
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.faults import FailRequests, Isolate, SlowDisk, SlowNetwork
from kafkasim_actors.kernel.link import Impairment


def is_obstacle(fault: Fault) -> bool:
    """Whether it stops something outright. The others only slow things down."""
    if isinstance(fault, SlowNetwork):
        return fault.loss == 1
    if isinstance(fault, FailRequests):
        return fault.count is None and fault.probability in (None, 1)
    return not isinstance(fault, SlowDisk)


class Obstacles:
    def __init__(self, cluster: ClusterSnapshot | None = None) -> None:
        self.frozen: frozenset[str] = frozenset()
        self._cuts: dict[str, list[Impairment]] = {}  # From every other node, by target.
        self._cuts_between: dict[str, list[Impairment]] = {}  # By either end.
        self._refusals: list[tuple[tuple[str, ...], FailRequests]] = []
        self.no_controller = ""  # Why no controller can be in charge, if none can.
        if cluster is None:
            return
        self.frozen = frozenset(name for name, node in cluster.nodes.items() if node.frozen)
        for fault in cluster.faults_in_force:
            action, targets = fault.action, set(fault.in_force_on)
            others = frozenset(fault.other_end) or None
            if not is_obstacle(action):
                continue
            if isinstance(action, Isolate):
                self._add(Impairment(targets, others, one_way=action.one_way))
            elif isinstance(action, SlowNetwork):
                self._add(Impairment(targets, others, even_among_targets=True))
            elif isinstance(action, FailRequests):
                self._refusals.append((fault.in_force_on, action))
        self.no_controller = self._why_no_controller(cluster)

    def _add(self, cut: Impairment) -> None:
        index = self._cuts_between if cut.others else self._cuts
        for node in cut.targets.union(cut.others or ()):
            index.setdefault(node, []).append(cut)

    @property
    def absent(self) -> bool:
        return not (self.frozen or self.on_the_network or self.no_controller)

    @property
    def on_the_network(self) -> bool:
        """Whether `cut` or `refusal` can find anything."""
        return bool(self._cuts or self._cuts_between or self._refusals)

    def cut(self, one: str, other: str) -> bool:
        """A cut in either direction stops a request or its answer."""
        if not (self._cuts or self._cuts_between):
            return False
        between = min((self._cuts_between.get(end, []) for end in (one, other)), key=len)
        cuts = chain(self._cuts.get(one, ()), self._cuts.get(other, ()), between)
        return any(cut.affects(one, other) or cut.affects(other, one) for cut in cuts)

    def refusal(self, server: str, api: str, topic: str, client: str) -> str | None:
        """The error with which a fault answers every such request."""
        for servers, fault in self._refusals:
            if (
                server in servers
                and fault.api_name in (None, api)
                and fault.topic in (None, topic)
                and (fault.client is None or fault.client.removeprefix("client:") == client)
            ):
                return fault.error
        return None

    def _why_no_controller(self, cluster: ClusterSnapshot) -> str:
        if keeper := cluster.zookeeper:
            if not keeper.up or keeper.frozen:
                return f"ZooKeeper was {'frozen' if keeper.up else 'down'}"
            brokers = [node.name for node in cluster.brokers.values() if node.up]
            return "no broker could reach ZooKeeper" if self._alone(keeper.name, brokers) else ""
        voters = cluster.controllers
        running = [name for name, node in voters.items() if node.up and not node.frozen]
        if len(voters) == 1 and not running:
            ((name, node),) = voters.items()
            return f"the only controller, {name}, was {'frozen' if node.up else 'down'}"
        wiped = [name for name in running if (s := voters[name].state) and s.role == "observer"]
        running = [name for name in running if name not in wiped]
        reached = (sum(not self.cut(one, other) for other in running) for one in running)
        if 2 * max(reached, default=0) <= len(voters):
            no_vote = f", with {listing(wiped)} wiped and unable to vote" if wiped else ""
            return (
                f"no majority of the {len(voters)} controllers could reach each other{no_vote},"
                " so the quorum could not elect a leader"
            )
        brokers = [node.name for node in cluster.brokers.values() if node.up]
        if all(self._alone(name, brokers) for name in running):
            return f"no broker could reach {listing(running)}"
        return ""

    def _alone(self, node: str, others: Iterable[str]) -> bool:
        cuts = [self.cut(node, other) for other in others]
        return bool(cuts) and all(cuts)
