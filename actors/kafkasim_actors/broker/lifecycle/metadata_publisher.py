"""Applies the controller's records to this broker's view, and then to its replicas."""

from functools import lru_cache

from kafkasim_actors.broker.context import BrokerContext
from kafkasim_actors.broker.log_manager import LogManager
from kafkasim_actors.broker.replication.replica_manager import ReplicaManager
from kafkasim_actors.kernel.time import MICROSECOND, MS
from kafkasim_protocol.codec import decode_body
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import (
    ConfigRecord,
    MetadataRecord,
    PartitionRecord,
    RemoveTopicRecord,
)


@lru_cache(maxsize=2)
def _decoded(records: tuple[bytes, ...]) -> tuple[MetadataRecord, ...]:
    """All brokers get the same bytes. In a large cluster, their copies would be half its memory."""
    return tuple(map(decode_body, records))


_NEW_LOGS_AT_ONCE = 2000
# A leader acts on a handover up to this much before or after its successor does. If after, it
# meanwhile acknowledges acks=1 writes that nobody will fetch.
_MOST_LAG = 20 * MS


class MetadataPublisher:
    """Kafka's BrokerMetadataPublisher."""

    def __init__(self, context: BrokerContext, logs: LogManager, replicas: ReplicaManager) -> None:
        self._context = context
        self._logs = logs
        self._replicas = replicas
        self._changed: dict[str, None] = {}
        self._deleted_topics: list[str] = []
        self._reconfigure = False
        self._started = False
        self._lagging = False

    def start(self) -> None:
        """Until the logs are loaded, what it hears only piles up."""
        self._started = True
        self.publish()

    def apply(self, snapshot: bool, records: tuple[bytes, ...]) -> None:
        context, changed = self._context, self._changed
        replaced = context.image.topics if snapshot else {}
        if snapshot:
            context.image = MetadataImage()
            changed |= dict.fromkeys(self._logs.logs)  # Some of these may be strays by now.
            self._reconfigure = True
        broker, logs = context.broker_id, self._logs.logs
        for record in _decoded(records):
            if isinstance(record, PartitionRecord):
                if broker in record.replicas or (logs and record.name in logs):
                    changed[record.name] = None
                    if not self._lagging and self._deposes(record):
                        self._lagging = True
                        lag = context.process.random.randrange(-_MOST_LAG, _MOST_LAG)
                        context.process.call_later(max(lag, 0), self._catch_up)
            elif isinstance(record, RemoveTopicRecord):
                changed |= {p.name: None for p in context.image.partitions_of(record.name)}
                self._deleted_topics.append(record.name)
                self._reconfigure = True
            elif isinstance(record, ConfigRecord):
                self._reconfigure = True
            context.image.apply(record)
        for name, topic in replaced.items():
            now = context.image.topics.get(name)
            if now is None or now.topic_id != topic.topic_id:
                self._deleted_topics.append(name)
        self.publish()

    def _deposes(self, record: PartitionRecord) -> bool:
        held = self._replicas.partitions.get(record.name)
        return bool(held and held.leadership) and record.leader != self._context.broker_id

    def _catch_up(self) -> None:
        self._lagging = False
        self.publish()

    def publish(self) -> None:
        if not self._started or self._lagging:
            return
        context = self._context
        registration = context.image.brokers.get(context.broker_id)
        changed, self._changed = self._changed, {}
        # It follows at once, even while it waits for its last session to expire. But metadata from
        # before its registration could name its last process as a leader.
        registered = context.epoch >= 0 and not (
            registration and registration.epoch < context.epoch
        )
        if not registered:
            states = filter(None, map(context.image.partitions.get, list(changed)))
            led = [state.name for state in states if state.leader == context.broker_id]
            self._changed = {name: changed.pop(name) for name in led}
        # As in Kafka, a broker knows of a wide topic before it has made all its logs. A service
        # that runs the clock can then answer others meanwhile.
        if registered and len(changed) > _NEW_LOGS_AT_ONCE:
            new = [n for n in changed if n not in self._logs.logs and n in context.image.partitions]
            self._changed = {name: changed.pop(name) for name in new[_NEW_LOGS_AT_ONCE:]}
            if self._changed:
                context.process.call_later(MICROSECOND, self.publish)
        deleted, self._deleted_topics = self._deleted_topics, []
        reconfigure, self._reconfigure = self._reconfigure, False
        if reconfigure:
            context.reconfigure()
            self._replicas.raise_min_isr()
        self._replicas.apply_metadata(changed, deleted)
        if reconfigure:
            self._replicas.apply_configs()
            for topic in [t for t in context.topic_metrics if t not in context.image.topics]:
                del context.topic_metrics[topic]
