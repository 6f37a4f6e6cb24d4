"""Draws random fault schedules."""

from dataclasses import dataclass
from random import Random

from kafkasim.errors import InputError, suggestion
from kafkasim.observe.report import Data
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.catalog import ACTIONS
from kafkasim.spec.clients import ProcessorSpec, ProducerSpec
from kafkasim.spec.inventory import CLIENTS, Inventory
from kafkasim.spec.preflight import opening_inventory
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import MS, SECOND

FAULTS: dict[str, type[Fault]] = {
    name: action for name, action in ACTIONS.items() if issubclass(action, Fault)
}
_WEIGHT_OF_ROLE = {
    "broker": 6,
    "controller": 2,
    "zookeeper": 2,
    "producer": 1,
    "consumer": 1,
    "processor": 3,
}
_WEIGHT_OF_FAULT = {"crash": 3, "isolate": 4, "freeze": 2}
# Either side of a broker's session, the replica lag time and a consumer's session.
_LENGTHS = [(0.2, 3), (3, 12), (3, 12), (12, 35), (12, 35), (35, 60)]
# What befalls a whole zone. Disks and requests fail on one node at a time.
_RACK_FAULTS = ("crash", "stop", "freeze", "isolate", "slow_network", "power_loss")
_SHARE_ON_RACKS = 0.3
_SHARE_ON_COORDINATORS = 0.25
_GROUP_APIS = ["OffsetCommit", "OffsetCommit", "OffsetFetch", "Heartbeat", "JoinGroup", "SyncGroup"]
_TRANSACTION_APIS = ["EndTxn", "EndTxn", "InitProducerId", "TxnOffsetCommit"]
_GROUP_ERRORS = ["NOT_COORDINATOR", "COORDINATOR_NOT_AVAILABLE", "COORDINATOR_LOAD_IN_PROGRESS"]
_ERRORS = ["REQUEST_TIMED_OUT", "NOT_LEADER_OR_FOLLOWER", "disconnect"]
# No broker answers a fetch with REQUEST_TIMED_OUT, and a Java consumer would die of it.
_FETCH_ERRORS = ["KAFKA_STORAGE_ERROR", "NOT_LEADER_OR_FOLLOWER", "disconnect"]


