"""Which replica a consumer should read from (KIP-392)."""

from collections.abc import Mapping

from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_protocol.metadata.records import BrokerRecord


def follower_in_rack(
    leadership: Leadership, brokers: Mapping[int, BrokerRecord], rack: str, offset: int
) -> int | None:
    """Kafka's RackAwareReplicaSelector. None if the leader is to serve the consumer itself.

    Only a follower that is in sync and holds the offset will do (findPreferredReadReplica). Any
    other would send the consumer straight back.
    """
    state = leadership.state
    near = {each for each in state.isr if each in brokers and brokers[each].rack == rack}
    if state.leader in near:
        return None
    able = [
        (follower.end_offset, follower.caught_up_at, follower.broker_id)
        for follower in leadership.followers.values()
        if follower.broker_id in near
        and follower.end_offset >= offset
        and not (follower.session and follower.session.known_start_offset(state.name) > offset)
    ]
    return max(able)[-1] if able else None
