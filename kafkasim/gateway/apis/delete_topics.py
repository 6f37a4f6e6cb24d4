"""DeleteTopics, by name or by id. On the bus, each request names one topic."""

from kafkasim.gateway.apis.common import for_each_topic
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.delete_topics import DeleteTopicsRequest


@api("DeleteTopics", key=20, oldest=1, newest=6)
async def delete_topics(request: Struct, exchange: Exchange) -> Struct:
    directory = exchange.directory

    async def delete(topic: Struct) -> Struct:
        known = directory.metadata.topics.get(topic["name"])
        topic_id = directory.topic_id(known.topic_id if known else -1)
        result = await exchange.administer(DeleteTopicsRequest(topic["name"]))
        return result | {"topic_id": topic_id}

    named, refused = [{"name": name} for name in request.get("topic_names", ())], []
    for topic in request.get("topics", ()):
        name, topic_id = topic["name"], topic["topic_id"]
        if (name is not None) == any(topic_id):
            refused.append(topic | outcome(Error.INVALID_REQUEST, "give a topic's name or its id"))
            continue
        if name is None:
            name = directory.topic_name(topic_id)
        if name is None:
            refused.append(topic | outcome(Error.UNKNOWN_TOPIC_ID))
        else:
            named.append({"name": name})
    return {"responses": refused + await for_each_topic(named, delete)}
