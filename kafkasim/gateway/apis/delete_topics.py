"""DeleteTopics. On the bus, each request names one topic."""

from kafkasim.gateway.apis.common import for_each_topic
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.messages.delete_topics import DeleteTopicsRequest


@api("DeleteTopics", key=20, oldest=1, newest=5)
async def delete_topics(request: Struct, exchange: Exchange) -> Struct:
    async def delete(topic: Struct) -> Struct:
        return await exchange.administer(DeleteTopicsRequest(topic["name"]))

    return {
        "responses": await for_each_topic([{"name": n} for n in request["topic_names"]], delete)
    }
