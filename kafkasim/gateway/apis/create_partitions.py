"""CreatePartitions. On the bus, each request names one topic."""

from kafkasim.gateway.apis.common import MAX_RECORDS_PER_USER_OP, TOO_MANY_RECORDS, for_each_topic
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.create_partitions import CreatePartitionsRequest
from kafkasim_protocol.messages.metadata import MetadataRequest


@api("CreatePartitions", key=37, oldest=0, newest=3)
async def create_partitions(request: Struct, exchange: Exchange) -> Struct:
    async def grow(topic: Struct) -> Struct:
        name, count, given = topic["name"], topic["count"], topic["assignments"]
        if count > MAX_RECORDS_PER_USER_OP:
            known = (
                await exchange.link.ask(MetadataRequest((name,), allow_auto_topic_creation=False))
            ).topics
            if any(0 < len(old.partitions) < count - MAX_RECORDS_PER_USER_OP for old in known):
                raise ApiError(Error.UNKNOWN_SERVER_ERROR, TOO_MANY_RECORDS)
        assignment = None if given is None else tuple(tuple(each["broker_ids"]) for each in given)
        return await exchange.administer(
            CreatePartitionsRequest(name, count, assignment, request["validate_only"])
        )

    return {"results": await for_each_topic(request["topics"], grow)}
