"""The real servers of a scenario's `cluster` section."""

import time
from collections.abc import Mapping, Sequence

from fidelity.network import Network
from fidelity.process import Node, wait_for
from fidelity.release import Release
from fidelity.sandbox import WORK
from fidelity.wire import Address, Struct, WireConnection
from kafkasim.spec.cluster import BrokerSpec, ClusterSpec
from kafkasim_protocol.hashing import offsets_partition_for
from kafkasim_protocol.names import OFFSETS_TOPIC, ZOOKEEPER, broker_name, partition_name
from kafkasim_protocol.settings import broker_config

PORT = 9092
_COMBINED_CONTROLLER_PORT = 9093
_FIRST_VOTER_ID = 9001
_GLANCE = 1.0
# Memory and start-up work that a cluster this small has no use for.
_SMALL = {"log.cleaner.dedupe.buffer.size": "4000000", "metric.reporters": ""}


class Cluster:
    def __init__(
        self,
        spec: ClusterSpec,
        release: Release,
        network: Network,
        later: Sequence[BrokerSpec] = (),
    ) -> None:
        """`later` are the brokers that a step will add."""
        self.network = network
        self._release = release
        self.zookeeper: Node | None = None
        self.controllers: dict[str, Node] = {}
        plane = spec.control_plane()
        self.combined = [name for name, info in plane.items() if info.combined]
        if spec.metadata == ZOOKEEPER:
            settings = {"clientPort": PORT, "dataDir": "data", "admin.enableServer": "false"}
            self.zookeeper = self._node(ZOOKEEPER, settings | {"tickTime": 2000})
            role = {"zookeeper.connect": self._endpoint(ZOOKEEPER)}
        else:
            voters = {
                number if info.voter_id is None else info.voter_id: name
                for number, (name, info) in enumerate(plane.items(), _FIRST_VOTER_ID)
            }
            role = {
                "process.roles": "broker",
                "controller.listener.names": "CONTROLLER",
                "controller.quorum.voters": ",".join(
                    f"{number}@{self._controller_endpoint(name)}" for number, name in voters.items()
                ),
            }
            for number, name in voters.items():
                if name not in self.combined:
                    own = role | spec.config | {"process.roles": "controller"}
                    self.controllers[name] = self._server(name, number, "CONTROLLER", own)
        self.every_broker = {
            broker.id: self._server(
                broker_name(broker.id),
                broker.id,
                "PLAINTEXT",
                role | broker.settings(spec.config),
            )
            for broker in (*spec.brokers, *later)
        }
        self.brokers = {broker.id: self.every_broker[broker.id] for broker in spec.brokers}
        self.controllers |= {n.name: n for n in self.brokers.values() if n.name in self.combined}

    @property
    def control_plane(self) -> list[Node]:
        return [self.zookeeper] if self.zookeeper else list(self.controllers.values())

    @property
    def every_server(self) -> list[Node]:
        return list(dict.fromkeys([*self.control_plane, *self.every_broker.values()]))

    @property
    def bootstrap_servers(self) -> str:
        return ",".join(self._endpoint(broker.name) for broker in self.brokers.values())

    def boot(self) -> None:
        for node in self.every_server:
            node.load()
        for node in self.every_server:
            node.wait_until_loaded()
        for node in self.control_plane:
            node.start()
        if self.zookeeper:
            wait_for(lambda: self._listens(ZOOKEEPER), "ZooKeeper")
            first = next(iter(self.brokers.values()))
            first.start()  # So that it is always the first controller.
            wait_for(self.views, first.name)
        else:
            wait_for(self.quorum_leader, "the quorum to elect a leader")
        for broker in self.brokers.values():
            broker.start()
        for broker in self.brokers.values():
            self._wait_until_it_knows_all(broker)
        if self.combined:
            self._elect(self.combined[0])

    def _elect(self, name: str) -> None:
        """Which broker dies with the active controller must not be left to chance."""
        while (claim := wait_for(self.quorum_leader, "the quorum's leader"))[0] != name:
            self.controllers[claim[0]].freeze(True)
            wait_for(self.quorum_leader, "another leader of the quorum")
            self.controllers[claim[0]].freeze(False)
            time.sleep(_GLANCE)  # For it to catch up, or it could not win the next election.
        for broker in self.brokers.values():
            self._wait_until_it_knows_all(broker)

    def address(self, name: str) -> Address:
        return self.network.address(name), PORT

    def ask(self, node: Node, api: str, version: int, /, **fields: object) -> Struct | None:
        """None unless the node answers at once."""
        node.check()
        if not node.up or node.frozen:
            return None
        try:
            # A broker would answer too, with what the active controller tells it.
            find = self._controller_address if api == "describe_quorum" else self.address
            with WireConnection(find(node.name), _GLANCE) as connection:
                return connection.ask(api, version, **fields)
        except OSError:
            return None

    def views(self) -> list[Struct]:
        """The metadata of each broker that answers."""
        brokers = list(self.brokers.values())
        asked = (self.ask(broker, "metadata", 9, topics=None) for broker in brokers)
        return [view for view in asked if view]

    def leaders(self) -> dict[str, int]:
        """By partition, according to the broker that knows the latest epoch."""
        known = [
            (partition["leader_epoch"], f"{topic['name']}/{partition['partition_index']}", leader)
            for view in self.views()
            for topic in view["topics"]
            for partition in topic["partitions"]
            if (leader := partition["leader_id"]) in self.brokers
        ]
        return {name: leader for _, name, leader in sorted(known)}

    def coordinator(self, key: str, log: str = OFFSETS_TOPIC) -> Node | None:
        """By the metadata alone, as a FindCoordinator would create the offsets topic."""
        topics = (t for view in self.views() for t in view["topics"] if t["name"] == log)
        if (topic := next(topics, None)) is None:
            return None
        number = offsets_partition_for(key, len(topic["partitions"]))
        leader = self.leaders().get(partition_name(log, number))
        return None if leader is None else self.brokers[leader]

    def quorum_leader(self) -> tuple[str, int] | None:
        """Its name and epoch."""
        wanted = [{"topic_name": "__cluster_metadata", "partitions": [{"partition_index": 0}]}]
        claims = []
        for name, node in self.controllers.items():
            answer = self.ask(node, "describe_quorum", 0, topics=wanted)
            for topic in answer["topics"] if answer else ():
                if not (state := topic["partitions"][0])["error_code"]:
                    claims.append((name, state["leader_epoch"]))
        return max(claims, key=lambda claim: claim[1], default=None)

    def _wait_until_it_knows_all(self, broker: Node) -> None:
        def knows_all() -> bool:
            view = self.ask(broker, "metadata", 9, topics=[])
            return view is not None and len(view["brokers"]) == len(self.brokers)

        wait_for(knows_all, f"{broker.name} to join")
        # A client's first request, which a JVM is slow to answer the first time.
        self.ask(broker, "api_versions", 2)

    def _listens(self, name: str) -> bool:
        try:
            with WireConnection(self.address(name), _GLANCE):
                return True
        except OSError:
            return False

    def _endpoint(self, name: str) -> str:
        return f"{self.network.address(name)}:{PORT}"

    def _controller_address(self, name: str) -> Address:
        port = _COMBINED_CONTROLLER_PORT if name in self.combined else PORT
        return self.network.address(name), port

    def _controller_endpoint(self, name: str) -> str:
        return "{}:{}".format(*self._controller_address(name))

    def _server(self, name: str, number: int, listener: str, config: Mapping[str, str]) -> Node:
        own = {
            "broker.id" if self.zookeeper else "node.id": number,
            "listeners": f"{listener}://{self._endpoint(name)}",
        }
        data, named = WORK / name / "data", broker_config(config).log_dirs
        several = listener != "CONTROLLER" and len(named) > 1
        log_dirs = {each: data / f"disk{n}" if several else data for n, each in enumerate(named)}
        own["log.dirs"] = ",".join(dict.fromkeys(map(str, log_dirs.values())))
        if several and not self.zookeeper and name not in self.combined:
            own["metadata.log.dir"] = data / "metadata"  # As the model has it.
        if name in self.combined:
            own["process.roles"] = "broker,controller"
            own["listeners"] = f"{own['listeners']},CONTROLLER://{self._controller_endpoint(name)}"
        node = self._node(name, {**_SMALL, **config, **own})
        node.log_dirs = log_dirs
        return node

    def _node(self, name: str, settings: Mapping[str, object]) -> Node:
        return Node(name, self._release, self.network, ["Server"], settings)
