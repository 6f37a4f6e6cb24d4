"""CreateTopics. On the bus, each request names one topic."""

from kafkasim.gateway.apis.common import (
    MAX_RECORDS_PER_USER_OP,
    TOO_MANY_RECORDS,
    check_values,
    for_each_topic,
)
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest

_METADATA_TOPIC = "__cluster_metadata"


@api("CreateTopics", key=19, oldest=2, newest=4)
async def create_topics(request: Struct, exchange: Exchange) -> Struct:
    async def create(topic: Struct) -> Struct:
        if topic["name"] == _METADATA_TOPIC:
            raise ApiError(Error.INVALID_REQUEST, "that is the name of the metadata log")
        try:
            message = _creation(topic, request["validate_only"])
        except ApiError:  # A name that is illegal or taken counts first.
            trial = await exchange.administer(
                CreateTopicsRequest(
                    topic=topic["name"],
                    num_partitions=1,
                    replication_factor=1,
                    assignment=None,
                    configs={},
                    validate_only=True,
                )
            )
            if trial["error_code"]:
                return trial
            raise
        return await exchange.administer(message)

    topics = request["topics"]
    if sum(map(_records_to_create, topics)) > MAX_RECORDS_PER_USER_OP:
        refusal = outcome(Error.POLICY_VIOLATION, TOO_MANY_RECORDS)
        return {"topics": [{"name": topic["name"]} | refusal for topic in topics]}
    return {"topics": await for_each_topic(topics, create)}


def _records_to_create(topic: Struct) -> int:
    partitions: int = len(topic["assignments"]) or max(topic["num_partitions"], 1)
    return 1 + partitions + len(topic["configs"])


def _creation(topic: Struct, validate_only: bool) -> CreateTopicsRequest:
    configs = {config["name"]: config["value"] for config in topic["configs"]}
    if None in configs.values():
        raise ApiError(Error.INVALID_CONFIG, "a setting's value cannot be null")
    check_values("topic", configs)
    partitions, factor = topic["num_partitions"], topic["replication_factor"]
    replicas = {each["partition_index"]: each["broker_ids"] for each in topic["assignments"]}
    numbers = range(len(topic["assignments"]))
    if replicas and (partitions, factor) != (-1, -1):
        problem = "give an assignment, or a partition count and a replication factor, not both"
        raise ApiError(Error.INVALID_REQUEST, problem)
    if replicas.keys() != set(numbers):
        raise ApiError(Error.INVALID_REPLICA_ASSIGNMENT, "partitions must count up from 0")
    assignment = tuple(tuple(replicas[number]) for number in numbers) or None
    return CreateTopicsRequest(
        topic=topic["name"],
        num_partitions=partitions,
        replication_factor=factor,
        assignment=assignment,
        configs=configs,
        validate_only=validate_only,
    )
