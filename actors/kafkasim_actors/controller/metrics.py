"""What a controller measures of itself, as Kafka's JMX metrics do."""

from kafkasim_actors.snapshots import ControllerMetrics
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import LogRecord, PartitionRecord
from kafkasim_protocol.names import NO_LEADER


def controller_metrics(image: MetadataImage, unclean_elections: int) -> ControllerMetrics:
    """Kafka's ControllerMetadataMetrics."""
    states, active = image.partitions.values(), len(image.unfenced_brokers())
    return ControllerMetrics(
        active_brokers=active,
        fenced_brokers=len(image.brokers) - active,
        topics=len(image.topics),
        partitions=len(states),
        offline_partitions=sum(state.leader == NO_LEADER for state in states),
        not_on_preferred_leader=sum(state.leader != state.replicas[0] for state in states),
        unclean_elections=unclean_elections,
    )


def is_unclean_election(image: MetadataImage, record: LogRecord) -> bool:
    """Of a record that is about to be applied."""
    return (
        isinstance(record, PartitionRecord)
        and record.unclean
        and image.partitions[record.name].leader != record.leader
    )
