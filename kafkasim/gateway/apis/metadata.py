"""Finding one's way: Metadata, DescribeCluster and FindCoordinator."""

from kio.schema.errors import ErrorCode

from kafkasim.gateway.apis.produce import refuse_transactions
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.describe_cluster import DescribeClusterRequest
from kafkasim_protocol.messages.find_coordinator import FindCoordinatorRequest
from kafkasim_protocol.messages.metadata import MetadataRequest, TopicMetadata
from kafkasim_protocol.names import NO_LEADER

_GROUP, _TRANSACTION = 0, 1
_BROKER_ENDPOINTS, _CONTROLLER_ENDPOINTS = 1, 2
_NO_NODE = {"node_id": -1, "host": "", "port": -1}


@api(3, "Metadata", 0, 12)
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
    if response.error:  # These versions have no place for an error but the topics.
        topics = [{"error_code": response.error, "name": name} for name in names]
    elif ids:
        known = {topic["topic_id"]: topic for topic in topics}
        unknown = {"error_code": Error.UNKNOWN_TOPIC_ID, "name": None}
        topics = [known.get(uuid, unknown | {"topic_id": uuid}) for uuid in dict.fromkeys(ids)]
    return {
        "brokers": brokers,
        "cluster_id": exchange.directory.cluster_id,
        "controller_id": _forwarder(exchange, live),
        "topics": topics,
    }


@api(60, "DescribeCluster", 0, 2)
async def describe_cluster(request: Struct, exchange: Exchange) -> Struct:
    kind = request.get("endpoint_type", _BROKER_ENDPOINTS)
    if kind == _CONTROLLER_ENDPOINTS:
        return outcome(ErrorCode.mismatched_endpoint_type, "this is a broker, not a controller")
    if kind != _BROKER_ENDPOINTS:
        return outcome(ErrorCode.unsupported_endpoint_type, f"there is no type of endpoint {kind}")
    response = await exchange.link.ask(DescribeClusterRequest())
    fenced = dict(response.brokers)
    live = {broker for broker in fenced if not fenced[broker]}
    nodes = exchange.directory.nodes(
        fenced if request.get("include_fenced_brokers") else sorted(live)
    )
    return outcome(response.error) | {
        "cluster_id": exchange.directory.cluster_id,
        "controller_id": _forwarder(exchange, live),
        "brokers": [
            n | {"broker_id": n["node_id"], "is_fenced": fenced[n["node_id"]]} for n in nodes
        ],
    }


@api(10, "FindCoordinator", 0, 4)
async def find_coordinator(request: Struct, exchange: Exchange) -> Struct:
    kind = request.get("key_type", _GROUP)
    if exchange.version < 4:
        return await _coordinator(request["key"], kind, exchange)
    keys = request["coordinator_keys"]
    return {
        "coordinators": [{"key": key} | await _coordinator(key, kind, exchange) for key in keys]
    }


async def _coordinator(key: str, kind: int, exchange: Exchange) -> Struct:
    if kind == _TRANSACTION:
        return refuse_transactions(exchange) | _NO_NODE
    if kind != _GROUP:
        return outcome(Error.INVALID_REQUEST, "only groups have coordinators") | _NO_NODE
    response = await exchange.link.ask(FindCoordinatorRequest(key))
    if nodes := exchange.directory.nodes([response.broker]):
        return outcome(0) | nodes[0]
    return outcome(response.error or Error.COORDINATOR_NOT_AVAILABLE) | _NO_NODE


def _forwarder(exchange: Exchange, live: set[int]) -> int:
    """With KRaft, any live broker is named as the controller, and forwards to the real one."""
    return exchange.broker if exchange.broker in live else min(live, default=-1)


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
