"""What the handlers of several requests share."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from typing import TypedDict

from kafkasim.gateway.exchange import Exchange, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.common import (
    OffsetQuery,
)
from kafkasim_protocol.messages.offset_commit import CommittedOffset, OffsetCommitResponse
from kafkasim_protocol.names import partition_name, split_partition

MAX_RECORDS_PER_USER_OP = 10_000  # That one request may add to the metadata log.
TOO_MANY_RECORDS = (
    f"one request may make {MAX_RECORDS_PER_USER_OP:,} topics, partitions and settings in all"
)
READ_COMMITTED = 1  # An isolation level.


def each_partition(
    topics: Iterable[Struct], name: str, number: str, partitions: str = "partitions"
) -> dict[str, Struct]:
    """Flatten a request's topics into its partitions, by name. The arguments are field names."""
    return {
        partition_name(topic[name], entry[number]): entry
        for topic in topics
        for entry in topic[partitions]
    }


def partition_names(topics: Iterable[Struct], name: str, numbers: str) -> tuple[str, ...]:
    names = (partition_name(topic[name], number) for topic in topics for number in topic[numbers])
    return tuple(dict.fromkeys(names))


def by_topic(
    entries: dict[str, Struct], name: str, number: str, partitions: str = "partitions"
) -> list[Struct]:
    """The reverse of `each_partition`, for a response."""
    topics: dict[str, list[Struct]] = {}
    for partition, entry in entries.items():
        topic, index = split_partition(partition)
        topics.setdefault(topic, []).append({number: index, **entry})
    return [{name: topic, partitions: found} for topic, found in topics.items()]


def only_asked_for(
    entries: dict[str, Struct], topics: list[Struct] | None, name: str, numbers: str
) -> dict[str, Struct]:
    """The entries of the partitions that a request lists. With no list, it asks for all."""
    if topics is None:
        return entries
    return {p: entries[p] for p in partition_names(topics, name, numbers) if p in entries}


def offset_queries(asked: dict[str, Struct], target: str) -> tuple[OffsetQuery, ...]:
    return tuple(
        OffsetQuery(name, entry.get("current_leader_epoch", -1), entry[target])
        for name, entry in asked.items()
    )


def errors_by_topic(errors: dict[str, int]) -> list[Struct]:
    entries = {name: {"error_code": error} for name, error in errors.items()}
    return by_topic(entries, "name", "partition_index")


class Identity(TypedDict):
    group: str
    member_id: str
    instance_id: str | None


def identity(request: Struct) -> Identity:
    """The fields with which every request of a group's member begins."""
    return Identity(
        group=request["group_id"],
        member_id=request["member_id"],
        instance_id=request.get("group_instance_id"),
    )


def named_controller(exchange: Exchange, live: set[int]) -> int:
    """With KRaft, any live broker is named as the controller, and forwards to the real one."""
    return exchange.broker if exchange.broker in live else min(live, default=-1)


class Transactional(TypedDict):
    transactional_id: str
    producer_id: int
    producer_epoch: int


def transactional(request: Struct, prefix: str = "") -> Transactional:
    """The fields by which every request of a transaction names its producer."""
    return Transactional(
        transactional_id=request[f"{prefix}transactional_id"],
        producer_id=request[f"{prefix}producer_id"],
        producer_epoch=request[f"{prefix}producer_epoch"],
    )


def fenced_since(version: int, error: int, exchange: Exchange) -> int:
    """Before that version of the request, a client does not know PRODUCER_FENCED (KIP-588)."""
    older = error == Error.PRODUCER_FENCED and exchange.version < version
    return Error.INVALID_PRODUCER_EPOCH if older else error


def abortable_since(version: int, error: int, exchange: Exchange) -> int:
    """Before that version, a client does not know TRANSACTION_ABORTABLE (KIP-890)."""
    older = error == Error.TRANSACTION_ABORTABLE and exchange.version < version
    return Error.INVALID_TXN_STATE if older else error


def offsets_to_commit(request: Struct, exchange: Exchange) -> tuple[CommittedOffset, ...]:
    offsets = tuple(
        CommittedOffset(
            partition=name,
            offset=entry["committed_offset"],
            leader_epoch=entry.get("committed_leader_epoch", -1),
            metadata=entry["committed_metadata"] or "",
        )
        for name, entry in each_partition(request["topics"], "name", "partition_index").items()
    )
    for offset in offsets:
        exchange.client.observer.committing(
            exchange.client.name, request["group_id"], offset.partition, offset.offset
        )
    return offsets


def commit_errors(offsets: Iterable[CommittedOffset], response: OffsetCommitResponse) -> Struct:
    errors = {offset.partition: response.error for offset in offsets}
    errors |= dict.fromkeys(response.unknown_partitions, Error.UNKNOWN_TOPIC_OR_PARTITION)
    errors |= dict.fromkeys(response.metadata_too_large, Error.OFFSET_METADATA_TOO_LARGE)
    return {"topics": errors_by_topic(errors)}


async def for_each_topic(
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
