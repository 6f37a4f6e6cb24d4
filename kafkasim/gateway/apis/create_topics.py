"""CreateTopics. On the bus, each request names one topic."""

from kafkasim.gateway.apis.common import MAX_RECORDS_PER_USER_OP, TOO_MANY_RECORDS, for_each_topic
from kafkasim.gateway.apis.configs import ask_for_configs, check_values
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import broker_resource
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.messages.describe_configs import TOPIC_CONFIG, DescribedConfig
from kafkasim_protocol.settings.names import TOPIC_SYNONYMS

_METADATA_TOPIC = "__cluster_metadata"


@api("CreateTopics", key=19, oldest=2, newest=7)
async def create_topics(request: Struct, exchange: Exchange) -> Struct:
    created: dict[str, CreateTopicsRequest] = {}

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
        result = await exchange.administer(message)
        if not result["error_code"]:
            created[message.topic] = message
        return result

    topics = request["topics"]
    if await exchange.compute(sum, map(_records_to_create, topics)) > MAX_RECORDS_PER_USER_OP:
        refusal = outcome(Error.POLICY_VIOLATION, TOO_MANY_RECORDS)
        refusals = ({"name": topic["name"]} | refusal for topic in topics)
        return {"topics": await exchange.compute(list, refusals)}
    results = await for_each_topic(topics, create)
    if created and exchange.version >= 5:
        try:
            defaults = await ask_for_configs(broker_resource(exchange.broker), exchange)
        except ApiError as error:
            return {"topics": [r | {"topic_config_error_code": error.code} for r in results]}
        for result in results:
            if message := created.get(result["name"]):
                result |= _description(message, defaults, exchange)
    return {"topics": results}


def _description(
    message: CreateTopicsRequest, defaults: dict[str, DescribedConfig], exchange: Exchange
) -> Struct:
    """What the new topic is like (KIP-525), or would be if the request only validates."""

    def size(given: int, setting: str) -> int:
        return given if given > 0 else int(defaults[setting].synonyms[0].value or -1)

    inherited = {name: defaults[synonym].synonyms[0] for name, synonym in TOPIC_SYNONYMS.items()}
    values = {name: (config.value, config.source) for name, config in inherited.items()}
    values |= {name: (text, TOPIC_CONFIG) for name, text in message.configs.items()}
    assigned = message.assignment
    made = exchange.directory.metadata.topics.get(message.topic)
    return {
        "topic_id": exchange.directory.topic_id(made.topic_id if made else -1),
        "num_partitions": size(len(assigned or ()) or message.num_partitions, "num.partitions"),
        "replication_factor": size(
            len(assigned[0]) if assigned else message.replication_factor,
            "default.replication.factor",
        ),
        "configs": [
            {"name": name, "value": text, "config_source": source}
            for name, (text, source) in sorted(values.items())
        ],
    }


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
