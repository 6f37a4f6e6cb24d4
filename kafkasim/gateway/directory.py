"""What real clients need to know of a cluster, and the bus has no use for."""

from collections.abc import Iterable

from kafkasim.addresses import with_port
from kafkasim.gateway.wire import Struct
from kafkasim.ids import cluster_id
from kafkasim.world.world import World
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.names import topic_id_in, topic_uuid


class Directory:
    def __init__(self, world: World, host: str) -> None:
        self._world = world
        self._host = host
        self.ports: dict[int, int] = {}
        self.cluster_id = cluster_id(world.loop.epoch_ms)

    def topic_id(self, number: int) -> bytes:
        return topic_uuid(self._world.loop.epoch_ms, number) if number >= 0 else bytes(16)

    def topic_number(self, uuid: bytes) -> int:
        """The reverse of `topic_id`; -1 for a UUID that is not of this run."""
        number = topic_id_in(uuid)
        return number if self.topic_id(number) == uuid else -1

    def topic_name(self, uuid: bytes) -> str | None:
        return self.metadata.topic_names.get(self.topic_number(uuid))

    @property
    def metadata(self) -> MetadataImage:
        """What the controller has committed, for the names behind topic ids."""
        return self._world.committed.metadata

    def nodes(self, brokers: Iterable[int]) -> list[Struct]:
        """The endpoints of these brokers, leaving out any that has been removed."""
        hosts = self._world.brokers
        return [
            {"node_id": b, "host": self._host, "port": self.ports[b], "rack": hosts[b].info.rack}
            for b in brokers
            if b in self.ports and b in hosts
        ]

    @property
    def addresses(self) -> dict[int, str]:
        return {broker: with_port(self._host, self.ports[broker]) for broker in sorted(self.ports)}
