"""DescribeTransactions. On the bus, each request names one transactional id."""

from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.describe_transactions import DescribeTransactionsRequest
from kafkasim_protocol.names import split_partition


@api("DescribeTransactions", key=65, oldest=0, newest=0)
async def describe_transactions(request: Struct, exchange: Exchange) -> Struct:
    states = [await _describe(name, exchange) for name in request["transactional_ids"]]
    return {"transaction_states": states}


async def _describe(name: str, exchange: Exchange) -> Struct:
    response = await exchange.link.ask(DescribeTransactionsRequest(name))
    topics: dict[str, list[int]] = {}
    for topic, number in map(split_partition, response.partitions):
        topics.setdefault(topic, []).append(number)
    return {
        "error_code": response.error,
        "transactional_id": name,
        "transaction_state": response.state,
        "transaction_timeout": response.timeout_ms,
        "transaction_start_time": response.start_timestamp,
        "producer_id": response.producer_id,
        "producer_epoch": response.producer_epoch,
        "topics": [{"topic": topic, "partitions": numbers} for topic, numbers in topics.items()],
    }
