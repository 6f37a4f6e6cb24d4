"""Errors planted in a server's answers."""

from dataclasses import dataclass
from random import Random

from kafkasim_protocol.messages.apis import api_name, topics_named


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

    def strikes(self, request: object, client: str) -> bool:
        if (
            self.hits == self.count
            or self.api not in (None, api_name(type(request)))
            or self.client not in (None, client)
            or (self.topic is not None and self.topic not in topics_named(request))
            or (self.probability is not None and self.random.random() >= self.probability)
        ):
            return False
        self.hits += 1
        return True
