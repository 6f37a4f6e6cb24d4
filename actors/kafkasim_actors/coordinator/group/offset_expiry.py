"""When committed offsets expire (KIP-211)."""

from contextlib import suppress

from kafkasim_actors.coordinator.group.group import ClassicGroup, GroupState
from kafkasim_protocol.consumer_protocol import PROTOCOL_TYPE, decode_subscription
from kafkasim_protocol.metadata.image import GroupImage
from kafkasim_protocol.names import topic_of


def expired_offsets(group: ClassicGroup, stored: GroupImage, cutoff: int) -> tuple[str, ...]:
    """The partitions whose offsets have been out of use since the timestamp `cutoff`."""
    offsets = stored.offsets.get(group.name, {})
    old = tuple(partition for partition, (_, when) in offsets.items() if when <= cutoff)
    if group.state is GroupState.EMPTY:
        if group.name not in stored.groups:
            return old  # It has only ever been used to store offsets.
        return tuple(offsets) if stored.groups[group.name].timestamp <= cutoff else ()
    if old and group.state is GroupState.STABLE and group.protocol_type == PROTOCOL_TYPE:
        with suppress(ValueError):
            metadata = (member.metadata(group.protocol) for member in group.members.values())
            subscribed = {topic for data in metadata for topic in decode_subscription(data).topics}
            return tuple(partition for partition in old if topic_of(partition) not in subscribed)
    return ()
