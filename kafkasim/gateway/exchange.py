"""How an API declares itself, and what its handler is given."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from kafkasim.gateway.clients import Client
from kafkasim.gateway.directory import Directory
from kafkasim.gateway.link import Link
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import NO_REPLY, Error
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.names import partition_name, split_partition

MAX_MESSAGE_LENGTH = 1000


@dataclass(frozen=True)
class Exchange:
    """One request's surroundings."""

    version: int
    broker: int
    connection: int
    client: Client
    link: Link
    directory: Directory
    warn: Callable[[str], None]  # Into the service's log.

    async def administer(self, request: AdminRequest) -> Struct:
        error, message = await self.link.ask(request)
        # What a broker says when it cannot reach the controller.
        return outcome(Error.REQUEST_TIMED_OUT if error in NO_REPLY else error, message)


# A future lets the next request be read meanwhile. None is for a request that wants no reply.
Answer = Struct | asyncio.Future[Struct] | None
Handler = Callable[[Struct, Exchange], Awaitable[Answer]]
H = TypeVar("H", bound=Handler)


class Api(NamedTuple):
    name: str
    versions: range
    handler: Handler


APIS: dict[int, Api] = {}


def api(key: int, name: str, oldest: int, newest: int) -> Callable[[H], H]:
    def register(handler: H) -> H:
        APIS[key] = Api(name, range(oldest, newest + 1), handler)
        return handler

    return register


def outcome(error: int, message: str = "") -> Struct:
    text = (message or Error(error).name)[:MAX_MESSAGE_LENGTH] if error else None
    return {"error_code": error, "error_message": text}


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
