"""Errors planted in a server's answers."""

from dataclasses import dataclass
from random import Random
from typing import Any

from kafkasim_protocol.messages.apis import api_name
from kafkasim_protocol.names import topic_of


@dataclass(eq=False)
class RequestFault:
    api: str | None
    error: int | None  # None disconnects.
    count: int | None
    probability: float | None
    topic: str | None
    client: str | None
    after_write: bool
    random: Random
    hits: int = 0

    def strikes(self, request: Any, client: str) -> bool:
        if (
            self.hits == self.count
            or self.api not in (None, api_name(type(request)))
            or self.client not in (None, client)
            or (self.topic is not None and self.topic not in _topics_named(request))
            or (self.probability is not None and self.random.random() >= self.probability)
        ):
            return False
        self.hits += 1
        return True


def _topics_named(request: Any) -> list[str]:
    topics = [topic_of(entry.partition) for entry in getattr(request, "partitions", ())]
    return [*topics, *(getattr(request, "topics", None) or ()), getattr(request, "topic", "")]
