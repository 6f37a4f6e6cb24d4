"""The brokers and the topics, with the settings that they have at one moment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kafkasim.spec.actions.cluster_changes import AddBroker
from kafkasim.spec.cluster import ClusterSpec
from kafkasim.spec.reading.configs import given
from kafkasim_protocol.names import broker_name
from kafkasim_protocol.settings import (
    BrokerConfig,
    broker_config,
    is_dynamic,
    topic_config,
)
from kafkasim_protocol.settings.names import TOPIC_SYNONYMS
from kafkasim_protocol.settings.values import attribute

MIN_ISR = "min.insync.replicas"
_DEFAULTS = BrokerConfig()


class Brokers:
    """Each broker's settings: its file, then the cluster's dynamic defaults, then its own."""

    def __init__(self, cluster: ClusterSpec) -> None:
        self._cluster = cluster
        self._kraft = cluster.metadata == "kraft"
        self._static = {broker_name(b.id): b.settings(cluster.config) for b in cluster.brokers}
        # KIP-966: the first KRaft controller makes its own minimum the cluster's default.
        self._shared = {MIN_ISR: cluster.config.get(MIN_ISR, "1")} if self._kraft else {}
        self._own: dict[str, dict[str, str]] = defaultdict(dict)
        self._values: dict[str, dict[Any, list[str]]] = {}
        self.configs: dict[str, BrokerConfig] = {}
        self.most = 0  # That there have been at one time.
        self._read(self._static)

    def values(self, setting: str) -> dict[Any, list[str]]:
        """Each value that a setting has, with the brokers that have it."""
        if setting not in self._values:
            found = self._values[setting] = {}
            for name, config in self.configs.items():
                found.setdefault(getattr(config, attribute(setting)), []).append(name)
        return self._values[setting]

    def add(self, broker: AddBroker) -> None:
        self._static[broker_name(broker.id)] = broker.settings(self._cluster.config)
        self._read([broker_name(broker.id)])

    def remove(self, name: str) -> None:
        if len(self.configs) > 1:
            self.configs.pop(name, None)
            self._values.clear()

    def configure(self, names: list[str], changes: Mapping[str, str | None], by_role: bool) -> None:
        """With `by_role`, the change is for just one of these brokers, and a run decides which."""
        everywhere = len(names) == len(self.configs) and not (by_role and names[1:])
        if not all(map(is_dynamic, given(changes))):
            return
        if self._kraft and MIN_ISR in changes and not (everywhere and changes[MIN_ISR]):
            return
        if everywhere:
            self._shared = given({**self._shared, **changes})
        else:
            self._own |= {name: given({**self._own[name], **changes}) for name in names}
        self._read(names)

    def _read(self, names: Iterable[str]) -> None:
        self._values.clear()
        for name in names:
            self.configs[name] = broker_config(self._static[name] | self._shared | self._own[name])
        self.most = max(self.most, len(self.configs))


class Topic:
    def __init__(self, partitions: int, factor: int, automatic: bool = False) -> None:
        self.partitions = partitions
        self.automatic = automatic
        self.config: dict[str, str] = {}
        self.overrides: dict[str, Any] = {}  # The config, parsed.
        self._factor = factor
        self._placed: dict[int, list[str]] = {}  # The controller places the others.
        # How many of those each broker holds, and how many have each number of replicas.
        self._holders: dict[str, int] = defaultdict(int)
        self._sizes: dict[int, int] = defaultdict(int)

    @property
    def replication_factor(self) -> int:
        """That of the partition with the fewest replicas."""
        sizes = [size for size, count in self._sizes.items() if count]
        return min(sizes if len(self._placed) >= self.partitions else [*sizes, self._factor])

    def replicas(self, partition: int | None) -> list[str] | None:
        """The brokers of a partition, or of them all. None if they could be any."""
        if partition is not None:
            return self._placed.get(partition)
        if len(self._placed) < self.partitions:
            return None
        return [broker for broker, count in self._holders.items() if count]

    def place(self, partition: int, replicas: Sequence[int]) -> None:
        if partition in self._placed:
            self._count(self._placed[partition], -1)
        self._placed[partition] = [broker_name(replica) for replica in replicas]
        self._count(self._placed[partition], 1)

    def _count(self, brokers: list[str], change: int) -> None:
        self._sizes[len(brokers)] += change
        for broker in brokers:
            self._holders[broker] += change

    def configure(self, changes: Mapping[str, str | None]) -> None:
        config = given({**self.config, **changes})
        parsed = topic_config(_DEFAULTS, config)
        self.config = config
        self.overrides = {n: getattr(parsed, attribute(n)) for n in config if n in TOPIC_SYNONYMS}
