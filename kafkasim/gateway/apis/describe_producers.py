"""DescribeProducers. On the bus, each request names one partition."""

from kafkasim.gateway.apis.common import (
    by_topic,
    partition_names,
)
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.describe_producers import DescribeProducersRequest
from kafkasim_protocol.names import topic_name_problem, topic_of


@api("DescribeProducers", key=61, oldest=0, newest=0)
async def describe_producers(request: Struct, exchange: Exchange) -> Struct:
    entries: dict[str, Struct] = {}
    for name in partition_names(request["topics"], "name", "partition_indexes"):
        if problem := topic_name_problem(topic_of(name)):
            entries[name] = {"error_code": Error.INVALID_TOPIC_EXCEPTION, "error_message": problem}
            continue
        response = await exchange.link.ask(DescribeProducersRequest(name))
        producers = [producer._asdict() for producer in response.producers]
        entries[name] = {"error_code": response.error, "active_producers": producers}
    return {"topics": by_topic(entries, "name", "partition_index")}
