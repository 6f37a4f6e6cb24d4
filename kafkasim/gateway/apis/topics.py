"""CreateTopics, DeleteTopics and CreatePartitions. On the bus, each request names one topic."""

from collections import Counter
from collections.abc import Awaitable, Callable

from kafkasim.gateway.apis.configs import check_values
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.create_partitions import CreatePartitionsRequest
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.messages.delete_topics import DeleteTopicsRequest
from kafkasim_protocol.messages.metadata import MetadataRequest

MAX_RECORDS_PER_USER_OP = 10_000  # That one request may add to the metadata log.

_METADATA_TOPIC = "__cluster_metadata"
_TOO_MUCH = (
    f"one request may make {MAX_RECORDS_PER_USER_OP:,} topics, partitions and settings in all"
)


@api(19, "CreateTopics", 2, 4)
async def create_topics(request: Struct, exchange: Exchange) -> Struct:
    async def create(topic: Struct) -> Struct:
        if topic["name"] == _METADATA_TOPIC:
            raise ApiError(Error.INVALID_REQUEST, "that is the name of the metadata log")
        try:
            message = _creation(topic, request["validate_only"])
        except ApiError:  # A name that is illegal or taken counts first.
            trial = await exchange.administer(
                CreateTopicsRequest(topic["name"], 1, 1, None, {}, validate_only=True)
            )
            if trial["error_code"]:
                return trial
            raise
        return await exchange.administer(message)

    topics = request["topics"]
    if sum(map(_records_to_create, topics)) > MAX_RECORDS_PER_USER_OP:
        refusal = outcome(Error.POLICY_VIOLATION, _TOO_MUCH)
        return {"topics": [{"name": topic["name"]} | refusal for topic in topics]}
    return {"topics": await _for_each(topics, create)}


@api(20, "DeleteTopics", 1, 5)
async def delete_topics(request: Struct, exchange: Exchange) -> Struct:
    async def delete(topic: Struct) -> Struct:
        return await exchange.administer(DeleteTopicsRequest(topic["name"]))

    return {"responses": await _for_each([{"name": n} for n in request["topic_names"]], delete)}


@api(37, "CreatePartitions", 0, 3)
async def create_partitions(request: Struct, exchange: Exchange) -> Struct:
    async def grow(topic: Struct) -> Struct:
        name, count, given = topic["name"], topic["count"], topic["assignments"]
        if count > MAX_RECORDS_PER_USER_OP:
            known = (await exchange.link.ask(MetadataRequest((name,), False))).topics
            if any(0 < len(old.partitions) < count - MAX_RECORDS_PER_USER_OP for old in known):
                raise ApiError(Error.UNKNOWN_SERVER_ERROR, _TOO_MUCH)
        assignment = None if given is None else tuple(tuple(each["broker_ids"]) for each in given)
        return await exchange.administer(
            CreatePartitionsRequest(name, count, assignment, request["validate_only"])
        )

    return {"results": await _for_each(request["topics"], grow)}


def _records_to_create(topic: Struct) -> int:
    partitions: int = len(topic["assignments"]) or max(topic["num_partitions"], 1)
    return 1 + partitions + len(topic["configs"])


def _creation(topic: Struct, validate_only: bool) -> CreateTopicsRequest:
    configs = {config["name"]: config["value"] for config in topic["configs"]}
    if None in configs.values():
        raise ApiError(Error.INVALID_CONFIG, "a setting's value cannot be null")
    check_values("topic", configs)
    sizes = (topic["num_partitions"], topic["replication_factor"])
    replicas = {each["partition_index"]: each["broker_ids"] for each in topic["assignments"]}
    numbers = range(len(topic["assignments"]))
    if replicas and sizes != (-1, -1):
        problem = "give an assignment, or a partition count and a replication factor, not both"
        raise ApiError(Error.INVALID_REQUEST, problem)
    if replicas.keys() != set(numbers):
        raise ApiError(Error.INVALID_REPLICA_ASSIGNMENT, "partitions must count up from 0")
    assignment = tuple(tuple(replicas[number]) for number in numbers) or None
    return CreateTopicsRequest(topic["name"], *sizes, assignment, configs, validate_only)


async def _for_each(
    topics: list[Struct], carry_out: Callable[[Struct], Awaitable[Struct]]
) -> list[Struct]:
    mentions = Counter(topic["name"] for topic in topics)
    results = []
    for name, topic in {topic["name"]: topic for topic in topics}.items():
        try:
            if mentions[name] > 1:
                raise ApiError(Error.INVALID_REQUEST, "the request names this topic twice")
            result = await carry_out(topic)
        except ApiError as error:
            result = outcome(error.code, error.message)
        results.append({"name": name} | result)
    return results
