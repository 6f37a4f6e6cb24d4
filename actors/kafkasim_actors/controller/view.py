"""The metadata as the controller's rules see it."""

from collections.abc import Iterable

from kafkasim_actors.controller.election import Election, change_partition
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord
from kafkasim_protocol.names import NO_LEADER, partition_name, topic_of
from kafkasim_protocol.settings import TopicConfig


class View:
    """Good for one decision: it does not follow later changes of settings.

    `brokers` are registrations that this decision is about to write.
    """

    def __init__(
        self, image: MetadataImage, static: dict[str, str], brokers: Iterable[BrokerRecord] = ()
    ) -> None:
        self.image = image
        self.static = static
        self.zookeeper = image.controller.zookeeper
        self.config = image.broker_config(static)
        self.brokers = image.brokers | {broker.broker_id: broker for broker in brokers}
        self._offline = {
            (b.broker_id, p) for b in self.brokers.values() for p in b.offline_partitions
        }
        self._topic_configs: dict[str, TopicConfig] = {}

    def partition(self, name: str) -> PartitionRecord:
        if name not in self.image.partitions:
            raise ApiError(Error.UNKNOWN_TOPIC_OR_PARTITION, f"there is no partition {name}")
        return self.image.partitions[name]

    def topic_config(self, topic: str) -> TopicConfig:
        if topic not in self._topic_configs:
            self._topic_configs[topic] = self.image.topic_config(self.config, topic)
        return self._topic_configs[topic]

    def can_serve(self, broker_id: int, partition: str) -> bool:
        broker = self.brokers.get(broker_id)
        return bool(broker and broker.active) and (broker_id, partition) not in self._offline

    def _leads_while_stopping(self, state: PartitionRecord) -> bool:
        """Under ZooKeeper one that has found no successor leads on, whatever else changes."""
        broker = self.brokers.get(state.leader) if self.zookeeper else None
        return bool(
            broker
            and not broker.fenced
            and state.leader in state.isr
            and (state.leader, state.name) not in self._offline
        )

    def change(
        self,
        target: PartitionRecord,
        election: Election | None = None,
        unclean_shutdown: int = NO_LEADER,
    ) -> list[PartitionRecord]:
        """The record, if any, that moves a partition towards `target`."""
        old = self.image.partitions[target.name]
        config = self.topic_config(topic := topic_of(old.name))
        if election is None:
            unclean = config.unclean_leader_election_enable
            election = Election.UNCLEAN if unclean else Election.ONLINE
        # ReplicationControlManager.getTopicEffectiveMinIsr: never more than partition 0's replicas.
        first = self.image.partitions[partition_name(topic, 0)]
        min_isr = min(config.min_insync_replicas, len(first.replicas))
        stays = old.leader if self._leads_while_stopping(target) else None
        new = change_partition(
            old,
            target,
            can_lead=lambda broker: self.can_serve(broker, old.name) or broker == stays,
            min_isr=min_isr,
            election=election,
            unclean_shutdown=unclean_shutdown,
            zookeeper=self.zookeeper,
        )
        return [new] if new else []
