"""DescribeCluster."""

from kio.schema.errors import ErrorCode

from kafkasim.gateway.apis.common import named_controller
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.describe_cluster import DescribeClusterRequest

_BROKER_ENDPOINTS, _CONTROLLER_ENDPOINTS = 1, 2


@api("DescribeCluster", key=60, oldest=0, newest=2)
async def describe_cluster(request: Struct, exchange: Exchange) -> Struct:
    kind = request.get("endpoint_type", _BROKER_ENDPOINTS)
    if kind == _CONTROLLER_ENDPOINTS:
        return outcome(ErrorCode.mismatched_endpoint_type, "this is a broker, not a controller")
    if kind != _BROKER_ENDPOINTS:
        return outcome(ErrorCode.unsupported_endpoint_type, f"there is no type of endpoint {kind}")
    response = await exchange.link.ask(DescribeClusterRequest())
    fenced = {broker.broker_id: broker.fenced for broker in response.brokers}
    live = {broker for broker in fenced if not fenced[broker]}
    nodes = exchange.directory.nodes(
        fenced if request.get("include_fenced_brokers") else sorted(live)
    )
    return outcome(response.error) | {
        "cluster_id": exchange.directory.cluster_id,
        "controller_id": named_controller(exchange, live),
        "brokers": [
            n | {"broker_id": n["node_id"], "is_fenced": fenced[n["node_id"]]} for n in nodes
        ],
    }
