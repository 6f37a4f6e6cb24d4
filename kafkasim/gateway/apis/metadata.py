"""Metadata."""

from kio.schema.errors import ErrorCode

from kafkasim.gateway.apis.common import named_controller
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.metadata import MetadataRequest, TopicMetadata
from kafkasim_protocol.names import INTERNAL_TOPICS, NO_LEADER


@api("Metadata", key=3, oldest=0, newest=13)
async def metadata(request: Struct, exchange: Exchange) -> Struct:
    asked = request["topics"]
    if exchange.version == 0 and not asked:
        asked = None
    ids = [topic["topic_id"] for topic in asked or () if any(topic.get("topic_id", ()))]
    if exchange.version < 12 and (ids or any(topic["name"] is None for topic in asked or ())):
        refusal = {"error_code": Error.INVALID_REQUEST}
        return {"topics": [topic | refusal | {"name": topic["name"] or ""} for topic in asked]}
    names = tuple(dict.fromkeys(topic["name"] or "" for topic in asked or ()))
    may_create = request.get("allow_auto_topic_creation", True)
    response = await exchange.link.ask(
        MetadataRequest(None if asked is None or ids else names, may_create)
    )
    brokers = exchange.directory.nodes(response.brokers)
    live = {broker["node_id"] for broker in brokers}
    topics = [_topic(topic, live, exchange) for topic in response.topics]
    if response.error:  # Clients look for it in the topics.
        topics = [{"error_code": response.error, "name": name} for name in names]
    elif ids:
        known = {topic["topic_id"]: topic for topic in topics}
        unknown = {"error_code": Error.UNKNOWN_TOPIC_ID, "name": None}
        topics = [known.get(uuid, unknown | {"topic_id": uuid}) for uuid in dict.fromkeys(ids)]
    return {
        "brokers": brokers,
        "cluster_id": exchange.directory.cluster_id,
        "controller_id": named_controller(exchange, live),
        "topics": topics,
    }


def _topic(topic: TopicMetadata, live: set[int], exchange: Exchange) -> Struct:
    partitions = [
        {
            "error_code": 0 if state.leader in live else Error.LEADER_NOT_AVAILABLE,
            "partition_index": number,
            "leader_id": state.leader if state.leader in live else NO_LEADER,
            "leader_epoch": state.leader_epoch,
            "replica_nodes": state.replicas,
            "isr_nodes": state.isr,
            "offline_replicas": [replica for replica in state.replicas if replica not in live],
        }
        for number, state in enumerate(topic.partitions)
    ]
    if exchange.version == 0:
        partitions = [_without_offline_replicas(partition, live) for partition in partitions]
    return {
        "error_code": topic.error,
        "name": topic.name,
        "topic_id": exchange.directory.topic_id(topic.topic_id),
        "is_internal": topic.name in INTERNAL_TOPICS,
        "partitions": partitions,
    }


def _without_offline_replicas(partition: Struct, live: set[int]) -> Struct:
    if not partition["offline_replicas"]:
        return partition
    return partition | {
        "error_code": partition["error_code"] or ErrorCode.replica_not_available,
        "replica_nodes": [replica for replica in partition["replica_nodes"] if replica in live],
        "isr_nodes": [replica for replica in partition["isr_nodes"] if replica in live],
    }
