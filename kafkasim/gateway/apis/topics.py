"""CreateTopics, DeleteTopics and CreatePartitions. On the bus, each request names one topic."""

from collections import Counter
from collections.abc import Callable

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.admin import (
    AdminRequest,
    CreatePartitionsRequest,
    CreateTopicsRequest,
    DeleteTopicsRequest,
)


@api(19, "CreateTopics", 2, 4)
async def create_topics(request: Struct, exchange: Exchange) -> Struct:
    def translate(topic: Struct) -> AdminRequest:
        sizes = (topic["num_partitions"], topic["replication_factor"])
        replicas = {each["partition_index"]: each["broker_ids"] for each in topic["assignments"]}
        numbers = range(len(topic["assignments"]))
        if replicas and sizes != (-1, -1):
            problem = "give an assignment, or a partition count and a replication factor, not both"
            raise ApiError(Error.INVALID_REQUEST, problem)
        if replicas.keys() != set(numbers):
            raise ApiError(Error.INVALID_REPLICA_ASSIGNMENT, "partitions must count up from 0")
        configs = {config["name"]: config["value"] for config in topic["configs"]}
        if None in configs.values():
            raise ApiError(Error.INVALID_CONFIG, "a setting's value cannot be null")
        assignment = tuple(tuple(replicas[number]) for number in numbers) or None
        return CreateTopicsRequest(
            topic["name"], *sizes, assignment, configs, request["validate_only"]
        )

    return {"topics": await _for_each(request["topics"], translate, exchange)}


@api(20, "DeleteTopics", 1, 5)
async def delete_topics(request: Struct, exchange: Exchange) -> Struct:
    topics = [{"name": name} for name in request["topic_names"]]
    return {
        "responses": await _for_each(topics, lambda t: DeleteTopicsRequest(t["name"]), exchange)
    }


@api(37, "CreatePartitions", 0, 3)
async def create_partitions(request: Struct, exchange: Exchange) -> Struct:
    def translate(topic: Struct) -> AdminRequest:
        given = topic["assignments"]
        assignment = None if given is None else tuple(tuple(each["broker_ids"]) for each in given)
        return CreatePartitionsRequest(
            topic["name"], topic["count"], assignment, request["validate_only"]
        )

    return {"results": await _for_each(request["topics"], translate, exchange)}


async def _for_each(
    topics: list[Struct], translate: Callable[[Struct], AdminRequest], exchange: Exchange
) -> list[Struct]:
    mentions = Counter(topic["name"] for topic in topics)
    results = []
    for name, topic in {topic["name"]: topic for topic in topics}.items():
        try:
            if mentions[name] > 1:
                raise ApiError(Error.INVALID_REQUEST, "the request names this topic twice")
            result = await exchange.administer(translate(topic))
        except ApiError as error:
            result = outcome(error.code, error.message)
        results.append({"name": name} | result)
    return results
