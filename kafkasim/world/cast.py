"""Who and what a run has, for checking names before anything is touched."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from kafkasim.errors import InputError, suggestion
from kafkasim_protocol.names import broker_name

SERVERS = ("broker", "controller", "zookeeper")
CLIENTS = ("producer", "consumer")
EXTERNAL = "external"  # The role of a real client.
ANY_NODE = (*SERVERS, *CLIENTS, EXTERNAL)
PLURALS = {
    "brokers": ("broker",),
    "controllers": ("controller",),
    "servers": SERVERS,
    "clients": (*CLIENTS, EXTERNAL),
}


@dataclass(frozen=True)
class Part:
    role: str
    family: str | None = None  # The name that a client's instances share.
    rack: str | None = None
    group: str | None = None
    log_dirs: tuple[str, ...] = ()


@dataclass
class Cast:
    parts: dict[str, Part] = field(default_factory=dict)
    topics: set[str] = field(default_factory=set)
    cluster_config: dict[str, str] = field(default_factory=dict)

    def with_role(self, *roles: str) -> list[str]:
        return [name for name, part in self.parts.items() if part.role in roles]

    def candidates(self, target: str) -> list[str]:
        """The nodes that a target stands for or, if that depends on the moment, could."""
        if target in self.parts:
            return [target]
        if target == "controller":
            return self.with_role("controller") or self.with_role("broker")
        if target == "zookeeper":
            raise InputError("target: there is no zookeeper, because cluster.metadata is kraft")
        if re.fullmatch(r"controller(s|-[0-9]+)", target) and "zookeeper" in self.parts:
            cause = "under ZooKeeper a broker is the controller; the target controller finds it"
            raise InputError(f"target: there is no {target}: {cause}")
        if target in PLURALS:
            return self.with_role(*PLURALS[target])
        selector, colon, argument = target.partition(":")
        if selector in ("leader", "follower") and colon:
            self.check_partition(argument)
            return self.with_role("broker")
        if not colon:
            selector, argument = "family", target
        elif selector not in ("rack", "group"):
            known = "leader:, follower:, rack: and group:"
            raise InputError(f"target: {selector}: is no selector; the selectors are {known}")
        if found := [n for n, part in self.parts.items() if getattr(part, selector) == argument]:
            return found
        if colon:
            names = {getattr(part, selector) or "" for part in self.parts.values()}
            raise InputError(
                f"target: there is no {selector} {argument}{suggestion(argument, names)}"
            )
        hint = suggestion(target, [*self.parts, *PLURALS, "controller"])
        raise InputError(f"target: there is no node {target}{hint}")

    def check_targets(
        self, targets: Iterable[str], roles: tuple[str, ...], action: str
    ) -> list[str]:
        names = [name for target in targets for name in self.candidates(target)]
        for name in names:
            if (role := self.parts[name].role) not in roles:
                kinds = " or a ".join(roles)
                role = "real client" if role == EXTERNAL else role
                raise InputError(f"target: {action} applies to a {kinds}, and {name} is a {role}")
        return names

    def check_topic(self, topic: str) -> None:
        if topic not in self.topics:
            hint = suggestion(topic, sorted(self.topics))
            raise InputError(f"UNKNOWN_TOPIC_OR_PARTITION: there is no topic {topic}{hint}")

    def check_partition(self, partition: str) -> None:
        if not re.fullmatch(r".+/[0-9]+", partition):
            raise InputError(f"target: {partition} is not a partition, which is written orders/0")
        self.check_topic(partition.rpartition("/")[0])

    def check_broker(self, broker_id: int, field: str) -> None:
        if broker_name(broker_id) not in self.parts:
            raise InputError(f"{field}: there is no broker {broker_id}")