@dataclass(frozen=True)
class Storm:
    """The faults that a schedule may hold. Each strikes one node or, with `racks`, one rack."""

    kinds: tuple[str, ...] = tuple(FAULTS)
    overlap: int = 2
    max_faults: int = 6
    recovery: int = 30 * SECOND  # For how long a healed fault still counts towards the overlap.
    racks: bool = False

    def __post_init__(self) -> None:
        for kind in self.kinds:
            if kind not in FAULTS:
                hint = suggestion(kind, FAULTS) or f"; the faults are {', '.join(FAULTS)}"
                raise InputError(f"--faults: there is no fault called {kind}{hint}")

    def draw(self, scenario: Scenario, random: Random) -> list[Data]:
        """Timeline entries that all start within the scenario's duration."""
        inventory = opening_inventory(scenario)
        kinds = [kind for kind in self.kinds if _targets(kind, "broker", inventory)]
        if not kinds:
            inventory.check_wipe(inventory.voters)
        ids = _transactional_ids(scenario) if inventory.coordinator == "brokers" else []
        spans: list[tuple[int, int]] = []
        steps = []
        starts = [
            random.randrange(scenario.duration) for _ in range(random.randint(1, self.max_faults))
        ]
        for start in sorted(start // MS * MS for start in starts):
            if sum(end > start for _, end in spans) >= self.overlap:
                continue
            length = round(random.uniform(*random.choice(_LENGTHS)) * 10) * 100 * MS
            spans.append((start, start + length + self.recovery))
            times = {"at": format_duration(start), "duration": format_duration(length)}
            steps.append(times | self._fault(kinds, inventory, ids, random))
        return steps

    def _fault(
        self, kinds: list[str], inventory: Inventory, ids: list[str], random: Random
    ) -> Data:
        (kind,) = random.choices(kinds, [_WEIGHT_OF_FAULT.get(k, 1) for k in kinds])
        racks = _racks(inventory) if self.racks and kind in _RACK_FAULTS else []
        if racks and random.random() < _SHARE_ON_RACKS:
            target = f"rack:{random.choice(racks)}"
            # A zone that is cut off keeps the links within it.
            details = {} if kind == "isolate" else _details(kind, target, inventory, random)
            return {"action": kind, "target": target} | details
        groups = sorted(inventory.groups()) if inventory.coordinator == "brokers" else []
        for selector, names, apis, errors in (
            ("coordinator", groups, _GROUP_APIS, _GROUP_ERRORS),
            ("transaction-coordinator", ids, _TRANSACTION_APIS, [*_GROUP_ERRORS, "disconnect"]),
        ):
            if names and kind != "fail_disk" and random.random() < _SHARE_ON_COORDINATORS:
                target = f"{selector}:{random.choice(names)}"
                details = _details(kind, target, inventory, random)
                if kind == "fail_requests":
                    details |= {"api": random.choice(apis), "error": random.choice(errors)}
                return {"action": kind, "target": target} | details
        roles = [role for role in FAULTS[kind].roles if inventory.with_role(role)]
        if kind == "fail_requests":
            roles = ["broker"]
        (role,) = random.choices(roles, [_WEIGHT_OF_ROLE[role] for role in roles])
        target = random.choice(_targets(kind, role, inventory))
        return {"action": kind, "target": target} | _details(kind, target, inventory, random)


def _transactional_ids(scenario: Scenario) -> list[str]:
    writers: dict[str, ProducerSpec | ProcessorSpec] = {**scenario.producers, **scenario.processors}
    return [
        spec.config["transactional.id"] + name.removeprefix(family)
        for family, spec in writers.items()
        if "transactional.id" in spec.config
        for name in spec.names(family)
    ]


def _targets(kind: str, role: str, inventory: Inventory) -> list[str]:
    """The node with the only copy of the metadata cannot be wiped."""
    spared = list(inventory.voters) if kind == "wipe_disk" and len(inventory.voters) == 1 else []
    return [name for name in inventory.with_role(role) if name not in spared]


def _racks(inventory: Inventory) -> list[str]:
    """None if all the brokers share one, since nothing is meant to outlive that."""
    of_brokers = {inventory.nodes[name].rack for name in inventory.with_role("broker")}
    servers = inventory.with_role("broker") + inventory.with_role("controller")
    racks = dict.fromkeys(inventory.nodes[name].rack for name in servers)
    return [rack for rack in racks if rack] if len(of_brokers) > 1 else []


def _details(kind: str, target: str, inventory: Inventory, random: Random) -> Data:
    match kind:
        case "isolate":
            servers = [
                n for n, info in inventory.nodes.items() if info.role not in CLIENTS and n != target
            ]
            others = [
                {},
                {"from": "servers"},
                {"from": "servers"},
                {"from": random.choice(servers or ["clients"])},
            ]
            return random.choice(others) | ({"one_way": True} if random.random() < 0.2 else {})
        case "slow_network":
            return random.choice(
                [
                    {"latency": f"{random.choice([20, 100, 500, 2000])}ms", "jitter": "10ms"},
                    {"loss": random.choice([0.05, 0.2, 0.5])},
                    {"bandwidth": f"{random.choice([5, 50, 500])}kB/s"},
                ]
            )
        case "slow_disk":
            return {"latency": f"{random.choice([20, 200, 2000])}ms"}
        case "fail_disk":
            return {"dir": random.choice(inventory.nodes[target].log_dirs)}
        case "fail_requests":
            api = random.choice(["Produce", "Produce", "Fetch"])
            return {
                "api": api,
                "error": random.choice(_FETCH_ERRORS if api == "Fetch" else _ERRORS),
                "probability": random.choice([0.1, 0.5, 1]),
                "after_write": random.random() < 0.5,
            }
    return {}
